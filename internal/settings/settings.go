// Package settings holds the plain values that describe one simulation.
//
// The struct tags are the table of scenario keys: the parser, `bufsim show`
// and the reference in docs/ are all built from them, so a new key is one new
// field here.
//
//	key      the name in a scenario
//	help     one sentence for the reference and for `show`
//	range    "low..high", both included, in the key's own spelling
//	choices  the allowed words, separated by "|"
//	unit     what a bare number means, where PostgreSQL allows one
//	or       a word that stands for the zero value, such as "auto"
//	preset   on a struct, the folder of bundled files that can fill it
//	warm     on a key that changes only timing, the value that stands in for it during the untimed warm-up; "" is its zero
//	default  the value if no bundled file and no scenario gives one
package settings

import (
	"cmp"

	"github.com/bufsim/bufsim/sim"
)

// Setup is everything that a simulation reads, except the number of clients.
type Setup struct {
	Machine  Machine  `key:"machine"`
	Postgres Postgres `key:"postgres"`
	Workload Workload `key:"workload"`
	Run      Run      `key:"run"`
}

// Point is one simulation's input. Its result depends on nothing else.
type Point struct {
	*Setup
	Clients int
	// Impossible says why this corner of a sweep cannot be simulated, if it cannot.
	Impossible string `json:",omitempty"`
	// KeepsLength rules out the shortcuts of the measurement, but not that of the warm-up, whose state it can then share.
	KeepsLength bool `json:",omitempty"`
}

// ConnectionSlots returns max_connections, with auto worked out.
func (p Point) ConnectionSlots() int {
	const usual = 100
	return cmp.Or(p.Postgres.MaxConnections, max(usual, p.Connections()))
}

// Backends returns the backends that work: those of the clients, and then the dedicated ones.
func (p Point) Backends() int { return p.Clients + p.Workload.DedicatedClients() }

// Connections is Backends with the idle ones.
func (p Point) Connections() int { return p.Backends() + p.Workload.IdleConnections }

// Run says how long and how often a point is measured.
type Run struct {
	Seed            int64    `key:"seed" range:"0..9007199254740991" help:"Seed of every random stream."`
	Repeats         int      `key:"repeats" range:"1..100" help:"Independent runs of each point, started at evenly spaced phases of the clock pass; sampled rounds of the background writer follow on in one run."`
	Precision       float64  `key:"precision" range:"0.0001..1" warm:"" help:"Stop when the 95% interval reaches this share of the mean on either side."`
	MinTransactions int64    `key:"min_transactions" range:"1..10000000000" warm:"" help:"Measure at least this many transactions for each point, over all repeats, unless a shortcut applies."`
	Shortcuts       bool     `key:"shortcuts" warm:"" help:"Let a read-only point end early if it is calm, sample the background writer's rounds, and make a large pool's warm state from a smaller one. Setting run.min_transactions makes the default false."`
	MaxSteps        int64    `key:"max_steps" range:"1000..10000000000000" warm:"" help:"Give up on precision after this many simulation steps for a point; it then carries a warning."`
	Start           Start    `key:"start" choices:"steady|cold|prewarmed" help:"State when measuring starts: the steady state, just loaded with empty caches, or after pg_prewarm."`
	PrewarmPasses   int      `key:"prewarm_passes" range:"1..10" help:"How often a prewarmed start reads every table and index."`
	Duration        sim.Time `key:"duration" or:"auto" unit:"s" range:"1ms..6h" warm:"" help:"Measure exactly this long from the start, as pgbench -T does."`
}

// Start is the state in which measuring begins.
type Start string

// The starting states.
const (
	Steady    Start = "steady"
	Cold      Start = "cold"
	Prewarmed Start = "prewarmed"
)
