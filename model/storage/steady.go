package storage

import (
	"iter"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/sim"
)

// A large cache takes too long to warm by running, so its steady state is drawn.
//
// The kernel sees a page only when the pool misses it, and keeps the pages seen
// last. A page stays in the pool for a shortest stay, and for an exponential
// time more if it is hit there; then it waits outside for its next request.
// That gives the chance that its last read is older than any age. The cache
// holds the pages below the age at which they just fill it, as in Che's
// approximation of LRU. Time is counted in lengths of the sample.

// Pages are taken to be alike if they lie in the same part of a file and came up equally often in the sample.
const (
	partsPerFile = 32
	maxSightings = 63
	// Until a page's generation is drawn, its byte holds its sightings and this flag.
	inPoolFlag = maxSightings + 1
)

// part is a range of one file's pages.
type part struct {
	generations []uint8
	// cohorts is indexed by a page's byte.
	cohorts [2 * inPoolFlag]cohort
}

// cohort is pages that are alike, and all in the pool or all outside it.
type cohort struct {
	pages  float64
	inPool bool
	rate   float64 // of requests for one page
	// A stay in the pool is shortest plus an exponential time with mean extra.
	shortest, extra float64
}

func (c *pageCache) fillSteady(pool, sample iter.Seq[uint64], random sim.Random) {
	parts := c.survey(pool, sample)
	var cohorts []*cohort
	for _, p := range parts {
		p.estimateRates()
		for i := range p.cohorts {
			if p.cohorts[i].pages > 0 {
				cohorts = append(cohorts, &p.cohorts[i])
			}
		}
	}
	shortest := shortestStay(cohorts)
	for _, p := range parts {
		p.estimateStays(shortest)
	}

	younger := func(age float64) (pages float64) {
		for _, k := range cohorts {
			pages += float64(k.pages * (1 - k.olderThan(age)))
		}
		return pages
	}
	xact := (*c.files)[fileIndex(Page(XactRelation, 0))].generations
	room := float64(max(c.capacity-int64(len(xact)), 1))
	evictionAge, generationLength := solve(younger, room), solve(younger, room/generationsPerCache)
	for _, p := range parts {
		p.draw(evictionAge, generationLength, &random)
	}
	for block := range xact {
		xact[block] = lastGeneration - renumbering // small, and not in the sample
	}
}

// survey notes in each page's byte what the sample and the pool say of it.
func (c *pageCache) survey(pool, sample iter.Seq[uint64]) []*part {
	c.track(0)
	byteOf := func(page uint64) *uint8 {
		if f := c.files.of(page); blockOf(page) < f.blocks {
			return &f.generations[blockOf(page)]
		}
		return new(uint8) // dropped since
	}
	for page := range sample {
		b := byteOf(page)
		*b = min(*b+1, maxSightings)
	}
	for page := range pool {
		*byteOf(page) |= inPoolFlag
	}
	var parts []*part
	for _, f := range (*c.files)[1:] {
		for i := range int64(partsPerFile) {
			p := &part{generations: f.generations[f.blocks*i/partsPerFile : f.blocks*(i+1)/partsPerFile]}
			for _, b := range p.generations {
				p.cohorts[b].pages++
			}
			parts = append(parts, p)
		}
	}
	return parts
}

var enoughPages = basis.Estimated(20.0, "the fewest like pages for which Good and Turing's rule is more than noise")

// estimateRates uses Good and Turing's rule, which tells real skew from the luck of a sample.
func (p *part) estimateRates() {
	seen := func(times int) float64 { return p.cohorts[times].pages + p.cohorts[times+inPoolFlag].pages }
	for times := range maxSightings + 1 {
		rate := float64(times)
		if times == 0 || times < maxSightings-1 && seen(times) >= enoughPages {
			rate = float64(float64(times+1)*(seen(times+1)+0.5)) / max(seen(times), 1)
		}
		p.cohorts[times].rate = rate
		p.cohorts[times+inPoolFlag].rate, p.cohorts[times+inPoolFlag].inPool = rate, true
	}
}

// shortestStay returns how long the pool keeps a page that nobody asks for, as if it were LRU.
func shortestStay(cohorts []*cohort) float64 {
	pooled := 0.0
	for _, k := range cohorts {
		if k.inPool {
			pooled += k.pages
		}
	}
	return solve(func(stay float64) (pages float64) {
		for _, k := range cohorts {
			pages += float64(k.pages * (1 - exact.Exp(float64(-k.rate*stay))))
		}
		return pages
	}, pooled)
}

var imagined = basis.Estimated(4.0, "pages that are added to each group of like ones, and stay in the pool as under LRU")

// estimateStays takes the mean stay from the share of like pages that are in the pool, whatever its policy.
func (p *part) estimateStays(shortest float64) {
	for times := range maxSightings + 1 {
		outside, inside := &p.cohorts[times], &p.cohorts[times+inPoolFlag]
		// Among few pages that share is mostly noise, so some imagined ones behave as under LRU.
		const nearlyNone = 1e-6
		out := float64(imagined * exact.Exp(float64(-inside.rate*shortest)))
		mean := (inside.pages + imagined - out) / max(outside.pages+out, nearlyNone) / inside.rate
		inside.shortest = min(shortest, mean)
		inside.extra = mean - inside.shortest
		outside.shortest, outside.extra = inside.shortest, inside.extra
	}
}

// olderThan returns the share of the cohort that the kernel last read more than age ago.
func (k *cohort) olderThan(age float64) float64 {
	beyond := age - k.shortest
	if beyond <= 0 {
		if k.inPool {
			return 1 - age/(k.shortest+k.extra)
		}
		return 1
	}
	tail := func(mean float64) float64 { return float64(mean * exact.Exp(-beyond/mean)) }
	if k.inPool {
		return tail(k.extra) / (k.shortest + k.extra)
	}
	wait := 1 / k.rate
	if wait == k.extra {
		return tail(wait) / wait * (1 + beyond/wait)
	}
	return (tail(wait) - tail(k.extra)) / (wait - k.extra) // the sum of two exponential times
}

// solve returns where a rising function of a positive number reaches a value.
func solve(f func(float64) float64, value float64) float64 {
	low, high := -30.0, 30.0
	for range 40 {
		if middle := (low + high) / 2; f(exact.Exp(middle)) < value {
			low = middle
		} else {
			high = middle
		}
	}
	return exact.Exp(high)
}

// draw replaces each page's byte by a generation, or by absent.
func (p *part) draw(evictionAge, generationLength float64, random *sim.Random) {
	const quantiles = 256
	var cached [len(p.cohorts)]float64
	var generations [len(p.cohorts)][quantiles]uint8
	for i := range p.cohorts {
		k := &p.cohorts[i]
		if k.pages == 0 {
			continue
		}
		cached[i] = 1 - k.olderThan(evictionAge)
		generation, age := uint8(lastGeneration-renumbering), generationLength
		for q := range quantiles {
			for generation > firstGeneration && 1-k.olderThan(age) < cached[i]*(float64(q)+0.5)/quantiles {
				generation, age = generation-1, age+generationLength
			}
			generations[i][q] = generation
		}
	}
	for block, b := range p.generations {
		p.generations[block] = absent
		if chance := random.Float(); chance < cached[b] {
			p.generations[block] = generations[b][min(int(chance/cached[b]*quantiles), quantiles-1)]
		}
	}
}
