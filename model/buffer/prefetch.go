package buffer

// The host waits as long for one line of a large pool's state as for dozens that it asks for together.
// So the simulator asks in batches where it can. None of this changes what a look-up finds or costs.

// fetchedTogether is the size of a batch.
const fetchedTogether = 32

// prefetching is the table's part in that.
type prefetching struct {
	// evicted has slots that are still in the index. They mislead no search, which goes by the header's tag.
	evicted []slot
	// unhidden is the index, but never hidden by the check of the Sync rule.
	unhidden index
	// sum takes what is loaded, or the compiler would leave the loads out.
	sum uint64
}

func (m *Table) removeLater(s slot) {
	if m.evicted = append(m.evicted, s); len(m.evicted) == fetchedTogether {
		m.removeEvicted()
	}
}

func (m *Table) removeEvicted() {
	for _, s := range m.evicted {
		m.sum += uint64(m.index[m.index.home(s.hash)].next)
	}
	for _, s := range m.evicted {
		m.index.remove(s)
	}
	m.evicted = m.evicted[:0]
}

// Prefetch brings into the host's cache what the simulator needs to look some pages up.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (m *Table) Prefetch(tags []Tag) {
	x := m.unhidden
	for _, tag := range tags {
		m.sum += uint64(x[x.home(tag.Hash())].next)
	}
	found := make([]ID, 0, 2*fetchedTogether)
	for _, tag := range tags {
		hash := tag.Hash()
		i := x.home(hash)
		for x[i].next != 0 && x[i].hash != hash {
			i = x.after(i)
		}
		found = append(found, max(ID(x[i].next)-1, 0))
	}
	for _, id := range found {
		m.sum += uint64(m.pool.stale[id].Tag)
	}
}
