// Package workload plays pgbench: it interprets a workload's transactions on a
// server's sessions, and runs the client threads that send them.
package workload

import (
	"slices"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// script is a transaction whose names have been looked up.
type script struct {
	weight     float64 // as a share of all
	statements []statement
	grouped    bool // one of its tables has several groups
	remembered int  // lists of keys that it keeps
}

// statement is a query or, without targets, BEGIN or END or the call of a function.
type statement struct {
	*settings.Statement
	verb    *settings.Verb
	targets []target
	// inFunction says that it is neither sent nor bound.
	inFunction bool
	planned    bool // each time that it runs
	work
}

// target is a table, and how its rows are chosen.
type target struct {
	table *access.Table
	keys  keys
	// The lists of keys, from 1, that it fills for a later same_row and that its own same_row reads.
	remembers, recalls int
}

// work is a statement's private work, on a core of speed 1.
type work struct {
	client   sim.Time // sending it and reading the answer
	protocol sim.Time // the backend's side of that, and starting and ending a command
	plan     sim.Time // parsing and planning, or binding
	executor sim.Time // starting and ending the executor
	row      sim.Time // for each row, outside the access methods
}

// Their sum is fitted to select-only at one client on a 3 GHz Broadwell core. How it divides is an estimate.
var (
	clientWork   = basis.Fitted(4400*sim.Nanosecond, "the client's side of a round trip; only the sum of this file's figures is fitted, to select-only at one client")
	protocolWork = basis.Fitted(4400*sim.Nanosecond, "the backend's side of a round trip, and starting and ending a command")
	bindWork     = basis.Fitted(3100*sim.Nanosecond, "binding a prepared statement")
	planWork     = basis.Fitted(33*sim.Microsecond, "parsing and planning for each table, with the simple protocol")
	executorWork = basis.Fitted(4400*sim.Nanosecond, "starting and ending the executor for each table")
	rowWork      = basis.Fitted(300*sim.Nanosecond, "a row, outside the access methods")
)

func compile(point settings.Point, catalog *access.Catalog) []script {
	spec := &point.Workload
	var scripts []script
	var meanWork float64
	for i := range spec.Transactions {
		s := compileTransaction(spec, &spec.Transactions[i], catalog)
		for _, compiled := range s.statements {
			meanWork += float64(s.weight * float64(compiled.total()))
		}
		scripts = append(scripts, s)
	}
	if spec.CPUPerTransaction > 0 {
		factor := float64(float64(spec.CPUPerTransaction)*point.Machine.Speed) / meanWork
		for _, s := range scripts {
			for i := range s.statements {
				s.statements[i].scale(factor)
			}
		}
	}
	return scripts
}

func compileTransaction(spec *settings.Workload, transaction *settings.Transaction, catalog *access.Catalog) script {
	s := script{weight: spec.Share(transaction)}
	for i := range transaction.Statements {
		compiled := compileStatement(spec, &transaction.Statements[i], catalog)
		if compiled.inFunction = transaction.Function; compiled.inFunction {
			compiled.client, compiled.protocol, compiled.plan, compiled.planned = 0, 0, 0, false
		}
		for n, t := range compiled.targets {
			s.grouped = s.grouped || t.table.Groups > 1
			if compiled.SameRow {
				compiled.targets[n].recalls = s.remember(t.table)
			}
		}
		s.statements = append(s.statements, compiled)
	}
	utility := statement{work: work{client: clientWork, protocol: protocolWork}}
	if transaction.Function {
		utility.protocol += bindWork + executorWork // of the SELECT that calls it
		s.statements = append(s.statements, utility)
	} else if len(s.statements) > 1 {
		s.statements = slices.Concat([]statement{utility}, s.statements, []statement{utility})
	}
	return s
}

// remember makes the latest statement on a table keep its keys, and returns their list.
func (s *script) remember(table *access.Table) int {
	s.remembered++
	for _, earlier := range slices.Backward(s.statements) {
		i := slices.IndexFunc(earlier.targets, func(t target) bool { return t.table == table })
		if i >= 0 && !earlier.does(settings.Scan) {
			earlier.targets[i].remembers = s.remembered
			break
		}
	}
	return s.remembered
}

func compileStatement(spec *settings.Workload, source *settings.Statement, catalog *access.Catalog) statement {
	distribution := source.Keys
	if distribution.Shape == "" {
		distribution = spec.Keys
	}
	s := statement{Statement: source}
	for verb, name := range source.Actions() {
		table := catalog.Table(name)
		starts := max(table.GroupRows-max(source.Range, 1)+1, 1)
		s.verb, s.targets = verb, append(s.targets, target{table: table, keys: newKeys(distribution, starts, spec.Scatter)})
	}
	tables, weight := sim.Time(len(s.targets)), sim.Time(s.verb.Weight)
	s.work = work{
		client: clientWork, protocol: protocolWork, plan: bindWork,
		executor: tables * (weight*executorWork + s.verb.OwnWork), row: weight * rowWork,
	}
	if s.planned = spec.Protocol == settings.Simple; s.planned {
		s.plan += tables * planWork
	}
	return s
}

func (s *statement) does(some settings.Effect) bool { return s.verb != nil && s.verb.Does&some != 0 }

func (s *statement) total() sim.Time {
	total := s.client + s.protocol + s.plan + s.executor
	if s.row > 0 {
		total += s.row * sim.Time(s.Loops*s.Groups*len(s.targets)) * sim.Time(max(s.Range, 1))
	}
	return total
}

func (w *work) scale(factor float64) {
	for _, part := range []*sim.Time{&w.client, &w.protocol, &w.plan, &w.executor, &w.row} {
		*part = part.Times(factor)
	}
}
