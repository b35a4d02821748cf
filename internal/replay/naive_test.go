package replay

import "slices"

// These are the policies again, as plainly as possible and sharing no code
// with them. Each returns the misses of a pool of size c.
var naive = map[string]func(pages []uint64, c int) int{
	"fifo":        func(pages []uint64, c int) int { return naiveQueue(pages, c, 0, 0) },
	"clock":       func(pages []uint64, c int) int { return naiveQueue(pages, c, 0, 1) },
	"clock-sweep": func(pages []uint64, c int) int { return naiveQueue(pages, c, 1, 5) },
	"arc-8.0":     func(pages []uint64, c int) int { return naiveARC80(pages, c, true) },
	"2q-8.0":      func(pages []uint64, c int) int { return naiveARC80(pages, c, false) },
	"lru":         naiveLRU,
	"arc":         naiveARC,
	"2q":          naive2Q,
	"sieve":       naiveSieve,
	"s3-fifo":     naiveS3FIFO,
	"optimal":     naiveOptimal,
}

// queue has its oldest page first.
type queue []uint64

func (q queue) has(page uint64) bool { return slices.Contains(q, page) }
func (q *queue) push(page uint64)    { *q = append(*q, page) }

func (q *queue) pop() (page uint64) {
	page, *q = (*q)[0], (*q)[1:]
	return page
}

func (q *queue) remove(page uint64) bool {
	i := slices.Index(*q, page)
	if i >= 0 {
		*q = slices.Delete(*q, i, i+1)
	}
	return i >= 0
}

func (q *queue) pushWithin(page uint64, size int) {
	if q.push(page); len(*q) > size {
		q.pop()
	}
}

// naiveQueue is a FIFO queue that puts a page back, once for each count that it has.
func naiveQueue(pages []uint64, c, first, most int) (misses int) {
	var q queue
	count := map[uint64]int{}
	for _, x := range pages {
		if q.has(x) {
			count[x] = min(count[x]+1, most)
			continue
		}
		misses++
		for len(q) == c {
			if y := q.pop(); count[y] > 0 {
				count[y]--
				q.push(y)
			}
		}
		q.push(x)
		count[x] = first
	}
	return misses
}

func naiveLRU(pages []uint64, c int) (misses int) {
	var q queue
	for _, x := range pages {
		if !q.remove(x) {
			misses++
		}
		q.pushWithin(x, c)
	}
	return misses
}

// naiveARC follows figure 4 of the paper.
func naiveARC(pages []uint64, c int) (misses int) {
	var t1, t2, b1, b2 queue
	var p float64
	replace := func(x uint64) {
		if n := float64(len(t1)); n > 0 && (n > p || b2.has(x) && n == p) {
			b1.push(t1.pop())
		} else {
			b2.push(t2.pop())
		}
	}
	for _, x := range pages {
		if t1.remove(x) || t2.remove(x) {
			t2.push(x)
			continue
		}
		misses++
		switch all := len(t1) + len(t2) + len(b1) + len(b2); {
		case b1.has(x):
			p = min(p+max(float64(len(b2))/float64(len(b1)), 1), float64(c))
			replace(x)
		case b2.has(x):
			p = max(p-max(float64(len(b1))/float64(len(b2)), 1), 0)
			replace(x)
		case len(t1) == c:
			t1.pop()
		case len(t1)+len(b1) == c:
			b1.pop()
			replace(x)
		case all == 2*c:
			b2.pop()
			replace(x)
		case all >= c:
			replace(x)
		}
		if b1.remove(x) || b2.remove(x) {
			t2.push(x)
		} else {
			t1.push(x)
		}
	}
	return misses
}

// naiveARC80 takes each request for a transaction of its own.
func naiveARC80(pages []uint64, c int, adaptive bool) (misses int) {
	var t1, t2, b1, b2 queue
	target, ghosts := c/2, c
	if !adaptive {
		target, ghosts = c/4, max(c/2, 1)
	}
	for _, x := range pages {
		if t1.remove(x) || t2.remove(x) {
			t2.push(x)
			continue
		}
		misses++
		if adaptive && b1.has(x) {
			target = min(target+max(len(b2)/len(b1), 1), c)
		} else if b2.has(x) {
			target = max(target-max(len(b1)/len(b2), 1), 0)
		}
		to := &t2
		if !b1.remove(x) && !b2.remove(x) {
			if to = &t1; adaptive && len(b1) > 0 && len(t1)+len(b1) >= c {
				b1.pop()
			}
		}
		from, ghost := &t2, &b2
		if len(t1) >= max(1, target) || len(t2) == 0 {
			from, ghost = &t1, &b1
		}
		if len(t1)+len(t2) == c {
			if y := from.pop(); adaptive || from == &t1 {
				if len(b1)+len(b2) == ghosts && len(b2) > 0 {
					b2.pop()
				} else if len(b1) == ghosts {
					b1.pop()
				}
				ghost.push(y)
			}
		}
		to.push(x)
	}
	return misses
}

func naive2Q(pages []uint64, c int) (misses int) {
	var in, out, main queue
	for _, x := range pages {
		if main.remove(x) {
			main.push(x)
		}
		if main.has(x) || in.has(x) {
			continue
		}
		misses++
		remembered := out.remove(x)
		if full := len(in)+len(main) == c; full && len(in) > c/4 {
			out.pushWithin(in.pop(), c/2)
		} else if full {
			main.pop()
		}
		if remembered {
			main.push(x)
		} else {
			in.push(x)
		}
	}
	return misses
}

func naiveSieve(pages []uint64, c int) (misses int) {
	var q queue
	visited, hand := map[uint64]bool{}, 0
	for _, x := range pages {
		if visited[x] = q.has(x); visited[x] {
			continue
		}
		misses++
		if len(q) == c {
			for ; visited[q[hand]]; hand = (hand + 1) % c {
				visited[q[hand]] = false
			}
			if q.remove(q[hand]); hand == len(q) {
				hand = 0
			}
		}
		q.push(x)
	}
	return misses
}

func naiveS3FIFO(pages []uint64, c int) (misses int) {
	var small, main, ghosts queue
	hits := map[uint64]int{}
	for _, x := range pages {
		if small.has(x) || main.has(x) {
			hits[x] = min(hits[x]+1, 3)
			continue
		}
		misses++
		remembered, trySmall := ghosts.remove(x), len(main) <= c-c/10
		for len(small)+len(main) == c {
			if trySmall && len(small) > 0 {
				if y := small.pop(); hits[y] > 1 {
					hits[y] = 0
					main.push(y)
				} else {
					ghosts.pushWithin(y, c*9/10)
				}
			} else if y := main.pop(); hits[y] > 0 {
				hits[y]--
				main.push(y)
			}
		}
		if hits[x] = 0; remembered {
			main.push(x)
		} else {
			small.push(x)
		}
	}
	return misses
}

func naiveOptimal(pages []uint64, c int) (misses int) {
	var q queue
	for i, x := range pages {
		if q.has(x) {
			continue
		}
		misses++
		if len(q) == c {
			candidates := slices.Clone(q)
			for j := i; j < len(pages) && len(candidates) > 1; j++ {
				candidates.remove(pages[j])
			}
			q.remove(candidates[0])
		}
		q.push(x)
	}
	return misses
}
