package bgwriter

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/policies"
	"github.com/bufsim/bufsim/sim"
)

// reclaimer is the process proposed in 2014. It runs the clock and fills the freelist, and backends wake it when that runs low.
type reclaimer struct{ strategy *policies.Strategy }

// NewReclaimer returns the reclaimer, or nil for a design without one.
func NewReclaimer(s *shmem.Shmem, buffers *bufmgr.Manager) shmem.Background {
	if s.Config.Freelist != settings.ReclaimerFreelist {
		return nil
	}
	return reclaimer{buffers.Strategy}
}

func (reclaimer) Name() string { return "BgReclaimer" }

var reclaimerPeriod = basis.Estimated(sim.Second, "how long the reclaimer sleeps if nobody wakes it")

func (reclaimer) Period() sim.Time  { return reclaimerPeriod }
func (reclaimer) WarmUpRounds() int { return 0 }

func (r reclaimer) Start(p *shmem.Process) { p.Due, r.strategy.WakeReclaimer = 0, p.SetLatch }

func (r reclaimer) Round(t *cpu.Task) (unfinished bool) { return !r.strategy.Reclaim(t) }
