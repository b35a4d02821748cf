package workload

import (
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/sim"
)

// position is a connection at one table of a statement. It is the settings.Executor whose methods the table of verbs names.
type position struct {
	*connection
	statement *statement
	target    *target
	turn      int
	// key starts with only its group, and is left at the row that a later same_row will use.
	key access.Key
}

func (p *position) SelectRows() { p.findRows(access.NoChange) }
func (p *position) DeleteRows() { p.findRows(access.Delete) }

func (p *position) UpdateRows() {
	if p.statement.ChangesIndex {
		p.findRows(access.UpdateIndexed)
	} else {
		p.findRows(access.Update)
	}
}

func (p *position) findRows(change access.Change) {
	s, table := p.statement, p.target.table
	present := table.GroupRows
	switch {
	case s.SameRow:
		earlier := p.remembered[p.target.recalls]
		p.key = earlier[p.turn%len(earlier)]
		present = table.RowsIn(p.Backend, p.key.Group)
	case s.Newest > 0:
		present = table.RowsIn(p.Backend, p.key.Group)
		p.key.Ordinal = max(present-s.Newest, 0)
	default:
		p.key.Ordinal = p.target.keys.draw(&p.keys)
	}
	rows := min(max(s.Range, 1), present-p.key.Ordinal)
	p.driver.methods.Find(p.Backend, table, p.key, rows, change)
	p.Compute(s.row * sim.Time(rows))
}

func (p *position) InsertRows() {
	for range max(p.statement.Range, 1) {
		p.key = p.driver.methods.Insert(p.Backend, p.target.table, p.key.Group)
		p.Compute(p.statement.row)
	}
}

func (p *position) ScanTable() {
	p.driver.methods.SeqScan(p.Backend, p.target.table, p.key, 0, access.NoChange)
}

func (p *position) CreateTable() { p.driver.methods.Create(p.Backend, p.target.table) }

func (p *position) TruncateTable() {
	p.driver.methods.Truncate(p.Backend, p.target.table, p.statement.Range)
}
