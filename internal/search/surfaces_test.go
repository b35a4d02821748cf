package search

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
	"github.com/bufsim/bufsim/sim"
)

// randomSurface has the shapes that sweeps have. Along each axis throughput levels off, peaks, jumps, falls or stays. The
// axes multiply, or the tightest is the bottleneck, or the best value of the first depends on the second.
func randomSurface(seed int, sizes []int) func(at place) float64 {
	random := sim.Seed(seed).Derive("surface", 0).Stream()
	between := func(low, high float64) float64 { return low + (high-low)*float64(random.Below(1000))/1000 }
	var curves []func(x float64) float64
	for range sizes {
		knee, depth := between(0.1, 0.9), between(0.1, 0.8)
		curves = append(curves, []func(x float64) float64{
			func(x float64) float64 { return 1 - depth*math.Exp(-4*x/knee) },
			func(x float64) float64 { return 1 - depth + depth*math.Exp(-6*(x-knee)*(x-knee)) },
			func(x float64) float64 { return 1 - depth/(1+math.Exp(50*(x-knee))) - 0.05*x },
			func(x float64) float64 { return 1 - depth*x*x },
			func(float64) float64 { return 1 },
		}[random.Below(5)])
	}
	const multiplied, bottleneck, ridge = 0, 1, 2
	kind := seed % 3
	return func(at place) float64 {
		along := func(i int) float64 { return float64(at[i]) / float64(sizes[i]-1) }
		share := 1.0
		for i, curve := range curves {
			switch {
			case kind == bottleneck:
				share = min(share, curve(along(i)))
			case kind == ridge && i == 0 && len(sizes) > 1:
				share *= curve(0.7*along(0) + 0.3*along(1))
			default:
				share *= curve(along(i))
			}
		}
		return 100_000 * share
	}
}

// tally counts what searches of many surfaces did.
type tally struct {
	// slow is the searches whose best is over 3% below the grid's. dear is those that missed a
	// smaller pool within 1% of their best, which is further inside the 2% than noise explains.
	slow, dear        int
	simulated, inFull int
}

func (all *tally) add(t *testing.T, scenario *scenarios.Scenario, seed int, surface func(place) float64) {
	const noise = 0.005
	m := func(p settings.Point) (results.Figures, error) {
		return figuresOf(p, surface(placeOf(p)), noise, seed), nil
	}
	found := searchWith(t, scenario, usual, m)
	var slow, dear bool
	for _, p := range scenario.Points {
		f, _ := m(p.Point)
		slow = slow || found.Best.Throughput < 0.97*f.Throughput
		dear = dear || f.Throughput > 0.99*found.Best.Throughput && placeOf(p.Point)[0]+1 < megabytes(found.Cheapest)
	}
	if slow {
		all.slow++
	}
	if dear {
		all.dear++
	}
	all.simulated, all.inFull = all.simulated+found.Counts.Simulated, all.inFull+found.Counts.InFull
}

func megabytes(p *results.Tried) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(results.Spell(p.Where[poolKey]), "MB"))
	return n
}

func TestTheBestOfRandomSurfacesIsFoundFromFewPoints(t *testing.T) {
	const surfaces = 30
	for _, sizes := range [][]int{{20}, {5, 4}, {10, 2}, {5, 2, 2}, {200}, {20, 10}, {8, 5, 5}, {5, 5, 4, 2}} {
		t.Run(fmt.Sprint(sizes), func(t *testing.T) {
			scenario := load(t, oneCount, sweepOf(sizes...)...)
			var all tally
			for seed := range surfaces {
				all.add(t, scenario, seed, randomSurface(seed, sizes))
			}
			points := float64(surfaces * len(scenario.Points))
			seen, full := float64(all.simulated)/points, float64(all.inFull)/points
			t.Logf("of %d searches, %d are over 3%% off and %d miss a smaller pool; %.0f%% of the points are simulated, and %.0f%% in full",
				surfaces, all.slow, all.dear, 100*seen, 100*full)
			mostSeen, mostFull := 0.55, 0.25
			if len(scenario.Points) == 200 {
				mostSeen, mostFull = 0.18, 0.06
			}
			if all.slow > 1 || all.dear > surfaces/4 || seen > mostSeen || full > mostFull {
				t.Fail()
			}
		})
	}
}
