package storage

import (
	"math"

	"github.com/bufsim/bufsim/sim"
)

// scaling makes write-back a scale model of itself, for checkpoint cycles that are as much shorter. Its limits and
// its expiry shrink by the scale, and each file is folded onto its first part. So the same share of the pages is
// dirty, as many neighbours merge, and as many writes meet a page that is dirty already. The disk stays as it is.
type scaling struct {
	scale float64
	folds []fold // by file
	// SkipsZeros says that at full scale a new page's contents would replace its zeros before the kernel wrote those.
	// A scale model cannot find that out, as the pool that keeps the page in between does not shrink.
	SkipsZeros bool
	// VictimsInStay is how many dirty victims leave the pool during one's stay in it.
	VictimsInStay int64
	// victims counts their writes, and lastVictim has that count when each folded page last stood for one.
	victims    int64
	lastVictim map[uint64]int64
}

// fold leaves alone the blocks that are added later, as a scaled cycle adds fewer of them anyway.
type fold struct{ blocks, onto int64 }

// Scale shrinks write-back by a factor of 1 or more. It starts again with nothing dirty.
func (s *Storage) Scale(scale float64) {
	s.cleanDownTo(0)
	s.scale, s.folds, s.batch, s.met, s.expired = scale, nil, nil, s.made, 0
	s.lastVictim = map[uint64]int64{}
	for _, f := range s.files {
		s.folds = append(s.folds, fold{f.blocks, int64(math.Ceil(float64(f.blocks) / scale))})
	}
	s.setDirtyLimits(s.cachePages)
	s.wakeFlusher()
}

// foldedBlock returns the block whose dirty bit stands for a page.
func (s *Storage) foldedBlock(page uint64) int64 {
	i, block := fileIndex(page), blockOf(page)
	if i < len(s.folds) && block < s.folds[i].blocks {
		return block % s.folds[i].onto
	}
	return block
}

// apartFromLatestVictims returns the folded block for a victim's write. A real page must be read and stay in the pool before it is
// evicted again, which gives the kernel time to write it. Pages that share a folded block would not wait for each other, so too
// many writes would meet a dirty page and cost the disk nothing.
func (s *Storage) apartFromLatestVictims(page uint64, block int64) int64 {
	i := fileIndex(page)
	if i >= len(s.folds) || block >= s.folds[i].onto {
		return block
	}
	const mostDraws = 8 // all of a small file may be resting
	s.victims++
	rest := int64(float64(s.unscaled(s.VictimsInStay)) / s.scale)
	for draw, random := 0, page+uint64(s.victims); draw < mostDraws; draw++ {
		if last, used := s.lastVictim[pageIn(i, block)]; !used || s.victims-last > rest {
			break
		}
		random = sim.Mix(random)
		block = int64(random % uint64(s.folds[i].onto))
	}
	s.lastVictim[pageIn(i, block)] = s.victims
	return block
}

// jumpsOncePerCycle reports whether a scaled cycle goes back, to another file, or on to a file's added blocks.
// A whole cycle has no more such jumps than a scaled one, so they must cost it next to nothing.
func (s *Storage) jumpsOncePerCycle(from, to uint64) bool {
	i := fileIndex(to)
	return s.scale > 1 && (to < from || i != fileIndex(from) || i < len(s.folds) && blockOf(from) <= s.folds[i].blocks && blockOf(to) >= s.folds[i].blocks)
}

// unscaled returns how many of some pages are too many, if a scaled cycle has as many of them as a whole one.
func (s *Storage) unscaled(pages int64) int64 { return int64(float64(pages) * (1 - 1/s.scale)) }

// countedDirty is the dirty pages that count for expiry and the limits. A batch for sync_file_range does not shrink with the scale.
func (s *Storage) countedDirty() int64 {
	return max(s.dirty-s.unscaled(int64(len(s.batch))+max(s.batchEnd-s.met, 0)), 0)
}

// excess is the dirty pages beyond the limit. Each waiting writer has added one, and their number does not shrink either.
func (s *Storage) excess() int64 {
	return min(s.countedDirty()-s.dirtyLimit+s.unscaled(int64(s.throttled)), s.dirty)
}
