package workload

import (
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/postgres/lockmgr"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// execute runs a statement: one snapshot to plan or bind it, and another to run it.
func (c *connection) execute(s *statement) {
	mode := lockmgr.AccessShare
	if s.verb.Writes() {
		mode = lockmgr.RowExclusive
	}
	if !s.inFunction {
		c.PushSnapshot()
	}
	c.work(s.plan / 2)
	for _, t := range s.targets {
		c.Open(t.table.Relation, mode)
	}
	c.work(s.plan / 2)
	if !s.inFunction {
		c.PopSnapshot()
	}

	c.work(s.executor / 8)
	c.PushSnapshot()
	c.work(s.executor / 4)
	for _, t := range s.targets {
		indexes := t.table.Indexes
		switch s.verb {
		case settings.Select:
			indexes = indexes[:1]
		case settings.Scan:
			indexes = nil
		}
		for _, index := range indexes {
			c.Open(index.Relation, mode)
		}
	}
	c.work(s.executor / 4)
	if s.verb.Writes() {
		c.PrepareToWrite()
	}
	for turn := range s.Loops * s.Groups {
		for i := range s.targets {
			c.visit(s, &s.targets[i], turn)
		}
	}
	c.work(s.executor * 3 / 8)
	c.PopSnapshot()
}

// visit does a statement's verb once, in the transaction's own group of a table or a neighbour of that.
func (c *connection) visit(s *statement, t *target, turn int) {
	if c.Deadlocked {
		return
	}
	methods, table, rows := c.driver.methods, t.table, max(s.Range, 1)
	key := access.Key{Group: (int64(c.home*float64(table.Groups)) + int64(turn%s.Groups)) % table.Groups}
	switch s.verb {
	case settings.Scan:
		methods.SeqScan(c.Backend, table, key, 0, access.NoChange)
	case settings.Create:
		methods.Create(c.Backend, table)
	case settings.Drop, settings.Truncate:
		methods.Truncate(c.Backend, table, s.Range)
	case settings.Insert:
		for range rows {
			key = methods.Insert(c.Backend, table, key.Group)
			c.Compute(s.row)
		}
	default:
		present := table.GroupRows
		switch {
		case s.SameRow:
			earlier := c.remembered[t.recalls]
			key = earlier[turn%len(earlier)]
			present = table.RowsIn(c.Backend, key.Group)
		case s.Newest > 0:
			present = table.RowsIn(c.Backend, key.Group)
			key.Ordinal = max(present-s.Newest, 0)
		default:
			key.Ordinal = t.keys.draw(&c.keys)
		}
		rows = min(rows, present-key.Ordinal)
		methods.Find(c.Backend, table, key, rows, s.change)
		c.Compute(s.row * sim.Time(rows))
	}
	if t.remembers > 0 {
		c.remembered[t.remembers] = append(c.remembered[t.remembers][:turn], key)
	}
}
