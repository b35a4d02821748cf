package checkpointer

import (
	"cmp"
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/procarray"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// Where the disk is busy, the cycle's length depends on the clients' rate, and their rate on the part of the
// cycle. A whole cycle is too long to time, so a steady run times scale models of it. One that is a hundred times
// shorter writes a hundredth of each relation, keeps a schedule that is a hundred times tighter, and counts each xid
// as a hundred. The clients, the disk and the steps of a checkpoint are the real ones, so its length is an outcome.

// miniature is what a scaled cycle needs, to stand for the rest of the real one. Its lengths are in the real one's xids.
type miniature struct {
	nap sim.Time
	// stay is how long a dirty page remains in the pool.
	stay float64
	// outstays has how many times as long each relation's pages remain.
	outstays []float64
	// others is what the backends and the background writer had written at the latest checkpoint.
	others int64
	load   Load
	// scattered says that checkpoints follow a pool in which evictions have shuffled the pages.
	scattered bool
	// part is where in each relation, from 0 to 1, the next checkpoint's pages start.
	part float64
	// loaded has each relation's pages when scaling began, and written those that it had at the latest checkpoint.
	loaded, written []int64
	// appended counts the pages that were new to the latest checkpoint in relations that only grow, and cleaned those that it wrote.
	appended, cleaned float64
	// The previous checkpoint's way through its pages, and the stretch that each marked buffer lies in.
	stretches [16]stretch
	stretchOf []int
	random    sim.Random
}

// stretch is some neighbours in a checkpoint's order.
type stretch struct {
	passed float64 // the xids from the checkpoint's start until it wrote them
	marked float64 // their share that it found dirty
}

var napsInCycle = basis.Estimated(50.0, "the naps into which a scaled checkpoint cycle is divided at least")

// Scale makes the cycles so many times shorter, from the next round on. The real one is
// expected to last so many xids. Nothing else may be running.
func (c *Checkpointer) Scale(scale, cycle float64, load Load) {
	a := c.methods
	c.abandon()
	m := &miniature{
		nap:  max(sim.Second.Times(min(cycle, c.Cycle(load))/load.XidsPerSecond/scale/napsInCycle), sim.Microsecond),
		load: load, others: c.OthersWrites(), scattered: load.Evicts && !c.config.CheckpointSorts,
		random: c.shmem.Machine.Seed.Derive("checkpoints", 0).Stream(),
	}
	m.part, m.outstays = m.random.Float(), c.outstays()
	for _, r := range a.Catalog.Relations {
		m.loaded, m.written = append(m.loaded, r.Pages), append(m.written, r.Pages)
	}
	for i := range m.stretches {
		m.stretches[i] = stretch{passed: float64(cycle*c.config.CompletionTarget*(float64(i)+0.5)) / float64(len(m.stretches)), marked: 0.5}
	}
	c.scale, c.miniature, c.sweptCycle = scale, m, 0
	a.Files.Scale(scale)
	// Where few pages are added, writing them twice matters less than that the zeros can be throttled under the extension lock.
	a.Files.SkipsZeros = scale > 1 && load.addsMany() && c.evictsBeforeKernelWrites(load)
	a.ScaleCycle(scale)
	a.RedoXid = procarray.Xid(max(float64(a.Procs.StaleNextXid())-cycle/scale, 1))
	c.startedAt, c.process.Due = c.shmem.Now()-c.config.CheckpointTimeout, c.shmem.Now()
}

// addsMany reports whether new pages are a fair part of all that are written.
func (l Load) addsMany() bool { return l.AddedPerXid > l.EvictedPerXid/4 }

// Scaled reports whether the cycles are scale models.
func (c *Checkpointer) Scaled() bool { return c.miniature != nil }

// sinceRedo returns the real cycle's xids since the latest checkpoint began.
func (c *Checkpointer) sinceRedo() float64 {
	return float64(c.scale * float64(c.methods.Procs.StaleNextXid()-c.methods.RedoXid))
}

// beginMiniature marks those of its part of the buffers that would be dirty, had the last real cycle been like the last scaled one.
func (c *Checkpointer) beginMiniature() {
	a, m, cycle := c.methods, c.miniature, c.sinceRedo()
	c.stage, c.startedAt, c.startLSN, a.RedoXid = writing, c.shmem.Now(), a.Log.InsertPosition(), a.Procs.StaleNextXid()
	c.followEvictions(cycle / c.scale)
	overtaken := m.load.Evicts && m.load.addsMany() && cycle > m.stay*overtakenFrom
	if overtaken { // whatever the last checkpoint wrote has been evicted
		m.cleaned = 0
	}
	c.followAppends()
	headers, part := a.Buffers.Pool.Headers(), c.nextPart()
	c.sort(part)
	var pages, marked [len(m.stretches)]float64
	c.marked, m.stretchOf = part[:0], m.stretchOf[:0]
	for i, id := range part {
		h, n := &headers[id], i*len(m.stretches)/len(part)
		clean := cycle // for how long no checkpoint has written it
		if m.random.Float() < m.stretches[n].marked {
			clean -= m.stretches[n].passed
		}
		age, _ := a.Age(h.Tag)
		dirty := age < clean && (age < m.stayOf(h.Tag) || h.Flags&buffer.Dirty != 0)
		if m.isNew(h.Tag) { // of those that a real cycle adds, only the latest are still in the pool
			dirty = m.random.Float() < m.stay/cycle
		}
		if pages[n]++; dirty {
			h.Flags |= buffer.Dirty | buffer.JustDirtied | buffer.CheckpointNeeded
			c.marked, m.stretchOf = append(c.marked, id), append(m.stretchOf, n)
			marked[n]++
		}
	}
	if overtaken {
		c.markNextVictims()
	}
	for n := range m.stretches {
		m.stretches[n].marked = marked[n] / max(pages[n], 1)
	}
	for i, r := range a.Catalog.Relations {
		if r.Pages > m.written[i] && a.Appended(r.Tag(r.Pages-1)) {
			m.appended += float64(r.Pages - m.written[i])
		}
		m.written[i] = r.Pages
	}
	c.total = len(c.marked)
}

// OthersWrites returns the pages that backends and the background writer have written or added since the counts were last taken.
func (c *Checkpointer) OthersWrites() int64 {
	return *c.shmem.Counter("backend_writes") + *c.shmem.Counter("bgwriter_writes")
}

// followEvictions takes in the last so many xids. The longer the cycle gets, the more victims are dirty.
func (c *Checkpointer) followEvictions(xids float64) {
	m, others := c.miniature, c.OthersWrites()
	if m.load.Evicts && others > m.others && xids >= 1 {
		evicted := max(float64(others-m.others)/xids-m.load.AddedPerXid, 0)
		m.load.EvictedPerXid = (m.load.EvictedPerXid + evicted) / 2
	}
	m.others, m.stay = others, c.stay(m.load)
	if m.load.EvictedPerXid > 0 {
		c.methods.Files.VictimsInStay = int64(m.stay * m.load.EvictedPerXid)
	}
}

// followAppends leaves as many of the older appended pages dirty as the last checkpoint left of the new ones. They are the
// next victims, and the pool does not shrink with the cycle, so it would otherwise take hundreds of cycles to catch up.
func (c *Checkpointer) followAppends() {
	m, headers := c.miniature, c.methods.Buffers.Pool.Headers()
	appended, cleaned := m.appended, m.cleaned
	if m.appended, m.cleaned = 0, 0; !m.load.Evicts || appended == 0 {
		return
	}
	for id := range headers {
		h := &headers[id]
		if h.Flags&(buffer.Valid|buffer.IOInProgress) != buffer.Valid || h.Pins > 0 || m.isNew(h.Tag) || !c.methods.Appended(h.Tag) {
			continue
		}
		if h.Flags |= buffer.Dirty | buffer.JustDirtied; m.random.Float() < cleaned/appended && c.methods.Buffers.CouldBeClean(buffer.ID(id)) {
			h.Flags &^= buffer.Dirty | buffer.JustDirtied
		}
	}
}

var overtakenFrom = basis.Estimated(0.7, "the length of a checkpoint cycle, over a dirty page's stay in the pool, from which evictions keep up with the checkpointer")

// markNextVictims moves the marks from appended pages that are new to the oldest that are dirty. A checkpoint that lasts as
// long as they stay in the pool writes where the backends evict, and so queues with them for one file.
func (c *Checkpointer) markNextVictims() {
	headers := c.methods.Buffers.Pool.Headers()
	appended := func(id buffer.ID) bool { return c.methods.Appended(headers[id].Tag) }
	var oldest []buffer.ID
	for id, h := range headers {
		if h.Flags&(buffer.Valid|buffer.Dirty|buffer.IOInProgress) == buffer.Valid|buffer.Dirty && appended(buffer.ID(id)) {
			oldest = append(oldest, buffer.ID(id))
		}
	}
	slices.SortFunc(oldest, func(a, b buffer.ID) int { return cmp.Compare(headers[a].Tag, headers[b].Tag) })
	for _, id := range c.marked {
		if appended(id) {
			headers[id].Flags &^= buffer.CheckpointNeeded
		}
	}
	for i, id := range c.marked {
		if appended(id) {
			c.marked[i], oldest = oldest[0], oldest[1:]
			headers[c.marked[i]].Flags |= buffer.CheckpointNeeded
		}
	}
}

func (m *miniature) stayOf(tag buffer.Tag) float64 {
	return float64(m.stay * m.outstays[tag.Relation()])
}

func (m *miniature) isNew(tag buffer.Tag) bool { return tag.Block() >= m.written[tag.Relation()] }

// nextPart returns the buffers that hold the next part of each changing relation, and its new pages.
func (c *Checkpointer) nextPart() (part []buffer.ID) {
	m, headers := c.miniature, c.methods.Buffers.Pool.Headers()
	for id, h := range headers {
		if h.Flags&(buffer.Valid|buffer.IOInProgress) != buffer.Valid {
			continue
		}
		place := float64(h.Tag.Block()) / float64(max(m.loaded[h.Tag.Relation()], 1))
		if m.scattered {
			place = float64(id) / float64(len(headers))
		}
		if ahead := place - m.part; m.isNew(h.Tag) {
			if h.Flags&buffer.Dirty != 0 {
				part = append(part, buffer.ID(id))
			}
		} else if place < 1 && ahead-math.Floor(ahead) < 1/c.scale {
			if _, logged := c.methods.Age(h.Tag); logged && !c.methods.Appended(h.Tag) {
				part = append(part, buffer.ID(id))
			}
		}
	}
	_, m.part = math.Modf(m.part + 1/c.scale)
	return part
}

// passInMiniature notes that a marked buffer's turn has come. In the real cycle it might have been evicted by now.
func (c *Checkpointer) passInMiniature(id buffer.ID) {
	m, since := c.miniature, c.sinceRedo()
	n := m.stretchOf[c.total-len(c.marked)]
	if done := c.total - len(c.marked); done == 0 || m.stretchOf[done-1] != n {
		m.stretches[n].passed = since
	} else {
		m.stretches[n].passed = (m.stretches[n].passed + since) / 2
	}
	if h := &c.methods.Buffers.Pool.Headers()[id]; h.Tag == buffer.NoTag || m.random.Float() < since/m.stayOf(h.Tag) {
		h.Flags &^= buffer.CheckpointNeeded
	} else if h.Flags&buffer.CheckpointNeeded != 0 && c.methods.Appended(h.Tag) {
		m.cleaned++
	}
}
