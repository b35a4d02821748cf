package workload

import "github.com/bufsim/bufsim/sim"

// foresight draws a large table's keys some transactions ahead, so that the host can fetch their pages' state
// together. The keys are independent, so it makes no difference which client draws one, or when.
type foresight struct {
	random sim.Random
	rows   [32]int64
	left   int
}

// fewestForeseen is the pages from which a table's state outgrows the host's cache.
const fewestForeseen = 50_000

// giveForesight gives a stream of keys of its own to each target that gains by one.
func giveForesight(scripts []script, seed sim.Seed) {
	n := 0
	for _, script := range scripts {
		for _, s := range script.statements {
			for _, t := range s.targets {
				if n++; t.index != nil && t.leader == nil && t.table.Groups == 1 && t.table.Pages >= fewestForeseen {
					t.foresight = &foresight{random: seed.Derive("foreseen keys", n).Stream()}
				}
			}
		}
	}
}

func (p *position) foreseenRow() int64 {
	t, f := p.target, p.target.foresight
	if f.left == 0 {
		for i := range f.rows {
			f.rows[i] = t.rowOf(t.keys.draw(&f.random), &f.random)
		}
		f.left = len(f.rows)
		p.driver.methods.Prefetch(t.index, f.rows[:])
	}
	f.left--
	return f.rows[f.left]
}
