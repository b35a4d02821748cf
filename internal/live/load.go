package live

import (
	"iter"
	"slices"
)

// statement is the sum of some executions of one query.
type statement struct {
	accesses []*access
	work     otherWork
	samples  float64
}

// merge adds another sample, whose plan may differ.
func (s *statement) merge(other *statement) {
	s.samples += other.samples
	for kind, time := range other.work {
		s.work[kind] += time
	}
	for _, a := range other.accesses {
		i := slices.IndexFunc(s.accesses, func(own *access) bool { return own.route == a.route })
		if i < 0 {
			s.accesses = append(s.accesses, a)
			continue
		}
		own := s.accesses[i]
		own.absorb(a)
		narrowAll(own.terms, a.terms)
		for j := range min(len(own.entries), len(a.entries)) {
			narrowAll(own.entries[j], a.entries[j])
		}
	}
}

// average turns the sums into the figures of one execution.
func (s *statement) average() {
	for _, a := range s.accesses {
		sum := a.amounts
		a.amounts = amounts{}
		a.add(sum, 1/s.samples)
	}
	for kind := range s.work {
		s.work[kind] = s.work[kind].Times(1 / s.samples)
	}
	s.samples = 1
}

func (s *statement) pages() (pages float64) {
	for _, a := range s.accesses {
		pages += a.pages()
	}
	return pages
}

// transaction is one way through a script, or some statements that are taken to run together.
type transaction struct {
	name                    string
	weight                  float64
	statements              []*statement
	isAutocommit, isBatched bool
}

// load is all the transactions.
type load struct {
	transactions []transaction
	// counted is how many of them the server's counters cover.
	counted float64
}

func loadOf(statements ...*statement) load {
	return load{transactions: []transaction{{weight: 1, statements: statements}}}
}

// statements yields each statement once, with how often the mean transaction runs it.
func (l load) statements() iter.Seq2[*statement, float64] {
	var order []*statement
	var total float64
	weights := map[*statement]float64{}
	for _, t := range l.transactions {
		total += t.weight
		for _, s := range t.statements {
			if _, isSeen := weights[s]; !isSeen {
				order = append(order, s)
			}
			weights[s] += t.weight
		}
	}
	return func(yield func(*statement, float64) bool) {
		for _, s := range order {
			if !yield(s, weights[s]/total) {
				return
			}
		}
	}
}

// accesses is statements, for each of their accesses.
func (l load) accesses() iter.Seq2[*access, float64] {
	return func(yield func(*access, float64) bool) {
		for s, times := range l.statements() {
			if slices.ContainsFunc(s.accesses, func(a *access) bool { return !yield(a, times) }) {
				return
			}
		}
	}
}

func (l load) tables() (tables []*table) {
	for a := range l.accesses() {
		if !slices.Contains(tables, a.table) {
			tables = append(tables, a.table)
		}
	}
	return tables
}
