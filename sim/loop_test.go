package sim

import (
	"errors"
	"math"
	"slices"
	"testing"
)

// recorder is a loop whose timers note their numbers as they fire.
type recorder struct {
	Loop
	order []Timer
}

func newRecorder(timers int) *recorder {
	r := new(recorder)
	for i := range Timer(timers) {
		r.NewTimer(HandlerFunc(func() { r.order = append(r.order, i) }))
	}
	return r
}

func (r *recorder) expect(t *testing.T, want ...Timer) {
	t.Helper()
	if !slices.Equal(r.order, want) {
		t.Errorf("timers fired in the order %v, want %v", r.order, want)
	}
}

func TestTiesFireInTheOrderThatTimersWereMade(t *testing.T) {
	r := newRecorder(5)
	for _, timer := range []Timer{3, 0, 2, 1} {
		r.Set(timer, 10)
	}
	r.Set(4, 9)
	r.Run(10, 100)
	r.expect(t, 4, 0, 1, 2, 3)
}

func TestRunEndsAtItsTimeOrStepLimitOrOnStop(t *testing.T) {
	r := newRecorder(3)
	r.Set(r.NewTimer(HandlerFunc(r.Stop)), 35)
	for timer := range Timer(3) {
		r.Set(timer, 10*Time(timer+1))
	}
	if reached := r.Run(15, 100); !reached || r.Now() != 15 {
		t.Errorf("run to 15 returned %v at %d", reached, r.Now())
	}
	if reached := r.Run(100, 1); reached || r.Now() != 20 {
		t.Errorf("run for one step returned %v at %d", reached, r.Now())
	}
	if reached := r.Run(100, 100); reached || r.Now() != 35 || r.Steps() != 4 {
		t.Errorf("stopped run returned %v at %d after %d steps", reached, r.Now(), r.Steps())
	}
	r.expect(t, 0, 1, 2)
}

func TestATimerPastTheHorizonNeverFires(t *testing.T) {
	r := newRecorder(2)
	r.Set(0, Horizon+1)
	r.Set(1, Horizon)
	r.Run(math.MaxInt64, 100)
	r.expect(t, 1)
}

func TestATimerInThePastIsAFault(t *testing.T) {
	r := newRecorder(1)
	r.Run(10, 1)
	if err := Catch(func() { r.Set(0, 9) }); !errors.As(err, new(fault)) {
		t.Errorf("got %v, want a fault", err)
	}
}

// Handlers set, clear and make timers at random; a plain list says which is due.
func TestTheLoopAgreesWithALinearSearch(t *testing.T) {
	const never, steps = Time(math.MaxInt64), 50_000
	var loop Loop
	var due []Time
	random := Seed(1).Stream()
	set := func(timer Timer) {
		due[timer] = loop.Now() + Time(random.Below(20))
		loop.Set(timer, due[timer])
	}
	var addTimer func()
	addTimer = func() {
		self := len(due)
		due = append(due, never)
		set(loop.NewTimer(HandlerFunc(func() {
			if first := slices.Min(due); slices.Index(due, first) != self || first != loop.Now() {
				t.Fatalf("timer %d fired at %d, but these were due: %v", self, loop.Now(), due)
			}
			due[self] = never
			cleared := Timer(random.Below(int64(len(due))))
			loop.Clear(cleared)
			due[cleared] = never
			for range 3 {
				set(Timer(random.Below(int64(len(due)))))
			}
			if random.Below(500) == 0 {
				addTimer()
			}
		})))
	}
	addTimer()
	if loop.Run(Horizon, steps); loop.Steps() != steps {
		t.Errorf("%d timers fired, want %d", loop.Steps(), steps)
	}
}

func TestAProcessPausesEndsAndUnwindsWhenKilled(t *testing.T) {
	var events []string
	var p *Process
	p = NewProcess(func() {
		defer func() { events = append(events, "unwound") }()
		events = append(events, "started")
		p.Pause()
		events = append(events, "resumed")
	})
	if !p.Resume() {
		t.Error("a paused process is said to have ended")
	}
	p.Kill()
	if want := []string{"started", "unwound"}; !slices.Equal(events, want) || p.Resume() {
		t.Errorf("got %v, want %v and no more", events, want)
	}
	if err := Catch(func() { NewProcess(func() { Fail("broken") }).Resume() }); !errors.Is(err, fault("broken")) {
		t.Errorf("a fault in a process came out as %v", err)
	}
}

func TestASnapshotSharesNothingWithItsModels(t *testing.T) {
	var state State
	hand, counts := 3, []int{1, 2}
	Keep(&state, &hand)
	KeepSlice(&state, &counts)
	snapshot := state.Save()
	for range 2 {
		hand, counts[0] = 9, 9
		if state.Restore(snapshot); hand != 3 || !slices.Equal(counts, []int{1, 2}) {
			t.Fatalf("restored %d and %v", hand, counts)
		}
	}
}

func TestTimesPrintExactly(t *testing.T) {
	for time, want := range map[Time]string{
		0: "0s", 63: "6.3ns", 1500 * Nanosecond: "1.5us", -2 * Millisecond: "-2ms", 90 * Second: "90s", Hour: "60min",
	} {
		if got := time.String(); got != want {
			t.Errorf("%d ticks print as %s, want %s", time, got, want)
		}
	}
}

func TestTheLastAllowedStepLeavesTheClockAtItsTime(t *testing.T) {
	var l Loop
	l.Set(l.NewTimer(HandlerFunc(func() {})), Microsecond)
	if ended := l.Run(Second, 1); ended || l.Now() != Microsecond {
		t.Errorf("Run returned %v at %v, want false at 1us", ended, l.Now())
	}
}
