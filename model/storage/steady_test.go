package storage

import (
	"math"
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/sim"
)

// pgbench's accounts at a small scale: a heap, and an index with a sixth as many leaves.
const (
	heapPages  = 60_000
	indexPages = heapPages / 6
	dataPages  = heapPages + indexPages
)

// clockPool is a buffer pool with PostgreSQL's clock sweep, above a page cache.
type clockPool struct {
	pages  []uint64
	usage  []int8
	buffer [2][]int32 // by relation and block; one more than the index in pages
	hand   int
	random sim.Random
	key    func(*sim.Random) int64
}

// transaction asks for a leaf and a heap page.
func (p *clockPool) transaction() [2]uint64 {
	block := p.key(&p.random)
	return [2]uint64{Page(1, block/6), Page(0, block)}
}

func (p *clockPool) bufferOf(page uint64) *int32 { return &p.buffer[relationOf(page)][blockOf(page)] }

// run returns the disk reads of some transactions.
func (p *clockPool) run(f *fixture, transactions int) int64 {
	before := f.DiskReads
	for range transactions {
		for _, page := range p.transaction() {
			if b := *p.bufferOf(page); b > 0 {
				p.usage[b-1] = min(p.usage[b-1]+1, 5)
				continue
			}
			for p.hand = (p.hand + 1) % len(p.pages); p.usage[p.hand] > 0; p.hand = (p.hand + 1) % len(p.pages) {
				p.usage[p.hand]--
			}
			*p.bufferOf(p.pages[p.hand]) = 0
			p.pages[p.hand], p.usage[p.hand], *p.bufferOf(page) = page, 1, int32(p.hand+1)
			f.Read(f.untimed, page)
		}
	}
	return f.DiskReads - before
}

func TestADrawnSteadyStateMissesLikeALongRun(t *testing.T) {
	uniform := func(r *sim.Random) int64 { return r.Below(heapPages) }
	skewed := func(r *sim.Random) int64 { return int64(math.Pow(r.Float(), 5) * heapPages) }
	scattered := func(r *sim.Random) int64 { return skewed(r) * 7919 % heapPages }
	for _, c := range []struct {
		name        string
		pool, cache float64 // as shares of the data
		key         func(*sim.Random) int64
		settling    int // untimed transactions after Fill
	}{
		{"uniform, nearly fitting", 0.28, 0.96, uniform, 0},
		{"uniform", 0.28, 0.7, uniform, 0},
		{"uniform, small pool", 0.02, 0.4, uniform, 0},
		{"uniform, cache smaller than the pool", 0.5, 0.3, uniform, 0},
		{"skewed", 0.1, 0.5, skewed, 0},
		{"scattered", 0.1, 0.5, scattered, 2 * dataPages},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, settings.Pages(c.cache*dataPages))
			f.Create(0, heapPages)
			f.Create(1, indexPages)
			buffers := int(c.pool * dataPages)
			p := &clockPool{
				pages: make([]uint64, buffers), usage: make([]int8, buffers), key: c.key, random: sim.Seed(1).Stream(),
				buffer: [2][]int32{make([]int32, heapPages), make([]int32, indexPages)},
			}
			p.run(f, 5*dataPages)
			var sample []uint64
			for range dataPages / 10 {
				pages := p.transaction()
				sample = append(sample, pages[:]...)
			}

			// The window is short beside the cache's turnover, so it shows the drawn state.
			const window, draws = dataPages / 8, 8
			drawn := int64(0)
			for range draws {
				f.machine.Seed++
				f.Fill(settings.Steady, slices.Values(p.pages), slices.Values(sample))
				p.run(f, c.settling)
				drawn += p.run(f, window)
			}
			p.run(f, 10*dataPages)
			settled := p.run(f, 5*draws*window) / 5
			t.Logf("%d disk reads after drawing, %d after a long run", drawn, settled)
			simtest.Near(t, "disk reads after drawing", drawn, settled, 0.05)
		})
	}
}
