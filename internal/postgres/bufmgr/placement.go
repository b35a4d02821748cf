package bufmgr

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
)

// PlaceMemory gives buffers and descriptors their NUMA nodes. fillers are the
// backends that first filled the pool, taking its buffers in turn.
func (m *Manager) PlaceMemory(nodes int, fillers []*cpu.Task) {
	switch m.config.BufferPlacement {
	case settings.RangePerNode:
		home := func(id int) int { return int(int64(id) * int64(nodes) / int64(m.Pool.Size())) }
		m.blocks.Home = home
		m.Pool.Lines.SetHome(home)
	case settings.FirstTouch:
		const postmasterNode = 0 // it writes every descriptor at start-up
		m.Pool.Lines.SetHome(func(int) int { return postmasterNode })
		var started []int // noted at the first access, as backends have no node before they run
		m.blocks.Home = func(id int) int {
			for len(started) < len(fillers) {
				started = append(started, int(fillers[len(started)].Place.Node))
			}
			return started[id%len(started)]
		}
	}
}
