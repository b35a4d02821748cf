package buffer

import (
	"math/bits"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/dynahash"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// Table is the mapping table, a dynahash from tags to buffers. Its callers
// hold the mapping locks.
//
// It changes only in Retag, together with the header. Insert and Delete charge
// what the real calls cost.
//
// Deprecated: It is for bufsim's own use, and will keep working.
type Table struct {
	pool  *Pool
	index index
	prefetching
	// recent has tags that were looked up lately, whose lines are still in the CPU's caches.
	// Each set holds two, the newer first, or two hot pages that met there would both seem cold.
	recent [2048][2]Tag

	elements *cache.Bulk
	stall    cpu.Activity

	freelists *dynahash.Freelists // nil if the table is not partitioned
}

// The layout of dynahash.
const (
	elementSize settings.Bytes = 40
	bucketSize  settings.Bytes = 8
)

// HashWork is an estimate of BufTableHashCode.
const HashWork = 12 * sim.Nanosecond

var (
	_            = basis.Estimated(HashWork, "BufTableHashCode")
	searchWork   = basis.Estimated(15*sim.Nanosecond, "dynahash's own work in a search")
	searchMisses = basis.Estimated(2, "lines that a search misses: its bucket, and about one more on the way")
	deleteMisses = basis.Estimated(3, "lines that a deletion misses")
)

// NewTable returns the table of an empty pool.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func NewTable(pool *Pool, locks *lock.System, state *sim.State) *Table {
	config, memory := pool.config, locks.Memory
	buckets := 1 << bits.Len(uint(pool.Size()+config.NumBufferPartitions-1))
	m := &Table{
		pool:     pool,
		index:    newIndex(pool.Size()),
		elements: memory.NewBulk(settings.Bytes(buckets)*bucketSize + settings.Bytes(pool.Size())*elementSize),
		stall:    locks.Machine.Activity("Stall:BufferTable"),
	}
	sim.KeepSlice(state, (*[]slot)(&m.index))
	sim.KeepSlice(state, &m.evicted)
	m.unhidden = m.index
	pool.shared.And("the mapping table", &m.index)
	if config.BufferMapping != settings.GlobalLock && config.NumBufferPartitions > 1 {
		m.freelists = dynahash.NewFreelists(locks, "BufferTableHeader", "BufferTableFreelist", config.HashFreelists, m.elements.Translation, m.stall)
	}
	return m
}

// Peek returns the buffer that holds a page, or None, at no cost. A program must have Synced.
func (m *Table) Peek(tag Tag) ID { return m.index.find(tag, m.pool.headers) }

// Find is BufTableLookup. hot reports that the page was looked up lately.
func (m *Table) Find(t *cpu.Task, tag Tag) (id ID, hot bool) {
	if t.Untimed {
		return m.Peek(tag), false
	}
	m.freelists.ReadMasks(t)
	t.Sync()
	id, hot = m.Peek(tag), m.search(t, tag)
	if id != None && !hot {
		t.Delay(m.elements.Latency(t, 0), m.stall)
	}
	return id, hot
}

// FindKnown queues the cost of a Find whose answer the caller knows, having found it lately.
func (m *Table) FindKnown(t *cpu.Task) {
	m.freelists.ReadMasks(t)
	t.Compute(searchWork)
}

// search charges for reaching a tag's place.
func (m *Table) search(t *cpu.Task, tag Tag) (hot bool) {
	t.Compute(searchWork)
	if hot = m.NoteLookUp(tag); !hot {
		t.Delay(sim.Time(searchMisses)*m.elements.Latency(t, 0), m.stall)
	}
	return hot
}

// NoteLookUp makes a page one that was looked up lately, and reports whether it already was.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (m *Table) NoteLookUp(tag Tag) (hot bool) {
	recent := &m.recent[tag.Hash()>>21]
	hot = recent[0] == tag || recent[1] == tag
	if recent[0] != tag {
		recent[0], recent[1] = tag, recent[0]
	}
	return hot
}

// Insert is BufTableInsert: it returns the buffer that already holds the page, or None.
func (m *Table) Insert(t *cpu.Task, tag Tag) ID {
	id, _ := m.Find(t, tag)
	if id == None && m.freelists != nil && !t.Untimed {
		t.Do(m.freelists.Take, m.freelists.Of(tag.Hash()), 0)
	}
	return id
}

// Delete queues BufTableDelete.
func (m *Table) Delete(t *cpu.Task, tag Tag) {
	if t.Untimed {
		return
	}
	m.freelists.ReadMasks(t)
	t.Compute(searchWork)
	t.Delay(sim.Time(deleteMisses)*m.elements.Latency(t, 0), m.stall)
	if m.freelists != nil {
		t.Do(m.freelists.Return, m.freelists.Of(tag.Hash()), 0)
	}
}

// Retag gives a buffer, whose header the caller has locked, another page or NoTag.
func (m *Table) Retag(id ID, tag Tag) {
	h := &m.pool.headers[id]
	if h.Tag != NoTag {
		m.removeLater(slotOf(h.Tag, id))
	}
	h.Tag, h.Flags, h.Usage = NoTag, 0, 0
	if tag != NoTag {
		if m.Peek(tag) != None {
			sim.Fail("block %d of relation %d is in two buffers", tag.Block(), tag.Relation())
		}
		h.Tag = tag
		m.index.add(slotOf(tag, id))
	}
}
