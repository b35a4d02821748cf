package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/bufsim/bufsim/internal/report"
)

// This file compares two variants: which waits a patch moved, and the words for that.

// moves lists the wait events from the one that shrinks most to the one that
// grows most. Shares would mislead: each grows when another wait goes.
func moves(before, after *Variant) []Move {
	events := maps.Clone(before.Time)
	maps.Copy(events, after.Time)
	var all []Move
	for _, event := range slices.Sorted(maps.Keys(events)) {
		all = append(all, Move{event, before.microseconds(before.Time[event]), after.microseconds(after.Time[event])})
	}
	sortLargestFirst(all, func(m Move) float64 { return -m.growth() })
	return all
}

// mainMoves returns the largest of the server's waits that all but vanishes, the
// one of the others that shrinks most, and the one that grows most. Each may be nil.
// A removed wait counts however small it was: it is what the patch set out to do.
func (e *Explanation) mainMoves() (removed, cut, grown *Move) {
	if e.Moved == nil {
		return nil, nil, nil
	}
	const gone = 0.05 // of what it was
	before, after := e.Variants[0], e.Variants[1]
	much := notable / 3 * min(before.microseconds(before.inServer()), after.microseconds(after.inServer()))
	for i := range e.Moved {
		switch m := &e.Moved[i]; {
		case !isServerWait(m.Event):
		case m.AfterUS < gone*m.BeforeUS && (m.BeforeUS >= much || before.takes(m.Event) && !after.takes(m.Event)):
			removed = cmp.Or(removed, m)
		case m.growth() <= -much:
			cut = cmp.Or(cut, m)
		case m.growth() >= much:
			grown = m
		}
	}
	return removed, cut, grown
}

// takes reports whether an event is a wait for a lock that the variant's transactions take.
func (v *Variant) takes(event string) bool {
	const hardlyEver = 0.01 // acquisitions for each transaction
	return slices.ContainsFunc(v.Locks, func(l Lock) bool { return l.Name == event && l.Shared+l.Exclusive > hardlyEver })
}

func (e *Explanation) changeSentence() string {
	before, after, c := e.Variants[0].Name, e.Variants[1].Name, e.Change
	switch {
	case !c.Resolved():
		return fmt.Sprintf("%s and %s cannot be told apart: %s (%s).", after, before, report.Gain(c.Ratio), gainInterval(c))
	case c.Ratio > 1:
		return fmt.Sprintf("%s is faster than %s: %s (%s).", after, before, report.Gain(c.Ratio), gainInterval(c))
	}
	return fmt.Sprintf("%s is slower than %s: %s (%s).", after, before, report.Gain(c.Ratio), gainInterval(c))
}

func (e *Explanation) moveSentence() string {
	removed, cut, grown := e.mainMoves()
	var savings []string
	if removed != nil {
		savings = append(savings, fmt.Sprintf("removes %s (%s µs)", removed.Event, brief(removed.BeforeUS)))
	}
	if cut != nil {
		savings = append(savings, fmt.Sprintf("cuts %s %s", cut.Event, amounts(cut)))
	}
	if savings == nil {
		savings = []string{"cuts no wait by much"}
	}
	cost := "no wait grows by much"
	if grown != nil {
		cost = grown.Event + " grows " + amounts(grown)
	}
	return fmt.Sprintf("In each transaction, %s %s; %s.", e.Variants[1].Name, list(savings, "and"), cost)
}

// otherMoveSentence keeps a small change in a wait from taking the credit for a larger one in work or in the run queue.
func (e *Explanation) otherMoveSentence() string {
	size := func(m Move) float64 { return max(m.growth(), -m.growth()) }
	moved := slices.DeleteFunc(slices.Clone(e.Moved), func(m Move) bool { return kindOf(m.Event) == "Client" })
	sortLargestFirst(moved, size)
	if len(moved) == 0 || isServerWait(moved[0].Event) || !e.Change.Resolved() {
		return ""
	}
	return fmt.Sprintf("What moves most is %s, %s.", moved[0].Event, amounts(&moved[0]))
}

func amounts(m *Move) string {
	return fmt.Sprintf("from %s to %s µs", brief(m.BeforeUS), brief(m.AfterUS))
}
