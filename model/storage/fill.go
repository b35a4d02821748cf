package storage

import (
	"iter"

	"github.com/bufsim/bufsim/internal/settings"
)

// Fill sets what the page cache holds at the start of a run, and makes its
// capacity count from then on. Call it once, after any snapshot is restored.
//
// pool and sample are read only for a steady start with more data than fits.
// pool yields the pages in the buffer pool. sample yields pages that the
// workload asked the pool for, hit or miss; a million requests are plenty.
//
// No untimed running need follow, unless hot pages are scattered among cold
// ones, which a sample cannot find. Then, if Evicts, too many reads miss until
// the workload has made about two random look-ups for each page of data.
func (s *Storage) Fill(start settings.Start, pool, sample iter.Seq[uint64]) {
	c := &s.cache
	c.filled, c.tracking = true, false
	switch {
	case start == settings.Cold:
		c.track(absent)
	case !s.Evicts():
	case start == settings.Prewarmed:
		c.fillSequentially()
	default:
		c.fillSteady(pool, sample, s.machine.Seed.Derive("page cache", 0).Stream())
	}
	if c.tracking {
		c.recount()
	}

	s.setDirtyLimits(c.capacity)
	if start == settings.Steady {
		s.cleanDownTo(s.dirtyLimit)
	} else {
		s.cleanDownTo(0)
	}
	if s.dirty > 0 {
		s.wakeFlusher()
	}
	s.DiskReads, s.diskWrites = 0, 0
}

// Evicts reports whether the data is larger than the page cache.
func (s *Storage) Evicts() bool { return s.files.blocks() > s.cache.capacity }

// fillSequentially leaves what reading the relations in the order of their numbers would.
func (c *pageCache) fillSequentially() {
	c.track(absent)
	position := c.capacity - c.files.blocks()
	for _, f := range *c.files {
		for block := range f.generations {
			if position >= 0 {
				f.generations[block] = uint8(firstGeneration + position*generationsPerCache/c.capacity)
			}
			position++
		}
	}
}
