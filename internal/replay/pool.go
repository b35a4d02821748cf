package replay

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/policies"
	"github.com/bufsim/bufsim/sim"
)

// pool is a buffer manager with one untimed backend, and with no I/O.
type pool struct {
	Result
	foresees bool

	mapping
	strategy *policies.Strategy
	backend  policies.Backend
	maxUsage uint8
}

func newPool(c Case) *pool {
	config := c.Setup.Postgres
	// Under the global lock's design nothing else is locked, which is the least work.
	config.Policy, config.SharedBuffers, config.BufferMapping = c.Policy.Name, settings.Pages(c.Buffers), settings.GlobalLock
	machine := cpu.NewMachine(&c.Setup.Machine, sim.Seed(c.Setup.Run.Seed))
	env := &policies.Env{Config: &config, Locks: lock.NewSystem(cache.NewMemory(machine), &config.Locks), State: new(sim.State)}
	env.Pool = buffer.NewPool(env.Locks, &config, env.State)
	return &pool{
		Result:   Result{Policy: c.Policy.Name, Buffers: c.Buffers},
		foresees: c.Policy.ReplayOnly,
		mapping:  newMapping(env.Pool.Headers()),
		strategy: policies.NewStrategy(env),
		backend:  policies.Backend{Task: machine.NewTask("replay")},
		maxUsage: uint8(config.MaxUsageCount),
	}
}

// serve reads and releases each page, as a transaction of its own. nextUses is nil unless the policy needs them.
func (p *pool) serve(pages []uint64, nextUses []int64) {
	b := &p.backend
	for i, page := range pages {
		b.Transaction++
		if nextUses != nil {
			b.NextUse = nextUses[i]
		}
		if id := *p.link(buffer.Tag(page)); id == buffer.None {
			p.load(buffer.Tag(page))
		} else {
			if h := &p.headers[id]; h.Usage < p.maxUsage {
				h.Usage++ // all that a pin and an unpin leave behind
			}
			p.strategy.Hit(b, id)
		}
	}
	p.Requests += int64(len(pages))
}

func (p *pool) load(page buffer.Tag) {
	p.Misses++
	id := p.strategy.GetBuffer(&p.backend, page)
	h, old := &p.headers[id], p.retag(id, page)
	h.Usage = 1
	p.strategy.Loaded(&p.backend, id, old, page)
	h.Pins--
}
