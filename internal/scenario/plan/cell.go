package plan

import (
	"iter"

	"github.com/bufsim/bufsim/internal/scenario/keys"
)

// Cell is a variant at one combination of a plan's swept values. The zero cell belongs to no plan.
type Cell struct {
	plan        *Plan
	combination int
	variant     int
}

// Cell returns a variant's cell. Combinations are numbered from 0, and the last key changes fastest.
func (p *Plan) Cell(combination, variant int) Cell { return Cell{p, combination, variant} }

// Choices yields each swept key with the index of its value.
func (c Cell) Choices() iter.Seq2[*Axis, int] {
	return func(yield func(*Axis, int) bool) {
		if c.plan == nil {
			return
		}
		stride := 1
		for _, a := range c.plan.Sweep {
			stride *= len(a.Values)
		}
		for i := range c.plan.Sweep {
			a := &c.plan.Sweep[i]
			stride /= len(a.Values)
			if !yield(a, c.combination/stride%len(a.Values)) {
				return
			}
		}
	}
}

// Where returns the label of each swept key's value.
func (c Cell) Where() map[string]any {
	where := map[string]any{}
	for a, i := range c.Choices() {
		where[a.Key.Name] = a.Labels[i]
	}
	return where
}

// AppendSettings adds all that the user set for this cell, weakest first.
func (c Cell) AppendSettings(user keys.Layer) keys.Layer {
	if c.plan == nil {
		return user
	}
	user = append(append(user, c.plan.Tables...), c.plan.Flags...)
	for a, i := range c.Choices() {
		user = append(user, a.Values[i])
	}
	return append(user, c.plan.Variants[c.variant].Settings...)
}

// Measured returns the cell's real results by client count.
func (c Cell) Measured() map[int]*Measured {
	if len(c.plan.curves) == 0 {
		return nil
	}
	return c.plan.curves[c.plan.curveOf(c.plan.Variants[c.variant].Name, c.Where())]
}
