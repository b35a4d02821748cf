package report

import (
	"slices"

	"github.com/bufsim/bufsim/internal/results"
)

// Warnings returns what a reader should know of r's points, each thing once.
func Warnings(r *results.Results) []string {
	return warnings(r, func(*results.Point) []string { return nil })
}

// Warnings also covers the changes that v shows.
func (v *View) Warnings() []string {
	bases := v.baseline // the comparisons that --ensemble judges
	if len(v.Variants) == 1 {
		bases = v.origin
	}
	return warnings(v.Results, func(p *results.Point) []string { return doubts(bases[p], p) })
}

func warnings(r *results.Results, ofChanges func(*results.Point) []string) []string {
	var messages []string
	points := map[string][]*results.Point{}
	for i := range r.Points {
		p := &r.Points[i]
		if p.Failed() {
			continue
		}
		own := p.Warnings
		if !p.Converged && len(own) == 0 {
			own = []string{"did not settle; raise run.max_steps, or ask for less with run.precision"}
		}
		for _, message := range slices.Concat(own, ofChanges(p)) {
			if points[message] == nil {
				messages = append(messages, message)
			}
			points[message] = append(points[message], p)
		}
	}
	warnings := make([]string, len(messages))
	for i, message := range messages {
		warnings[i] = Printable(labelOfAll(r, points[message]) + ": " + message)
	}
	return warnings
}

func labelOfAll(r *results.Results, points []*results.Point) string {
	if others := len(points) - 1; others > 0 {
		return r.Label(points[0]) + " and " + results.Count(others, "more point")
	}
	return r.Label(points[0])
}

// FailureGroup is the points that failed with one message.
type FailureGroup struct {
	First *results.Point
	Where string
}

// FailureGroups returns them in the order of their first points.
func FailureGroups(r *results.Results) (groups []FailureGroup) {
	points := map[string][]*results.Point{}
	for _, i := range r.Failures() {
		p := &r.Points[i]
		if points[p.Error] = append(points[p.Error], p); len(points[p.Error]) == 1 {
			groups = append(groups, FailureGroup{First: p})
		}
	}
	for i, group := range groups {
		groups[i].Where = labelOfAll(r, points[group.First.Error])
	}
	return groups
}
