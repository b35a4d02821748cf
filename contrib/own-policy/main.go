// Own-policy is a bufsim with one more replacement policy. Copy this file into a module of
// your own, as docs/how-to/add-a-policy.md describes, and change the policy.
package main

import (
	"github.com/bufsim/bufsim"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/policies"
	"github.com/bufsim/bufsim/sim"
)

// random draws a few buffers, and evicts the one with the fewest hits. With one draw it is plain random eviction.
type random struct {
	*policies.Env
	dice *sim.Random
	hits *policies.Counters
}

const mostHits = 15

var draws = policies.Option{Name: "draws", Default: 1, Low: 1, High: 16}

var design = policies.Design{
	Name:    "random",
	Summary: "The least used of a few buffers drawn at random",
	Options: []policies.Option{draws},
	New: func(e *policies.Env) policies.Policy {
		return &random{e, e.Random("victims"), policies.NewCounters(e, mostHits)}
	},
}

func (p *random) Hit(b *policies.Backend, id buffer.ID) { p.hits.Raise(b, id) }

func (p *random) Victim(b *policies.Backend, _ buffer.Tag) buffer.ID {
	for range 100 * p.Pool.Size() {
		best, fewest := buffer.None, uint8(mostHits+1)
		for range int(p.Option(draws)) {
			id := buffer.ID(p.dice.Below(int64(p.Pool.Size())))
			if hits := p.hits.Get(b, id); hits < fewest {
				best, fewest = id, hits
			}
		}
		if p.Claim(b, best) {
			return best
		}
		p.hits.Raise(b, best) // it is pinned, so someone is using it
	}
	return policies.AllPinned()
}

func (p *random) Loaded(b *policies.Backend, id buffer.ID, _, _ buffer.Tag) { p.hits.Clear(b, id) }

func main() {
	bufsim.RegisterPolicy(design)
	bufsim.Main()
}
