package workload

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/bufsim/bufsim/internal/simtest/seeded"
	"github.com/bufsim/bufsim/sim"
)

func TestMain(m *testing.M) { seeded.Main(m, 100) }

func TestPercentilesAreWithinTwoPercent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.SliceOfN(rapid.Int64Range(0, int64(sim.Horizon)), 1, 50).Draw(t, "times")
		var h Histogram
		for _, time := range times {
			h.add(sim.Time(time))
		}
		slices.Sort(times)
		for _, percent := range []int{50, 90, 99} {
			want := float64(times[(len(times)*percent+99)/100-1])
			if got := float64(h.Percentile(float64(percent))); !(math.Abs(got-want) <= 0.02*want) {
				t.Fatalf("percentile %d is %v, want %v", percent, got, want)
			}
		}
	})
}
