// Package workload plays pgbench: it interprets a workload's transactions on a
// server's sessions, and runs the client threads that send them.
package workload

import (
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// script is a transaction whose names have been looked up.
type script struct {
	weight     float64 // as a share of all
	statements []statement
}

type statement struct {
	targets []target
	loops   int
	work
}

// target is a table, and how its rows are chosen.
type target struct {
	table *access.Table
	keys  keys
}

// work is a statement's private work, on a core of speed 1.
type work struct {
	client   sim.Time // sending it and reading the answer
	protocol sim.Time // the backend's side of that, and starting and ending a command
	plan     sim.Time // parsing and planning, or binding
	executor sim.Time // starting and ending the executor
	row      sim.Time // for each row, outside the access methods
}

// Estimates, such that select-only takes what it does on a 3 GHz Broadwell core.
const (
	clientWork   = 4500 * sim.Nanosecond
	protocolWork = 4500 * sim.Nanosecond
	bindWork     = 2500 * sim.Nanosecond
	planWork     = 26 * sim.Microsecond // for each table, with the simple protocol
	executorWork = 3500 * sim.Nanosecond
	rowWork      = 300 * sim.Nanosecond
)

func compile(point settings.Point, catalog *access.Catalog) []script {
	spec := &point.Workload
	var scripts []script
	var weights, meanWork float64
	for _, transaction := range spec.Transactions {
		weights += transaction.Weight
	}
	for _, transaction := range spec.Transactions {
		s := script{weight: transaction.Weight / weights}
		for _, source := range transaction.Statements {
			compiled := compileStatement(spec, source, catalog)
			s.statements = append(s.statements, compiled)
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

func compileStatement(spec *settings.Workload, source settings.Statement, catalog *access.Catalog) statement {
	distribution := source.Keys
	if distribution.Shape == "" {
		distribution = spec.Keys
	}
	s := statement{loops: source.Loops}
	for _, name := range source.Select {
		table := catalog.Table(name)
		s.targets = append(s.targets, target{table, newKeys(distribution, table.Rows, spec.Scatter)})
	}
	tables := sim.Time(len(s.targets))
	s.work = work{client: clientWork, protocol: protocolWork, plan: bindWork, executor: tables * executorWork, row: rowWork}
	if spec.Protocol == settings.Simple {
		s.plan += tables * planWork
	}
	return s
}

func (s *statement) total() sim.Time {
	return s.client + s.protocol + s.plan + s.executor + s.row*sim.Time(s.loops*len(s.targets))
}

func (w *work) scale(factor float64) {
	for _, part := range []*sim.Time{&w.client, &w.protocol, &w.plan, &w.executor, &w.row} {
		*part = part.Times(factor)
	}
}
