package replay

import (
	"context"
	"errors"
	"io"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/policies"
	"github.com/bufsim/bufsim/sim"
)

type sourceFunc func(pages []uint64) (int, error)

func (f sourceFunc) Read(pages []uint64) (int, error) { return f(pages) }

func sourceOf(rest []uint64) Source {
	return sourceFunc(func(pages []uint64) (int, error) {
		if len(rest) == 0 {
			return 0, io.EOF
		}
		n := copy(pages[:min(len(pages), 1000)], rest)
		rest = rest[n:]
		return n, nil
	})
}

var ample = Limits{Jobs: 1, Memory: settings.GB}

func caseOf(t testing.TB, policy string, buffers int, changes ...string) Case {
	design, found := policies.Find(policy)
	if !found {
		t.Fatalf("there is no policy %s", policy)
	}
	return Case{design, buffers, bundled.Point(t, 1, changes...).Setup}
}

func misses(t *testing.T, pages []uint64, c Case) int {
	t.Helper()
	found, err := Run(t.Context(), sourceOf(pages), []Case{c}, ample)
	if err != nil {
		t.Fatal(err)
	}
	if got := found.Points[0].Requests; got != int64(len(pages)) {
		t.Fatalf("%d requests were counted, of %d", got, len(pages))
	}
	return int(found.Points[0].Misses)
}

// randomTrace mixes stretches of skewed requests, uniform ones and loops.
// Its page numbers differ only above their low 32 bits.
func randomTrace(random *sim.Random, length int, pages int64) (trace []uint64) {
	for len(trace) < length {
		kind, first, span := random.Below(3), random.Below(pages), 1+random.Below(pages)
		for i := range 1 + random.Below(3*pages) {
			page := [...]int64{random.Below(1 + random.Below(pages)), first + random.Below(span), first + i%span}[kind]
			trace = append(trace, math.MaxUint64-uint64(page)<<32)
		}
	}
	return trace
}

func TestPoliciesMatchNaiveOnes(t *testing.T) {
	for policy, count := range naive {
		c := caseOf(t, policy, 0)
		for seed := range 100 {
			random := sim.Seed(seed).Stream()
			c.Buffers = 1 + seed%50
			pages := randomTrace(&random, 2000, int64(c.Buffers)*(1+random.Below(4))+1)
			if got, want := misses(t, pages, c), count(pages, c.Buffers); got != want {
				t.Fatalf("%s, seed %d, %d buffers: %d misses, want %d", policy, seed, c.Buffers, got, want)
			}
		}
	}
}

func TestNoPolicyBeatsOptimalAcrossBlocks(t *testing.T) {
	random := sim.Seed(1).Stream()
	pages := randomTrace(&random, blockSize+5000, 40)
	best := naiveOptimal(pages, 8)
	for _, design := range policies.All() {
		if got := misses(t, pages, caseOf(t, design.Name, 8)); got < best || design.ReplayOnly && got != best {
			t.Errorf("%s has %d misses, and the fewest possible are %d", design.Name, got, best)
		}
	}
}

func TestSettingsReachThePolicy(t *testing.T) {
	random := sim.Seed(2).Stream()
	pages := randomTrace(&random, 5000, 100)
	if got, want := misses(t, pages, caseOf(t, "clock-sweep", 30, "postgres.bm_max_usage_count=2")), naiveQueue(pages, 30, 1, 2); got != want {
		t.Errorf("with a cap of 2 the sweep has %d misses, want %d", got, want)
	}
	// With no ghosts nothing leaves 2Q's entry queue for its main list.
	if got, want := misses(t, pages, caseOf(t, "2q", 30, "postgres.policy_options.ghost_share=0")), naiveQueue(pages, 30, 0, 0); got != want {
		t.Errorf("2Q without ghosts has %d misses, and FIFO %d", got, want)
	}
}

func TestMemoryDoesNotGrowWithTheTrace(t *testing.T) {
	var cases []Case
	for _, policy := range []string{"clock-sweep", "arc", "s3-fifo"} {
		cases = append(cases, caseOf(t, policy, 100))
	}
	allocated := func(blocks int) int64 {
		page := uint64(0)
		allNew := sourceFunc(func(pages []uint64) (int, error) {
			if blocks--; blocks < 0 {
				return 0, io.EOF
			}
			for i := range pages {
				pages[i], page = page, page+1
			}
			return len(pages), nil
		})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := Run(t.Context(), allNew, cases, ample); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return int64(after.TotalAlloc - before.TotalAlloc)
	}
	if short, long := allocated(1), allocated(5); long-short > 64<<10 {
		t.Errorf("a trace five times as long allocated %d bytes, against %d", long, short)
	}
}

func TestRefusals(t *testing.T) {
	damaged := sourceFunc(func([]uint64) (int, error) { return 0, errors.New("line 7: damaged") })
	for want, c := range map[string]struct {
		source Source
		Case
	}{
		"these pools need":   {sourceOf([]uint64{1}), caseOf(t, "lru", 1<<20)},
		"16 bytes a request": {sourceOf(make([]uint64, 100_000)), caseOf(t, "optimal", 1)},
		"cannot have both":   {sourceOf([]uint64{math.MaxUint64, standIn}), caseOf(t, "lru", 1)},
		"line 7: damaged":    {damaged, caseOf(t, "lru", 1)},
	} {
		_, err := Run(t.Context(), c.source, []Case{c.Case}, Limits{Jobs: 1, Memory: 2 * settings.MB})
		if !errors.As(err, new(InputError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want bad input that says %q", err, want)
		}
	}
}

func TestAnEndlessTraceCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	endless := sourceFunc(func(pages []uint64) (int, error) {
		cancel()
		return len(pages), nil
	})
	if _, err := Run(ctx, endless, []Case{caseOf(t, "lru", 1)}, ample); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
