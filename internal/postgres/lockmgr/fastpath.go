package lockmgr

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// fastPath is the slots in which a backend keeps weak locks to itself.
type fastPath struct {
	backendLocks *cache.Array // nil if each has a line to itself
	uses         *int64
}

var fastPathWork = basis.Estimated(25*sim.Nanosecond, "searching a group of fast-path slots")

func (m *Manager) initFastPath(s *shmem.Shmem) {
	m.uses = s.Counter("fast_path_locks")
	if m.config.LWLockSize < s.Machine.Spec.LineSize {
		m.backendLocks = s.Memory.NewArray("LockFastPath", s.Backends, m.config.LWLockSize)
	}
}

func (h holding) hasSlot() bool { return !h.shared && !h.secondMode && h.relation != ownObject }

func (m *Manager) groups() int { return max(m.config.FastPathSlots/settings.FastPathGroup, 1) }

// groupOf is FAST_PATH_REL_GROUP: the one group of slots that a relation may use.
func (m *Manager) groupOf(relation int) int {
	const spread = 49157
	return int(uint64(m.oids[relation]) * spread % uint64(m.groups()))
}

// takeSlot reports whether the relation's group had room.
func (m *Manager) takeSlot(b *backend, relation int) bool {
	if b.slotsUsed == nil {
		b.slotsUsed = make([]uint16, m.groups())
	}
	used := &b.slotsUsed[m.groupOf(relation)]
	if int(*used) >= m.config.FastPathSlots/m.groups() {
		return false
	}
	*used++
	return true
}

// useFastPath takes and drops the backend's own LWLock. Nobody else wants it,
// so it costs two atomics, and its line if a neighbour has taken that.
func (m *Manager) useFastPath(t *cpu.Task) {
	if *m.uses++; m.backendLocks != nil {
		m.backendLocks.Touch(t, t.ID, cache.Store)
	}
	spec := t.Machine.Spec
	t.Compute(fastPathWork + (2 * spec.Atomic).Times(spec.Speed))
}
