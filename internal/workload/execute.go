package workload

import (
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/postgres/lockmgr"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// execute runs a statement: one snapshot to plan or bind it, and another to run it.
func (c *connection) execute(s *statement) {
	config := c.driver.methods.Config
	c.plan(s)
	c.work(s.executor / 8)
	c.pushSnapshot(s)
	c.work(s.executor / 4)
	s.eachIndexUsed(c.Open)
	c.work(s.executor / 4)
	if s.does(settings.Writing) {
		c.PrepareToWrite()
	}
	for turn := range s.Loops * s.Groups {
		if turn > 0 && s.inFunction { // there, each turn is a statement of its own
			c.PopSnapshot()
			c.pushSnapshot(s)
		}
		for i := range s.targets {
			c.visit(s, &s.targets[i], turn)
		}
	}
	c.work(s.executor * 3 / 8)
	if config.IndexLocksEndWithScan {
		s.eachIndexUsed(c.Close)
	}
	c.PopSnapshot()
}

// pushSnapshot takes a statement's snapshot. In a function, an expression has worked out its key just before.
func (c *connection) pushSnapshot(s *statement) {
	if s.inFunction && c.driver.methods.Config.ExpressionSnapshots {
		c.PushSnapshot()
		c.PopSnapshot()
	}
	c.PushSnapshot()
}

// plan parses and plans a statement, or binds one that is prepared.
func (c *connection) plan(s *statement) {
	methods := c.driver.methods
	takesSnapshot := !s.inFunction && (s.planned || methods.Config.BindTakesSnapshot)
	if takesSnapshot {
		c.PushSnapshot()
	}
	c.work(s.plan / 4)
	for _, t := range s.targets {
		if s.planned {
			c.LookUpName()
		}
		c.Open(t.table.Relation, s.lockMode())
	}
	c.work(s.plan / 4)
	for i, t := range s.targets {
		if s.planned && methods.Config.PlannerLocksIndexes && !s.does(settings.Insert) {
			for _, index := range t.table.Indexes {
				c.Open(index.Relation, s.lockMode())
			}
		}
		if s.planned && methods.Config.PlannerProbesIndexes && s.does(settings.Select) && i > 0 { // a join with the first table
			methods.ProbeJoin(c.Backend, s.targets[0].table, t.table)
		}
		c.work(s.plan / 2 / sim.Time(len(s.targets)))
	}
	if takesSnapshot {
		c.PopSnapshot()
	}
}

func (s *statement) lockMode() lockmgr.Mode {
	if s.does(settings.Writing) {
		return lockmgr.RowExclusive
	}
	return lockmgr.AccessShare
}

// eachIndexUsed visits the indexes that the executor opens.
func (s *statement) eachIndexUsed(visit func(*access.Relation, lockmgr.Mode)) {
	for _, t := range s.targets {
		indexes := t.table.Indexes
		switch s.verb.Opens {
		case settings.FirstIndex:
			indexes = indexes[:1]
		case settings.NoIndex:
			indexes = nil
		}
		for _, index := range indexes {
			visit(index.Relation, s.lockMode())
		}
	}
}

// visit does a statement's verb once, in the transaction's own group of a table or a neighbour of that.
func (c *connection) visit(s *statement, t *target, turn int) {
	if c.Deadlocked {
		return
	}
	groups := t.table.Groups
	c.at = position{c, s, t, turn, access.Key{Group: (int64(c.home*float64(groups)) + int64(turn%s.Groups)) % groups}}
	s.verb.Action(&c.at)
	if t.remembers > 0 {
		c.remembered[t.remembers] = append(c.remembered[t.remembers][:turn], c.at.key)
	}
}
