package scenario

import (
	"slices"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/scenario/plan"
	"github.com/bufsim/bufsim/internal/scenario/presets"
	"github.com/bufsim/bufsim/internal/scenario/remark"
	"github.com/bufsim/bufsim/internal/scenario/resolve"
	"github.com/bufsim/bufsim/internal/settings"
)

const maxPoints = results.MaxPoints

// spread returns the points of a plan, and checks each combination of settings.
func spread(p *plan.Plan, library *presets.Library, r *keys.Reader) []Point {
	cells := 1.0 // an int could overflow
	for _, a := range p.Sweep {
		cells *= float64(len(a.Values))
	}
	total := cells * float64(len(p.Variants)) * float64(max(len(p.Clients), 1))
	if total > maxPoints {
		at := p.At
		if len(p.Sweep) > 0 {
			at = p.Sweep[0].At
		}
		r.Mistakes.Add(at, "the sweep, the variants and the clients make %.15g points, over the limit of %d", total, maxPoints)
		return nil
	}
	setups := resolve.New(library, slices.Max(append([]int{1}, p.Clients...)))
	findings := findings{reader: r, plan: p, byRemark: map[remark.Remark]*finding{}, sound: map[string]bool{}}
	points := make([]Point, 0, int(total))
	var user keys.Layer
	for number := 0; number < int(cells) && !findings.full(); number++ {
		for i, v := range p.Variants {
			here := Point{Variant: v.Name, Cell: p.Cell(number, i)}
			user = here.Cell.AppendSettings(user[:0])
			setup, problems, err := setups.Resolve(user)
			if err != nil {
				r.Mistakes.Add(p.At, "a bundled file is faulty: %v", err)
				return nil
			}
			impossible := findings.note(problems, user, v.Name)
			curve := here.Cell.Measured()
			for _, clients := range p.Clients {
				here.Point, here.Measured = settings.Point{Setup: setup, Clients: clients, Impossible: impossible}, curve[clients]
				if impossible != "" && setups.OnlyTooCrowded(here.Point, problems) {
					here.Impossible = ""
				}
				points = append(points, here)
			}
		}
	}
	findings.report()
	return points
}
