package checkpointer

import (
	"math"

	"github.com/bufsim/bufsim/model/buffer"
)

// DiskShares is what writing would take of the data disk's time, if checkpoints kept their schedule.
type DiskShares struct {
	All float64
	// Uneven is the part that comes and goes with the cycle, and Fsync what the checkpoints' fsync calls wait for.
	Uneven, Fsync float64
}

// DiskShares is a rough estimate, which only decides whether the cycle is worth timing.
func (c *Checkpointer) DiskShares(load Load) (shares DiskShares) {
	a, cycle, stay := c.methods, c.Cycle(load), c.stay(load)
	length, expiry := cycle/load.XidsPerSecond, c.shmem.Machine.Spec.DirtyExpire.Seconds()/2
	var changing, checkpoint float64
	for _, r := range a.Catalog.Relations {
		if pages := a.ChangedWithin(r, min(cycle, stay)); pages > 0 {
			density := pages / float64(r.Pages)
			if load.Evicts && !c.config.CheckpointSorts {
				density /= pages
			}
			changing += float64(r.Pages)
			checkpoint += float64(pages * a.Files.WriteBackTime(density))
		}
	}
	checkpoint = float64(checkpoint*min(stay/cycle, 1)) / length // evictions write the rest first
	// An added page is evicted before the kernel has written it, so it counts once.
	evicted := float64(max(load.EvictedPerXid-load.AddedPerXid, 0) * load.XidsPerSecond)
	even := float64(evicted*a.Files.WriteBackTime(min((float64(evicted*expiry)+1)/(changing+1), 1))) +
		float64(load.AddedPerXid*load.XidsPerSecond*a.Files.WriteBackTime(1))
	if c.shmem.Config.Fsync {
		unflushed := even
		if c.config.CheckpointFlushAfter == 0 {
			unflushed += checkpoint
		}
		shares.Fsync = float64(unflushed * min(expiry/length, 1))
	}
	shares.All, shares.Uneven = checkpoint+even, checkpoint+shares.Fsync
	return shares
}

// evictsBeforeKernelWrites reports whether an added page leaves the pool before the zeros that added it expire, or are forced out.
func (c *Checkpointer) evictsBeforeKernelWrites(load Load) bool {
	stay := c.stay(load)
	return stay/load.XidsPerSecond < c.shmem.Machine.Spec.DirtyExpire.Seconds()/2 &&
		float64(stay*load.AddedPerXid) < float64(c.methods.Files.DirtyLimit())
}

// stay estimates the xids for which a dirty page remains in the pool, by Little's law. At the latest, added pages push it out.
func (c *Checkpointer) stay(load Load) float64 {
	longest := math.Inf(1)
	if load.Evicts && load.AddedPerXid > 0 {
		longest = float64(c.methods.Buffers.Pool.Size()) / load.AddedPerXid
	}
	if load.EvictedPerXid <= 0 {
		return longest
	}
	dirty := 1.0
	for _, h := range c.methods.Buffers.Pool.Headers() {
		if h.Flags&buffer.Dirty != 0 {
			dirty++
		}
	}
	return min(dirty/load.EvictedPerXid, longest)
}

// outstays estimates how many times as long as the pool's mean each relation's pages remain, from its buffers and its reads so far.
// A small index may never be evicted while its table is, and a checkpoint then has to write all of it.
func (c *Checkpointer) outstays() []float64 {
	a := c.methods
	factors, residents := make([]float64, len(a.Catalog.Relations)), a.Buffers.Residents()
	var reads float64
	for _, traffic := range a.Buffers.Traffic {
		reads += float64(traffic.Reads)
	}
	for i, r := range a.Catalog.Relations {
		share := float64(residents[i]) / float64(a.Buffers.Pool.Size())
		if factors[i] = 1; r.Pages > 0 && !a.Appended(r.Tag(r.Pages-1)) { // pages that are added are never read
			factors[i] = max(float64(share*reads)/float64(a.Buffers.Traffic[i].Reads+1), 1)
		}
	}
	return factors
}
