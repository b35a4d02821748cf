package buffer

import (
	"math/bits"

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
type Table struct {
	pool  *Pool
	index index
	// recent has tags that were looked up lately, whose lines are still in the CPU's caches.
	recent [4096]Tag

	memory   *cache.Memory
	elements *cache.Bulk
	stall    cpu.Activity

	header    *cache.Array
	freelists *lock.Spinlocks // nil if the table is not partitioned
	freedBy   []cpu.Place
	// masksBounce says that the masks, which every look-up reads, share a line with the one freelist.
	masksBounce      bool
	allocate, refund cpu.Action
}

// The layout of dynahash, and estimates of its work.
const (
	elementSize  settings.Bytes = 40
	bucketSize   settings.Bytes = 8
	freelistSize settings.Bytes = 24
	searchWork                  = 15 * sim.Nanosecond
	freelistWork                = 4 * sim.Nanosecond
	HashWork                    = 12 * sim.Nanosecond // BufTableHashCode
)

// NewTable returns the table of an empty pool.
func NewTable(pool *Pool, locks *lock.System, state *sim.State) *Table {
	config, memory := pool.config, locks.Memory
	buckets := 1 << bits.Len(uint(pool.Size()+config.NumBufferPartitions-1))
	m := &Table{
		pool: pool, memory: memory,
		index:    newIndex(pool.Size()),
		elements: memory.NewBulk(settings.Bytes(buckets)*bucketSize + settings.Bytes(pool.Size())*elementSize),
		stall:    locks.Machine.Activity("Stall:BufferTable"),
	}
	sim.KeepSlice(state, (*[]slot)(&m.index))
	if config.BufferMapping != settings.GlobalLock && config.NumBufferPartitions > 1 {
		m.header = memory.NewArray("BufferTableHeader", config.HashFreelists, freelistSize)
		m.freelists = locks.NewSpinlocks("BufferTableFreelist", config.HashFreelists, m.header)
		m.freedBy = make([]cpu.Place, config.HashFreelists)
		m.masksBounce = config.HashFreelists == 1
		m.allocate, m.refund = m.takeElement, m.returnElement
	}
	return m
}

// Peek returns the buffer that holds a page, or None, at no cost and with no Sync.
func (m *Table) Peek(tag Tag) ID { return m.index.find(tag, m.pool.headers) }

// Find is BufTableLookup. hot reports that the page was looked up lately.
func (m *Table) Find(t *cpu.Task, tag Tag) (id ID, hot bool) {
	if t.Untimed {
		return m.Peek(tag), false
	}
	m.readMasks(t)
	t.Sync()
	id, hot = m.Peek(tag), m.search(t, tag)
	if id != None && !hot {
		t.Delay(m.elements.Latency(t, 0), m.stall)
	}
	return id, hot
}

// FindKnown queues the cost of a Find whose answer the caller knows, having found it lately.
func (m *Table) FindKnown(t *cpu.Task) {
	m.readMasks(t)
	t.Compute(searchWork)
}

func (m *Table) readMasks(t *cpu.Task) {
	if m.masksBounce {
		m.header.Touch(t, 0, cache.Load)
	}
}

// search charges for reaching a tag's place: its bucket, and about one more line on the way.
func (m *Table) search(t *cpu.Task, tag Tag) (hot bool) {
	t.Compute(searchWork)
	recent := &m.recent[tag.Hash()>>20]
	if *recent == tag {
		return true
	}
	*recent = tag
	t.Delay(2*m.elements.Latency(t, 0), m.stall)
	return false
}

// Insert is BufTableInsert: it returns the buffer that already holds the page, or None.
func (m *Table) Insert(t *cpu.Task, tag Tag) ID {
	id, _ := m.Find(t, tag)
	if id == None && m.freelists != nil && !t.Untimed {
		t.Do(m.allocate, m.freelistOf(tag), 0)
	}
	return id
}

// Delete queues BufTableDelete.
func (m *Table) Delete(t *cpu.Task, tag Tag) {
	if t.Untimed {
		return
	}
	m.readMasks(t)
	t.Compute(searchWork)
	t.Delay(3*m.elements.Latency(t, 0), m.stall)
	if m.freelists != nil {
		t.Do(m.refund, m.freelistOf(tag), 0)
	}
}

func (m *Table) freelistOf(tag Tag) int { return int(tag.Hash()) & (len(m.freedBy) - 1) }

// takeElement follows the link in the element that was freed last, which is in its freer's cache.
func (m *Table) takeElement(t *cpu.Task, list, _ int) {
	if m.freelists.Take(t, list) {
		t.Stall(m.elements.Translation+m.memory.Transfer(m.freedBy[list], t.Place), m.stall)
		m.freelists.DropAfter(t, list, freelistWork)
	}
}

func (m *Table) returnElement(t *cpu.Task, list, _ int) {
	if m.freelists.Take(t, list) {
		m.freedBy[list] = t.Place
		m.freelists.DropAfter(t, list, freelistWork)
	}
}

// Retag gives a buffer, whose header the caller has locked, another page or NoTag.
func (m *Table) Retag(id ID, tag Tag) {
	h := &m.pool.headers[id]
	if h.Tag != NoTag {
		m.index.remove(h.Tag, id)
	}
	h.Tag, h.Flags, h.Usage = tag, 0, 0
	if tag != NoTag {
		if m.Peek(tag) != None {
			sim.Fail("block %d of relation %d is in two buffers", tag.Block(), tag.Relation())
		}
		m.index.add(tag, id)
	}
}
