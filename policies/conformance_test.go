package policies_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/internal/tools/soak"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/policies"
	"github.com/bufsim/bufsim/sim"
)

// surroundings are the buffer managers in which every policy must work.
var surroundings = map[string][]string{
	"global-lock":               {"postgres.release=8.0"},
	"one-mapping-lock":          {"postgres.release=8.1"},
	"both-partitions":           {"postgres.release=15"},
	"one-partition":             {"postgres.release=18"},
	"no-freelist":               {"postgres.release=19"},
	"lock-free-both-partitions": {"postgres.release=15", "postgres.buffer_mapping=lock-free"},
	"lock-free-one-partition":   {"postgres.release=18", "postgres.buffer_mapping=lock-free"},
}

// TestConformance is what every policy in the registry must pass.
func TestConformance(t *testing.T) {
	for _, design := range policies.All() {
		if design.ReplayOnly {
			continue
		}
		policy := "postgres.policy=" + design.Name
		t.Run(design.Name, func(t *testing.T) {
			for name, changes := range surroundings {
				t.Run(name, func(t *testing.T) { survivesManyBackends(t, append([]string{policy}, changes...)) })
			}
			for _, o := range design.Options {
				t.Run(o.Name, func(t *testing.T) { worksAtLimits(t, policy, o) })
			}
			t.Run("timed-as-untimed", func(t *testing.T) { choosesAlikeTimed(t, policy) })
			if err := soak.CheckPolicy(bundled.Point(t, 1, policy)); err != nil {
				t.Error(err)
			}
		})
	}
}

func survivesManyBackends(t *testing.T, changes []string) {
	first, second := newServer(t, changes...), newUncheckedServer(t, changes...)
	if a, b := first.run(backends, first.mixedWork), second.run(backends, second.mixedWork); a != b {
		t.Errorf("the same run ended at %v and at %v; draw random numbers from Env.Random, range over no map, and Sync before reading a field that changes", a, b)
	}
	first.checkWholePoolUsable()
}

func worksAtLimits(t *testing.T, policy string, o policies.Option) {
	for _, value := range []float64{o.Low, o.High} {
		s := newServer(t, policy, fmt.Sprintf("postgres.policy_options.%s=%v", o.Name, value))
		s.run(backends, s.mixedWork)
		s.checkWholePoolUsable()
	}
}

// choices returns the buffers in which a backend finds a sequence of pages.
func (s *server) choices(b *bufmgr.Backend, seed sim.Seed) []buffer.ID {
	random, ids := seed.Stream(), make([]buffer.ID, 3000)
	for i := range ids {
		ids[i] = s.touch(b, skewed(&random))
	}
	return ids
}

func choosesAlikeTimed(t *testing.T, policy string) {
	timed, untimed := newServer(t, policy), newServer(t, policy)
	var got []buffer.ID
	timed.run(1, func(b *bufmgr.Backend, _ *sim.Random) { got = timed.choices(b, 1) })
	if !slices.Equal(got, untimed.choices(untimed.alone, 1)) {
		t.Error("one backend chooses other victims when it is timed; Sync before reading what a queued step changes")
	}
}

func TestNamesAreDistinctAndLowerCase(t *testing.T) {
	seen := map[string]bool{}
	for _, design := range policies.All() {
		if seen[design.Name] || design.Name != strings.ToLower(design.Name) || design.Name == "" || design.Summary == "" {
			t.Errorf("policy %q needs a summary, and a name of its own in lower case", design.Name)
		}
		seen[design.Name] = true
	}
}

func TestWhichHitsTakeTheListLock(t *testing.T) {
	const hits = 100
	for policy, want := range map[string]int64{
		"clock-sweep": 0, "fifo": 0, "clock": 0, "sieve": 0, "s3-fifo": 0,
		"2q":  0, // the page is still on the entry queue
		"lru": hits, "arc": hits, "arc-8.0": hits, "2q-8.0": hits,
	} {
		s := newServer(t, "postgres.policy="+policy)
		s.touch(s.alone, 1)
		s.run(1, func(b *bufmgr.Backend, _ *sim.Random) {
			for range hits {
				s.touch(b, 1)
			}
		})
		if got := s.acquisitions("LWLock:BufFreelistLock"); got != want {
			t.Errorf("%s: %d hits took the lock %d times, want %d", policy, hits, got, want)
		}
	}
}
