package probe

import "math/rand/v2"

// distance is how far apart two cores are, as the model tells them.
type distance int

const (
	sameL3 distance = iota
	sameSocket
	remote
	distances
)

func between(a, b core) distance {
	switch {
	case a.socket != b.socket:
		return remote
	case a.l3 != b.l3:
		return sameSocket
	}
	return sameL3
}

// pair is two CPUs of different cores.
type pair struct{ from, to int }

// mostPairs is how many are timed at each distance. A host of 192 cores has 18,336.
const mostPairs = 16

// samplePairs draws pairs at a distance from all over the machine, and the same ones in every run.
func (l *layout) samplePairs(d distance) (pairs []pair) {
	random := rand.New(rand.NewPCG(0, uint64(d)))
	drawn := map[pair]bool{}
	for _, i := range random.Perm(len(l.cores)) {
		from := l.cores[i]
		partners := l.where(func(to core) bool { return to != from && between(from, to) == d && !drawn[pair{to.cpu, from.cpu}] })
		if len(partners) == 0 {
			continue
		}
		p := pair{from.cpu, partners[random.IntN(len(partners))].cpu}
		if drawn[p], pairs = true, append(pairs, p); len(pairs) == mostPairs {
			break
		}
	}
	return pairs
}
