package search

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
)

// levelsOff gains 1% with each of its last pools, and more before them.
func levelsOff(at place) float64 { return 1000 + 60*float64(min(at[0], 12)) + 14*float64(at[0]) }

func TestTheCheapestIsTheSmallestPoolThatIsNearlyAsGood(t *testing.T) {
	scenario := load(t, oneCount, sweepOf(20)...)
	for within, want := range map[float64]string{0: "20MB", 0.02: "18MB", 0.1: "12MB", 0.6: "1MB"} {
		found := searchWith(t, scenario, Goal{Within: within}, noiseless(levelsOff))
		expectAt(t, found, found.Best, "20MB")
		expectAt(t, found, found.Cheapest, want)
		if slices.Contains(found.Tied, found.Cheapest) == (found.Cheapest == found.Best) {
			t.Errorf("within %v, the cheapest must be the best or else be tied with it", within)
		}
	}
}

func TestTheCheapestMayNeedOtherSettingsThanTheBest(t *testing.T) {
	found := searchWith(t, load(t, oneCount, sweepOf(10, 20)...), usual, noiseless(func(at place) float64 {
		switch {
		case at[0] >= 6:
			return 1000 - 10*float64(at[1])
		case at[0] == 5:
			return 950 + 10*float64(min(at[1], 4))
		}
		return 500
	}))
	if megabytes(found.Cheapest) != 6 || found.Cheapest.Throughput < 980 {
		t.Errorf("the cheapest is at %v", found.Cheapest.Where)
	}
}

func TestASmallPoolBeyondAValleyIsFound(t *testing.T) {
	found := searchWith(t, load(t, oneCount, sweepOf(20, 10)...), usual, noiseless(func(at place) float64 {
		return map[int]float64{0: 490, 19: 500}[at[0]] + 500 + 20*float64(at[1])
	}))
	expectAt(t, found, found.Cheapest, "1MB 10")
}

func TestNumbersAreNeighboursInTheirOwnOrderAndWordsAreNot(t *testing.T) {
	g := newGrid(load(t, "clients = [1, 2]", "postgres.wal_buffers=[16MB,auto,64kB,1MB]", "postgres.policy=[lru,fifo]"))
	want := map[string][2][]int{"clients": {{0, 1}, nil}, "postgres.policy": {nil, {0, 1}}, "postgres.wal_buffers": {{2, 3, 0}, {1}}}
	for _, a := range g {
		if !slices.Equal(a.numbers, want[a.key][0]) || !slices.Equal(a.words, want[a.key][1]) {
			t.Errorf("%s has the numbers %v and the words %v", a.key, a.numbers, a.words)
		}
	}
	if len(g) != len(want) {
		t.Errorf("there are %d axes", len(g))
	}
}

func TestEveryWordIsTried(t *testing.T) {
	policies := []string{"clock-sweep", "lru", "fifo", "clock", "arc", "2q", "sieve", "s3-fifo"}
	scenario := load(t, oneCount, append(sweepOf(5), "postgres.policy=["+strings.Join(policies, ",")+"]")...)
	for _, winner := range policies {
		found := searchWith(t, scenario, usual, func(p settings.Point) (results.Figures, error) {
			throughput := levelsOff(placeOf(p))
			if p.Postgres.Policy == winner {
				throughput += 100
			}
			return figuresOf(p, throughput, 0, 0), nil
		})
		expectAt(t, found, found.Best, "5MB "+winner)
	}
}

func TestACollapseThatOnlyFullRunsShowDoesNotWin(t *testing.T) {
	found := searchWith(t, load(t, oneCount, sweepOf(20)...), usual, func(p settings.Point) (results.Figures, error) {
		throughput := levelsOff(placeOf(p))
		if placeOf(p)[0] >= 10 && !isShort(p) {
			throughput /= 3
		}
		return figuresOf(p, throughput, 0, 0), nil
	})
	expectAt(t, found, found.Best, "10MB")
}

func TestASlowStateThatOnlyShortRunsShowDoesNotLose(t *testing.T) {
	found := searchWith(t, load(t, oneCount, sweepOf(20)...), usual, func(p settings.Point) (results.Figures, error) {
		f := figuresOf(p, levelsOff(placeOf(p)), 0, 0)
		if placeOf(p)[0] > 0 {
			return f, nil
		}
		if isShort(p) {
			f.States = []results.State{{Throughput: 250, Repeats: 4}, {Throughput: 2500, Repeats: 2}}
			return f, nil
		}
		return figuresOf(p, 2500, 0, 0), nil
	})
	expectAt(t, found, found.Best, "1MB")
}

func TestShortRunsThatAreAllALittleHighDoNotAllGetFullOnes(t *testing.T) {
	found := searchWith(t, load(t, oneCount, sweepOf(1, 20, 10)...), usual, func(p settings.Point) (results.Figures, error) {
		return figuresOf(p, map[bool]float64{true: 1030, false: 1000}[isShort(p)], 0, 0), nil
	})
	if found.Counts.InFull > 2 {
		t.Errorf("%+v", found.Counts)
	}
}

func TestNoiseDecidesWhatIsTied(t *testing.T) {
	found := searchWith(t, load(t, oneCount, sweepOf(1, 2)...), usual, noiseless(func(at place) float64 { return 1000 + 50*float64(at[1]) }))
	if len(found.Tied) != 0 || found.Points[1].Standing != results.Slower {
		t.Errorf("a clear loss of 5%% is %q", found.Points[1].Standing)
	}
	found = searchWith(t, load(t, oneCount, sweepOf(1, 2)...), usual, func(p settings.Point) (results.Figures, error) {
		throughput := 1000 + 50*float64(placeOf(p)[1])
		return results.Figures{Throughput: throughput, CI95: [2]float64{throughput - 100, throughput + 100}}, nil
	})
	if len(found.Tied) != 1 {
		t.Errorf("a loss of 5%% in noise of 10%% is %q", found.Points[1].Standing)
	}
}

// queueing has more throughput and more latency with each client. A higher second key allows more clients at the same p99.
func queueing(p settings.Point) (results.Figures, error) {
	rank := float64(placeOf(p)[1])
	f := figuresOf(p, float64(100*p.Clients)-10*rank, 0, 0)
	f.LatencyMS.P99 = float64(p.Clients) / (4 + rank/2)
	return f, nil
}

const manyCounts = "clients = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]"

func TestTheBestUnderABoundLiesAtItsEdge(t *testing.T) {
	scenario := load(t, manyCounts, sweepOf(1, 10)...)
	for _, bound := range []time.Duration{500 * time.Microsecond, time.Millisecond, 1500 * time.Microsecond, 2 * time.Millisecond} {
		goal, want := Goal{Within: DefaultWithin, MaxP99: bound}, 0.0
		for _, p := range scenario.Points {
			if f, _ := queueing(p.Point); f.LatencyMS.P99 <= goal.maxP99MS() {
				want = max(want, f.Throughput)
			}
		}
		found := searchWith(t, scenario, goal, queueing)
		if best := found.Best; best.LatencyMS.P99 > goal.maxP99MS() || best.Throughput < 0.97*want || found.Counts.Simulated > 50 {
			t.Errorf("under %v: %v with a p99 of %v, want %v; %+v", bound, best.Throughput, best.LatencyMS.P99, want, found.Counts)
		}
	}
}

func TestOnlyAFullRunCanMeetTheBound(t *testing.T) {
	goal := Goal{Within: DefaultWithin, MaxP99: time.Millisecond}
	for _, shortRunsShow := range []float64{0.7, 1.15} {
		found := searchWith(t, load(t, oneCount, sweepOf(20)...), goal, func(p settings.Point) (results.Figures, error) {
			f := figuresOf(p, levelsOff(placeOf(p)), 0, 0)
			if f.LatencyMS.P99 = float64(placeOf(p)[0]+1) / 10; isShort(p) {
				f.LatencyMS.P99 *= shortRunsShow
			}
			return f, nil
		})
		expectAt(t, found, found.Best, "10MB")
	}
}

func TestWhenNothingMeetsTheBoundTheClosestIsNamed(t *testing.T) {
	found := searchWith(t, load(t, manyCounts, sweepOf(1, 10)...), Goal{MaxP99: time.Microsecond}, queueing)
	expectAt(t, found, found.Closest, "1MB 10")
	if found.Best != nil || found.Cheapest != nil || len(found.Tied) > 0 || found.Closest.Clients != 1 {
		t.Errorf("%+v", found)
	}
}

func TestFailuresAndImpossibleCornersDoNotStopIt(t *testing.T) {
	scenario := load(t, oneCount+"[machine]\nram = '2GB'", "postgres.shared_buffers=[1MB,2MB,3MB,4MB,5MB,6MB,7MB,8MB,4GB,8GB]")
	found := searchWith(t, scenario, usual, func(p settings.Point) (results.Figures, error) {
		switch at := placeOf(p); {
		case at[0] == 7:
			return results.Figures{}, errors.New("stalled")
		case at[0] == 6 && isShort(p):
			return results.Figures{}, nil
		default:
			return figuresOf(p, levelsOff(at), 0, 0), nil
		}
	})
	expectAt(t, found, found.Best, "7MB")
	last := found.Points[len(found.Points)-1]
	if found.Counts.Impossible != 2 || last.Standing != results.Failed || last.Error != "stalled" || last.Run != results.FullRun {
		t.Errorf("%+v, and the last point is %+v", found.Counts, last)
	}
}

func TestItGoesOnUntilSomePointWorks(t *testing.T) {
	for _, working := range []int{13, -1} {
		found := searchWith(t, load(t, oneCount, sweepOf(20)...), usual, func(p settings.Point) (results.Figures, error) {
			if placeOf(p)[0] != working {
				return results.Figures{}, errors.New("stalled")
			}
			return figuresOf(p, 1000, 0, 0), nil
		})
		if working >= 0 {
			expectAt(t, found, found.Best, "14MB")
		} else if found.Best != nil || found.Counts.Simulated != 20 {
			t.Errorf("%+v", found)
		}
	}
}
