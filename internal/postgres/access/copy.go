package access

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// loader is a backend's COPY, and its side of extension.
type loader struct {
	copying     copyState
	extendsHeap bool // it holds the extension lock, which the free space map shares
}

// copyState is a CopyFromState.
type copyState struct {
	table    *Table // nil before the first COPY
	group    int64
	buffered int64            // rows that have been parsed and not yet inserted
	slots    int64            // the most that have been buffered at once
	keys     []Key            // of the rows that are being inserted, if anything reads them
	last     Key              // of the latest row
	bulk     *bulkInsertState // state, or nil in a release without it
	state    bulkInsertState
	ring     bufmgr.Ring
}

// The limits of copyfrom.c and freelist.c.
const (
	maxBufferedTuples = 1000
	maxBufferedBytes  = 65535
	bulkWriteRing     = 16 * settings.MB
)

// The sizes of a record of heap_multi_insert, in bytes. It leaves out most of each tuple's header.
const (
	multiInsertRecord = 50
	multiInsertSaving = 20
	offsetSize        = 2 // for each tuple, unless the page was empty
)

var (
	tupleOverhead = basis.Estimated(28, "the bytes of a stored row that are not in its line of input: its header and line pointer")
	slotWork      = basis.Sourced(1*sim.Microsecond, "making and freeing the slot for a buffered row", "the backend's CPU time on PostgreSQL 15 and 18, for 1,000 rows against 10,000")
	putTupleWork  = basis.Estimated(50*sim.Nanosecond, "adding one of many tuples to a page, and to its WAL record")
)

// BeginCopy starts a COPY of new rows into a group of a table.
func (a *Methods) BeginCopy(b *Backend, t *Table, group int64) {
	a.endCopy(b)
	c := &b.copying
	if c.table, c.group, c.slots = t, group, 0; a.Config.BulkWriteRing {
		c.ring.Reset(bufmgr.BulkWrite, min(int(bulkWriteRing.Pages()), a.Buffers.Pool.Size()/8))
		c.state, c.bulk = bulkInsertState{ring: &c.ring, current: heapCursor{id: buffer.None}}, &c.state
	}
}

// CopyFrom parses and loads so many more rows of b's COPY. Some may stay buffered until EndCopy.
func (a *Methods) CopyFrom(b *Backend, rows int64, parseWork sim.Time) {
	c, batch := &b.copying, int64(1)
	if a.Config.MultiInsert {
		batch = min(maxBufferedTuples, settings.DivideUp(maxBufferedBytes, int64(max(c.table.tupleSize-tupleOverhead, 1))))
	}
	for rows > 0 {
		parsed := min(rows, batch-c.buffered)
		rows, c.buffered = rows-parsed, c.buffered+parsed
		b.Compute(sim.Time(parsed)*parseWork + sim.Time(max(c.buffered-c.slots, 0))*slotWork)
		if c.slots = max(c.slots, c.buffered); c.buffered == batch {
			a.copyMultiInsertBufferFlush(b)
		}
	}
}

// EndCopy loads the last rows of b's COPY, and returns the key of the very last.
func (a *Methods) EndCopy(b *Backend) Key {
	a.endCopy(b)
	return b.copying.last
}

// endCopy leaves b with no buffered row and no pin. A dedicated client's COPY can go on after it.
func (a *Methods) endCopy(b *Backend) {
	if b.copying.buffered > 0 {
		a.copyMultiInsertBufferFlush(b)
	}
	a.releaseBulkInsertStatePin(b, b.copying.bulk)
}

// copyMultiInsertBufferFlush puts the buffered rows into the heap, and then into the indexes one by one.
func (a *Methods) copyMultiInsertBufferFlush(b *Backend) {
	c := &b.copying
	t, rows := c.table, c.buffered
	if c.buffered = 0; !a.Config.MultiInsert {
		c.last = a.heapInsert(b, t, c.group, c.bulk)
		a.insertIndexEntries(b, t, c.last, newRow)
		return
	}
	c.keys = c.keys[:0]
	a.heapMultiInsert(b, t, rows)
	for n := int64(0); n < rows && len(t.Indexes) > 0; n++ {
		if len(c.keys) > 0 {
			c.last = c.keys[n]
		} else { // the indexes take keys in order, so a key is given as late as can be
			b.SyncActions()
			c.last = t.takeKeys(c.group, 1)
		}
		a.insertIndexEntries(b, t, c.last, newRow)
	}
}

// heapMultiInsert fills each page under one lock, and with one WAL record.
func (a *Methods) heapMultiInsert(b *Backend, t *Table, rows int64) {
	c := &b.copying
	for rows > 0 {
		id, block := a.relationGetBufferForTuples(b, t, c.bulk, settings.DivideUp(rows, int64(t.spec.RowsPerPage)), noOtherPage)
		p := a.heapPage(b, t, block)
		added, each := min(rows, t.roomOn(p)), t.tupleSize-multiInsertSaving
		if p.tuples > 0 {
			each += offsetSize
		}
		p.tuples += uint16(added)
		if t.use.Has(settings.Reading) {
			for range added {
				c.last = t.placeNewRow(b, c.group, p, block)
				c.keys = append(c.keys, c.last)
			}
		} else if len(t.Indexes) == 0 { // nothing needs their keys, but autovacuum counts them
			c.last = t.takeKeys(c.group, added)
		}
		bytes := multiInsertRecord + int(added)*each + a.heapImage(t, p)
		a.Buffers.Examine(b.Backend, id, sim.Time(added)*putTupleWork, scanLines)
		a.logChange(b, id, bytes)
		a.Buffers.UnlockReleaseBuffer(b.Backend, id)
		rows -= added
	}
}
