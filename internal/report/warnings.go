package report

import (
	"github.com/bufsim/bufsim/internal/results"
)

// Warnings returns what a reader of r should know, each thing once.
func Warnings(r *results.Results) []string {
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
		for _, message := range own {
			if points[message] == nil {
				messages = append(messages, message)
			}
			points[message] = append(points[message], p)
		}
	}
	warnings := make([]string, len(messages))
	for i, message := range messages {
		where := r.Label(points[message][0])
		if others := len(points[message]) - 1; others > 0 {
			where += " and " + results.Count(others, "more point")
		}
		warnings[i] = Printable(where + ": " + message)
	}
	return warnings
}
