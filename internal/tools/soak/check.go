package soak

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simulation"
	"github.com/bufsim/bufsim/sim"
)

// Measure simulates a point, and fails if it breaks an invariant or a law.
// The checks add steps, so the figures differ a little from an ordinary run's.
func Measure(ctx context.Context, p settings.Point) (results.Figures, error) {
	if err := CheckPolicy(p); err != nil {
		return results.Figures{}, err
	}
	var window littlesLaw
	var scrambled []string // a policy's plain numbers, whose stale reads do not fault
	simulator, observer := new(simulation.Simulator), simulation.Observer{
		ChecksSync: true, Built: watch, Measuring: window.open, Done: window.close,
		Counted: func(w *simulation.World) {
			drain(w)
			scrambled = append(scrambled, w.Machine.Checker.Scrambled()...)
		},
	}
	figures, err := simulator.Observe(ctx, p, observer)
	if err != nil {
		return figures, err
	}
	if len(scrambled) > 0 {
		plain, err := simulator.Observe(ctx, p, simulation.Observer{Built: watch})
		if err != nil {
			return figures, err
		}
		if plain.Steps != figures.Steps || plain.Throughput != figures.Throughput {
			slices.Sort(scrambled)
			return figures, fmt.Errorf("%s was read with steps still queued, since the run changes if that is given a wrong value at such times; Sync first",
				strings.Join(slices.Compact(scrambled), " or "))
		}
	}
	return figures, sim.Catch(func() {
		checkFigures(&figures)
		window.check(p, &figures)
	})
}

func checkState(w *simulation.World, idle bool) {
	w.Server.Check(idle)
	if w.Server.Buffers.Check(idle); idle {
		w.Server.Methods.CheckDeadRows()
	}
	w.Server.Catalog.CheckSpace()
	w.Server.Methods.CLOG.Check()
}

// watch checks the state every so many steps, which keeps the checks' cost in proportion to the run's.
func watch(w *simulation.World) {
	w.Server.Buffers.CheckProtocol()
	w.Server.Methods.CheckRemovals()
	every, next, delay := 2000+int64(w.Server.Buffers.Pool.Size()), int64(0), sim.Microsecond
	w.Machine.Probe(func() sim.Time {
		if w.Machine.Steps() < next {
			delay = min(delay+delay/4, 10*sim.Millisecond)
		} else {
			checkState(w, false)
			next, delay = w.Machine.Steps()+every, max(delay/8, sim.Microsecond)
		}
		return delay
	})
}

// drain brings the server to rest a few times. A lost wake-up that a later
// one would have mended then stalls the run, and a leak has nowhere to hide.
func drain(w *simulation.World) {
	const times = 3
	var since sim.Time
	for i := range times {
		transactionsAfter := int64(1)
		if i == times-1 {
			transactionsAfter = 0
		}
		w.Drain(func() {
			// A checkpointer that waits for the kernel holds nothing, so it too is at rest.
			checkState(w, true)
			spent := w.Machine.TakeTimes()
			if i > 0 {
				checkTimes(spent, sim.Time(w.Point.Clients)*(w.Machine.Now()-since))
			}
			since = w.Machine.Now()
		}, transactionsAfter)
	}
}

func checkTimes(spent map[string]sim.Time, passed sim.Time) {
	var sum, least sim.Time
	for _, time := range spent {
		sum, least = sum+time, min(least, time)
	}
	if sum != passed || least < 0 {
		sim.Fail("the clients' %v are accounted for as %v, which makes %v", passed, spent, sum)
	}
}

// near is false for NaN.
func near(got, want, share float64) bool { return math.Abs(got-want) <= share*want }

func checkFigures(f *results.Figures) {
	sum := 0.0
	for _, share := range f.Time {
		sum += share
	}
	l := f.LatencyMS
	for _, law := range []struct {
		holds  bool
		broken string
	}{
		{near(sum, 1, 1e-9), fmt.Sprint("the shares of the clients' time sum to ", sum)},
		{f.Throughput > 0 || f.Transactions == 0, fmt.Sprint("the throughput is ", f.Throughput)},
		{f.CI95[0] <= f.Throughput && f.Throughput <= f.CI95[1], fmt.Sprint("the throughput lies outside its interval ", f.CI95)},
		{0 <= l.P50 && l.P50 <= l.P90 && l.P90 <= l.P99, fmt.Sprintf("the latencies are %+v", l)},
	} {
		if !law.holds {
			sim.Fail("%s", law.broken)
		}
	}
}

// littlesLaw is Little's law in its exact form, for clients that never pause: the response times
// that end in a window sum to all the clients' time, but for the transactions that straddle its ends.
type littlesLaw struct {
	clientTime      sim.Time // less the straddlers' part
	length, skipped sim.Time
	unknown         bool
}

func (l *littlesLaw) open(w *simulation.World)  { l.mark(w, -1) }
func (l *littlesLaw) close(w *simulation.World) { l.mark(w, 1) }

func (l *littlesLaw) mark(w *simulation.World, sign sim.Time) {
	ages, known := w.Driver.Underway()
	l.clientTime += sign * (sim.Time(w.Point.Clients)*w.Machine.Now() - ages)
	l.length += sign * w.Machine.Now()
	l.skipped += sign * w.Server.Skipped
	l.unknown = l.unknown || !known
}

func (l *littlesLaw) check(p settings.Point, f *results.Figures) {
	if l.unknown || l.skipped > 0 || p.Run.Duration > 0 || p.Run.Repeats > 1 || p.RunsAutovacuum() {
		return // the figures then weigh several windows
	}
	perSecond := f.Throughput / p.Workload.Throughput(1)
	if got, want := perSecond*f.LatencyMS.Mean/1000, float64(l.clientTime)/float64(l.length); !near(got, want, 1e-3) {
		sim.Fail("Little's law is broken: throughput times latency makes %.4f clients, not %.4f", got, want)
	}
}
