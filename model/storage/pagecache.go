package storage

import "bytes"

// pageCache evicts the least recently used page, to the nearest generation,
// much as Linux's multi-generational LRU does. A page's whole state is one
// byte, the generation of its last use, and a clock hand looks for the oldest.
type pageCache struct {
	files    *files
	capacity int64
	// filled is set once the capacity counts. tracking is set once some page
	// is not cached; until then no page needs any state.
	filled, tracking bool

	resident int64
	members  [lastGeneration + 1]int64
	newest   uint8
	hand     cursor
}

const (
	absent          = 0
	firstGeneration = 1
	lastGeneration  = 255
	// generationsPerCache is how many generations it takes to use a cacheful of pages.
	generationsPerCache = 24
	// renumbering is how many of the oldest generations merge when the numbers run out.
	renumbering = 32
)

// track gives every page one state.
func (c *pageCache) track(generation uint8) {
	c.tracking = true
	for i := range *c.files {
		f := &(*c.files)[i]
		f.generations = bytes.Repeat([]byte{generation}, int(f.blocks))
	}
}

// recount follows any wholesale change of the pages' generations.
func (c *pageCache) recount() {
	clear(c.members[:])
	for _, f := range *c.files {
		for _, generation := range f.generations {
			c.members[generation]++
		}
	}
	c.resident = c.files.blocks() - c.members[absent]
	c.newest = lastGeneration
	for c.newest > firstGeneration && c.members[c.newest] == 0 {
		c.newest--
	}
	c.reclaim()
}

// use makes a page the most recently used, and reports whether it was cached.
func (c *pageCache) use(f *file, block int64) bool {
	if c.members[c.newest]*generationsPerCache >= c.capacity {
		c.startGeneration()
	}
	old := f.generations[block]
	f.generations[block] = c.newest
	c.members[old]--
	c.members[c.newest]++
	if old != absent {
		return true
	}
	c.resident++
	c.reclaim()
	return false
}

func (c *pageCache) startGeneration() {
	if c.newest == lastGeneration {
		for _, f := range *c.files {
			for block, generation := range f.generations {
				if generation != absent {
					f.generations[block] = max(generation, firstGeneration+renumbering) - renumbering
				}
			}
		}
		c.recount()
	}
	c.newest++
}

// reclaim evicts pages until the rest fit. A dirty one still gets written.
func (c *pageCache) reclaim() {
	oldest := uint8(firstGeneration)
	for c.resident > c.capacity {
		for c.members[oldest] == 0 {
			oldest++
		}
		generations := (*c.files)[c.hand.file].generations
		distance := bytes.IndexByte(generations[min(c.hand.block, int64(len(generations))):], oldest)
		if distance < 0 {
			c.hand.nextFile(*c.files)
			continue
		}
		c.hand.block += int64(distance)
		c.drop(&generations[c.hand.block])
	}
}

func (c *pageCache) drop(generation *uint8) {
	if *generation != absent {
		c.members[*generation]--
		c.resident--
		*generation = absent
	}
}

// grow makes a file at least so long.
func (c *pageCache) grow(f *file, blocks int64) {
	if blocks <= f.blocks {
		return
	}
	if c.filled && !c.tracking && c.files.blocks()+blocks-f.blocks > c.capacity {
		c.track(firstGeneration)
		c.recount()
	}
	if c.tracking {
		f.generations = append(f.generations, make([]uint8, blocks-f.blocks)...)
	}
	f.blocks = blocks
}

// shrink makes a file at most so long.
func (c *pageCache) shrink(f *file, blocks int64) {
	f.blocks = min(f.blocks, blocks)
	if c.tracking {
		for block := range f.generations[f.blocks:] {
			c.drop(&f.generations[f.blocks+int64(block)])
		}
		f.generations = f.generations[:f.blocks]
	}
}
