package workload

import (
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/sim"
)

// drawRow returns the ordinal of a key's first entry.
func (p *position) drawRow() int64 {
	if p.target.foresight != nil {
		return p.foreseenRow()
	}
	return p.target.rowOf(p.drawKey(), &p.keys)
}

func (t *target) rowOf(key int64, random *sim.Random) int64 {
	row := t.From + key
	if t.AnyRow {
		row = t.From + int64(float64(float64(key)+random.Float())*t.spacing)
	} else if t.spacing > 0 {
		row = t.From + int64(float64(key)*t.spacing)
	}
	// A key that has nothing to do with the partitions lies as far through each of them.
	if partitions := int64(t.table.Partitions()); partitions > 0 && !t.Prunes && !t.BeyondEnd && t.table.Groups == 1 {
		return t.table.KeyIn(int(key%partitions), access.Key{Ordinal: row / partitions}).Ordinal
	}
	return row
}

func (p *position) drawKey() int64 {
	t := p.target
	if t.leader == nil || len(p.remembered[t.leader.remembers]) == 0 {
		return t.keys.draw(&p.keys)
	}
	leading := p.leadingRow()
	if t.InOrder {
		return t.keys.at(float64(leading.Ordinal) / float64(max(t.leader.table.GroupRows, 1)))
	}
	own := sim.Seed(sim.Mix(uint64(leading.Group)) + uint64(leading.Ordinal)).Stream()
	return t.keys.draw(&own)
}

// leadingRow deals the leader's rows out to the turns: the first of each of its ranges, then the second, and so on.
func (p *position) leadingRow() access.Key {
	leader := p.target.leader
	firsts := p.remembered[leader.remembers]
	first, later := firsts[p.turn%len(firsts)].Key, int64(p.turn/len(firsts))
	if leader.index == nil || later == 0 {
		return access.Key{Group: first.Group, Ordinal: first.Ordinal + later}
	}
	return leader.index.RowAfter(first, later)
}
