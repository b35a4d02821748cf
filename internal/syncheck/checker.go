// Package syncheck checks the simulator's one rule: a program that has run ahead of
// simulated time must not touch shared state.
//
// While a checked program is ahead, each shared slice, map and pointer leads to an address
// that cannot be read. So the line that breaks the rule faults, and needs no check of its own.
// An unchecked machine has a nil Checker, whose methods do nothing.
//
// It does not see a pointer into the state that was taken after a Sync and used later, nor state that nobody has declared or that only
// a closure holds. Nor does it check that a program only reads inside Stale or under a shared lock.
package syncheck

import (
	"reflect"
	"slices"
)

// Lead is how far a program is ahead of simulated time.
type Lead int

// The leads, from the least.
const (
	Synced Lead = iota
	ByPrivateWork
	BySteps
)

// Checker knows one machine's shared state.
type Checker struct {
	states []*State
	// names has each reference's name, in the order of their false addresses.
	names   []string
	running *Program
}

// State is some variables that are hidden together.
type State struct {
	checker    *Checker
	references []reference
	numbers    []number
	allowed    Lead
	locks      []any
	hidden     bool
}

// Share declares shared state. Each variable is the address of a slice, a map or a pointer.
func (c *Checker) Share(name string, variables ...any) *State {
	if c == nil {
		return nil
	}
	return c.newState().And(name, variables...)
}

// And adds more variables, under the same rules.
func (s *State) And(name string, variables ...any) *State {
	for i := 0; s != nil && i < len(variables); i++ {
		s.addReference(name, reflect.ValueOf(variables[i]).Elem())
	}
	return s
}

func (c *Checker) newState() *State {
	c.states = append(c.states, &State{checker: c})
	return c.states[len(c.states)-1]
}

// Under lets a program use the state while it holds a lock of one of some classes, however far ahead it is.
func (s *State) Under(classes ...any) *State {
	if s != nil {
		s.locks = append(s.locks, classes...)
	}
	return s
}

// AfterActions lets a program use the state after SyncActions, and not only after Sync.
func (s *State) AfterActions() *State {
	if s != nil {
		s.allowed = ByPrivateWork
	}
	return s
}

// Scrambled returns the names of the numbers that have been given wrong values while a program was ahead.
// Reading one does not fault, but shows as a result that differs from an unchecked run's.
func (c *Checker) Scrambled() (names []string) {
	for _, s := range c.states {
		for _, n := range s.numbers {
			if n.changes {
				names = append(names, n.name)
			}
		}
	}
	return names
}

// hideFrom hides what p may not touch, and shows the rest. It returns the name of a variable that was changed while hidden, if any.
func (c *Checker) hideFrom(p *Program, lead Lead) (changed string) {
	for _, s := range c.states {
		hide := lead > s.allowed && !slices.ContainsFunc(s.locks, p.Holds)
		if s.hidden && (!hide || len(s.numbers) > 0) {
			changed = s.show(changed)
		}
		if hide && !s.hidden {
			s.hide()
		}
	}
	return changed
}

func (s *State) hide() {
	s.hidden = true
	for i := range s.references {
		s.references[i].hide()
	}
	for i := range s.numbers {
		s.numbers[i].hide()
	}
}

func (s *State) show(changed string) string {
	s.hidden = false
	for i := range s.references {
		if r := &s.references[i]; !r.show() {
			changed = r.name
		}
	}
	for i := range s.numbers {
		if n := &s.numbers[i]; !n.show() {
			changed = n.name
		}
	}
	return changed
}
