package syncheck_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/internal/tools/soak"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/policies"
	"github.com/bufsim/bufsim/sim"
)

// newcomer is FIFO with all kinds of state, none of it declared. Its Hit is whatever a test says.
type newcomer struct {
	*policies.Env
	stamps  []int64
	seen    map[buffer.ID]bool
	chain   *link
	clock   int64
	last    int
	weights [4]float64
	own     *lock.Spinlocks
	count   cpu.Action
}

type link struct{ next *link }

// The registry has no way out, so one policy serves for all cases.
var (
	newcomersHit  func(p *newcomer, b *policies.Backend, id buffer.ID)
	markedLine    string
	hitsOfAllRuns int
)

// mark notes its caller's line, which the message must name.
func mark() {
	_, _, line, _ := runtime.Caller(1)
	markedLine = fmt.Sprint("syncheck/mistakes_test.go:", line+1)
}

func (p *newcomer) Hit(b *policies.Backend, id buffer.ID) { newcomersHit(p, b, id) }

func (p *newcomer) Loaded(b *policies.Backend, id buffer.ID, _, _ buffer.Tag) {
	b.Sync()
	p.last = int(id)
}

func (p *newcomer) Victim(b *policies.Backend, _ buffer.Tag) buffer.ID {
	for {
		if id := p.Tick(b); p.Claim(b, id) {
			return id
		}
	}
}

var newcomerDesign = policies.Design{Name: "newcomer", Summary: "A test's", New: func(e *policies.Env) policies.Policy {
	line := e.Locks.Memory.NewArray("Own", 1, 64)
	return &newcomer{
		Env: e, stamps: policies.PerBuffer[int64](e), seen: map[buffer.ID]bool{}, chain: &link{},
		own:   e.Locks.NewSpinlocks("Own", 1, line),
		count: func(t *cpu.Task, _, _ int) { line.Access(t, 0, cache.Atomic); t.Compute(sim.Nanosecond) },
	}
}}

func soakWith(t *testing.T, hit func(p *newcomer, b *policies.Backend, id buffer.ID)) error {
	t.Helper()
	if _, found := policies.Find(newcomerDesign.Name); !found {
		policies.Register(newcomerDesign)
	}
	newcomersHit, markedLine = hit, ""
	_, err := soak.Measure(t.Context(), bundled.Point(t, 4, "postgres.policy=newcomer", "postgres.shared_buffers=64", "workload.scale=1",
		"run.start=cold", "run.repeats=1", "run.min_transactions=50", "run.precision=1"))
	return err
}

func TestANewcomersMistakeIsNamed(t *testing.T) {
	for want, hit := range map[string]func(p *newcomer, b *policies.Backend, id buffer.ID){
		"touched newcomer.stamps": func(p *newcomer, b *policies.Backend, id buffer.ID) {
			b.Sync()
			b.Compute(sim.Nanosecond)
			mark()
			p.stamps[id]++
		},
		"touched newcomer.seen": func(p *newcomer, _ *policies.Backend, id buffer.ID) {
			mark()
			p.seen[id] = true
		},
		"touched newcomer.chain": func(p *newcomer, b *policies.Backend, _ buffer.ID) {
			p.Lock(b)
			p.Unlock(b)
			mark()
			p.chain.next = nil
		},
		"touched the buffer headers": func(p *newcomer, _ *policies.Backend, id buffer.ID) {
			mark()
			p.Pool.Headers()[id].Usage = 1
		},
		"fetch it after the Sync": func(p *newcomer, b *policies.Backend, id buffer.ID) {
			stamp := &p.stamps[id]
			b.Sync()
			mark()
			*stamp++
		},
		"changed newcomer.clock with steps still queued, in Hit, at syncheck/mistakes_test.go:": func(p *newcomer, _ *policies.Backend, _ buffer.ID) {
			p.clock++
		},
		"changed newcomer.weights": func(p *newcomer, b *policies.Backend, _ buffer.ID) {
			p.weights[1] += 0.5
			mark()
			b.Sync()
		},
		"If it read newcomer.last": func(p *newcomer, b *policies.Backend, _ buffer.ID) {
			mark()
			b.Compute(make([]sim.Time, p.Pool.Size())[p.last])
		},
		"newcomer.last was read": func(p *newcomer, b *policies.Backend, _ buffer.ID) {
			b.Compute(sim.Time(p.last&0xff) * sim.Nanosecond)
		},
		"not its victim, in Hit": func(p *newcomer, b *policies.Backend, id buffer.ID) { p.Claim(b, (id+1)%64) },
		"without Unlock, in Hit": func(p *newcomer, b *policies.Backend, _ buffer.ID) { p.Lock(b) },
		"forgets something": func(p *newcomer, b *policies.Backend, _ buffer.ID) {
			if p.clock++; p.clock%7 == 0 {
				p.Tick(b)
			}
		},
		"does not repeat": func(p *newcomer, b *policies.Backend, _ buffer.ID) {
			if hitsOfAllRuns++; hitsOfAllRuns%1009 == 0 {
				p.Tick(b)
			}
		},
		"an action must use Stall": func(p *newcomer, b *policies.Backend, _ buffer.ID) { b.Do(p.count, 0, 0) },
	} {
		if err := soakWith(t, hit); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), markedLine) {
			t.Errorf("got %v\nwant %q and %q", err, want, markedLine)
		}
	}
}

func TestANewcomerWhoKeepsTheRulePasses(t *testing.T) {
	err := soakWith(t, func(p *newcomer, b *policies.Backend, id buffer.ID) {
		var recent bool
		if b.Stale(func() { recent = p.stamps[id] > p.clock-3 }); recent {
			return
		}
		p.own.Acquire(b.Task, 0)
		b.Compute(sim.Nanosecond)
		p.clock++
		p.stamps[id], p.seen[id] = p.clock, true
		p.own.Release(b.Task, 0)

		p.Lock(b)
		b.Compute(sim.Nanosecond)
		p.chain = &link{p.chain}
		p.Unlock(b)
	})
	if err != nil {
		t.Error(err)
	}
}
