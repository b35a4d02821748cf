package workload

import (
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/sim"
)

// position is a connection at one table of a statement. It is the settings.Executor whose methods the table of verbs names.
type position struct {
	*connection
	statement *statement
	part      *part
	target    *target
	turn      int
	piece     int64
	// key starts with only its group, and then is where in the index the turn began.
	key access.Key
	// row is what a later same_row will use.
	row access.Key
}

// rows returns the piece's part of the statement's range.
func (p *position) rows() (from, to int64) {
	from = p.piece * p.target.pieceSize
	return from, min(from+p.target.pieceSize, max(p.part.Range, 1))
}

func (p *position) SelectRows() { p.findRows(access.NoChange) }
func (p *position) DeleteRows() { p.findRows(access.Delete) }

func (p *position) UpdateRows() {
	if p.part.ChangesIndex {
		p.findRows(access.UpdateIndexed)
	} else {
		p.findRows(access.Update)
	}
}

func (p *position) findRows(change access.Change) {
	s, t, methods := p.part, p.target, p.driver.methods
	present := t.table.GroupRows
	if p.piece == 0 && s.SameRow {
		p.key = t.index.EntryOf(p.recalled())
	}
	if s.SameRow || s.Newest > 0 {
		present = t.table.RowsIn(p.Backend, p.key.Group)
	}
	if p.piece == 0 && !p.chooseKey(present) {
		return
	}
	from, to := p.rows()
	first := access.Key{Group: p.key.Group, Ordinal: p.key.Ordinal + from}
	rows := max(min(to-from, present-first.Ordinal), 0)
	p.row = methods.Find(p.Backend, access.Lookup{Index: t.index, First: first, Rows: rows, Change: change, IndexOnly: s.IndexOnly})
	p.Compute(s.row * sim.Time(rows))
}

// chooseKey also makes the probes that find nothing, and reports whether there is a row to find.
func (p *position) chooseKey(present int64) (found bool) {
	s, t, methods := p.part, p.target, p.driver.methods
	if s.Newest > 0 {
		p.key.Ordinal = max(present-s.Newest, 0)
	} else if !s.SameRow {
		p.key.Ordinal = s.From + t.keys.draw(&p.keys)
	}
	if found = s.Finds == 1 || p.keys.Float() < s.Finds; !found && s.BeyondEnd {
		p.key.Ordinal = max(present-1, 0)
	}
	p.row = p.key
	p.openPartition(p.statement, t, p.key)
	for other := 0; t.probesAll && other < t.table.Partitions(); other++ {
		if other != t.table.PartitionOf(p.key) {
			methods.FindNothing(p.Backend, t.index, t.table.KeyIn(other, p.key))
		}
	}
	if !found {
		methods.FindNothing(p.Backend, t.index, p.key)
	}
	return found
}

func (p *position) recalled() access.Key {
	earlier := p.remembered[p.target.recalls]
	if len(earlier) == 0 { // a dedicated client has jumped over the earlier statement
		return access.Key{}
	}
	return earlier[p.turn%len(earlier)]
}

func (p *position) InsertRows() {
	table, methods := p.target.table, p.driver.methods
	if p.row = (access.Key{Group: p.key.Group, Ordinal: table.GroupRows}); p.part.SameRow {
		p.row = p.recalled()
	}
	p.openPartition(p.statement, p.target, p.row)
	for n, to := p.rows(); n < to; n++ {
		if !p.part.SameRow {
			p.row = methods.Insert(p.Backend, table, p.key.Group)
		} else if again := (access.Key{Group: p.row.Group, Ordinal: p.row.Ordinal + n}); again.Ordinal < table.RowsIn(p.Backend, again.Group) {
			methods.Reinsert(p.Backend, table, again)
		}
		p.Compute(p.part.row)
	}
}

func (p *position) ScanTable() {
	from, to := p.piece*p.target.pieceSize, int64(access.ToTheEnd)
	if p.piece < p.target.pieces-1 {
		to = from + p.target.pieceSize
	}
	p.driver.methods.SeqScan(p.Backend, p.target.table, from, to)
}

func (p *position) CreateTable() { p.driver.methods.Create(p.Backend, p.target.table) }

func (p *position) TruncateTable() {
	p.driver.methods.Truncate(p.Backend, p.target.table, p.part.Range)
}
