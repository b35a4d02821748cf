// Package workload plays pgbench: it interprets a workload's transactions on a
// server's sessions, and runs the client threads that send them.
package workload

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// script is a transaction whose names have been looked up.
type script struct {
	*settings.Transaction
	kind       int     // its name's place in the results
	weight     float64 // as a share of all
	statements []statement
	grouped    bool    // one of its tables has several groups
	ownGroups  int64   // how many are dealt out to the clients, if any
	remembered int     // lists of keys that it keeps
	parts      []*part // of all statements
	pieces     int64
	long       bool // it is dedicated, and may stop between its pieces
}

// statement is a query or, without parts, BEGIN or END or the call of a function.
type statement struct {
	parts   []part
	targets []*target // of all parts
	does    settings.Effect
	// inFunction says that it is neither sent nor bound.
	inFunction bool
	// parsed and planned are true if that happens each time that it runs.
	parsed, planned bool
	endPiece        int64
	sleep           sim.Time
	work
}

// part is one entry of a scenario's statements. Several are one statement if the later ones are joined.
type part struct {
	*settings.Statement
	verb    *settings.Verb // nil if it has only cpu
	targets []*target
	row     sim.Time // private work for each row, outside the access methods
	extra   sim.Time // the scenario's cpu, which is spread over the part's turns or pieces
	span
}

// target is a table, and how its rows are chosen.
type target struct {
	*settings.Statement
	verb      *settings.Verb
	table     *access.Table
	index     *access.Index // nil unless rows are looked up
	keys      keys
	foresight *foresight // nil if each client draws its keys as it needs them
	// The lists of keys, from 1, that it fills for a later same_row and that its own same_row reads.
	remembers, recalls int
	// leader is the earlier target whose rows decide its keys, if it follows one.
	leader *target
	// spacing is the rows from one key to the next, if they are not all distinct.
	spacing float64
	partitionPlan
	cut
}

// work is a statement's private work, on a core of speed 1.
type work struct {
	client   sim.Time // sending it and reading the answer
	protocol sim.Time // the backend's side of that, and starting and ending a command
	plan     sim.Time // parsing and planning, or binding
	executor sim.Time // starting and ending the executor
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

const besidePlanWork = "the backend's CPU time on PostgreSQL 15, scaled as a simple select-only query's is to planWork"

var (
	parseWork         = basis.Sourced(6*sim.Microsecond, "the part of planWork that a prepared statement saves when it is planned again", besidePlanWork)
	indexPlanWork     = basis.Sourced(2500*sim.Nanosecond, "planning, for each index beyond a table's first", besidePlanWork)
	partitionPlanWork = basis.Sourced(22*sim.Microsecond, "planning, for each partition that is not pruned", besidePlanWork)
	exclusionWork     = basis.Estimated(5*sim.Microsecond, "opening a partition and finding that it can be left out, before release 12")
	partitionLockWork = basis.Estimated(300*sim.Nanosecond, "a generic plan's private work to lock one partition")
)

// compile returns a script for each of the workload's transactions, and the names of their kinds.
func compile(point settings.Point, catalog *access.Catalog) (scripts []script, kinds []string) {
	spec := &point.Workload
	var meanWork float64
	for i := range spec.Transactions {
		s := compileTransaction(point.Setup, &spec.Transactions[i], catalog)
		s.kind, kinds = kindOf(cmp.Or(s.Name, results.UnnamedTransaction+strconv.Itoa(i+1)), s.Clients > 0, kinds)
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
	return scripts, kinds
}

// kindOf finds a name among the kinds, or adds it. Each kind has a histogram, so a long tail of them is counted together.
func kindOf(name string, dedicated bool, kinds []string) (int, []string) {
	const most = 200
	if len(kinds) >= most && !dedicated && !slices.Contains(kinds, name) {
		name = "others"
	}
	if !slices.Contains(kinds, name) {
		kinds = append(kinds, name)
	}
	return slices.Index(kinds, name), kinds
}

func compileTransaction(setup *settings.Setup, transaction *settings.Transaction, catalog *access.Catalog) script {
	s := script{Transaction: transaction, weight: setup.Workload.Share(transaction)}
	if transaction.OwnGroup != "" {
		s.ownGroups = catalog.Table(transaction.OwnGroup).Groups
	}
	for i := range transaction.Statements {
		source := &transaction.Statements[i]
		if !source.Joined {
			s.statements = append(s.statements, statement{inFunction: transaction.Function, sleep: source.Sleep})
		}
		s.addPart(&setup.Workload, source, catalog, setup.Machine.Speed)
	}
	for i := range s.statements {
		s.statements[i].choosePlan(setup)
		s.statements[i].estimateWork()
	}
	utility := statement{work: work{client: clientWork, protocol: protocolWork}}
	if transaction.Function {
		utility.protocol += bindWork + executorWork // of the SELECT that calls it
		s.statements = append(s.statements, utility)
	} else if len(s.statements) > 1 && !transaction.Autocommit {
		s.statements = slices.Concat([]statement{utility}, s.statements, []statement{utility})
	}
	s.cutIntoPieces(&setup.Workload)
	return s
}

// addPart adds to the script's last statement.
func (s *script) addPart(spec *settings.Workload, source *settings.Statement, catalog *access.Catalog, speed float64) {
	last, p := &s.statements[len(s.statements)-1], part{Statement: source, extra: source.CPU.Times(speed)}
	for verb, name := range source.Actions() {
		t := &target{Statement: source, verb: verb, table: catalog.Table(name)}
		if verb.Does.Has(settings.ByKey) {
			t.index = t.table.Indexes[source.Index-1]
			starts := max(t.table.GroupRows-source.From-max(source.Range, 1)+1, 1)
			among := min(cmp.Or(source.Among, starts), starts)
			t.keys = newKeys(cmp.Or(source.Keys, spec.Keys), cmp.Or(source.Distinct, among), spec.Scatter || source.Scatter)
			if source.Distinct > 0 {
				t.spacing = float64(among) / float64(source.Distinct)
			}
		}
		if s.grouped = s.grouped || t.table.Groups > 1; source.SameRow {
			t.recalls = s.remember(t.table).remembers
		} else if source.Follows != "" {
			t.leader = s.remember(catalog.Table(source.Follows))
		}
		p.verb, p.targets, p.row = verb, append(p.targets, t), sim.Time(verb.Weight)*rowWork+verb.RowWork
		last.does |= verb.Does
	}
	last.parts, last.targets = append(last.parts, p), append(last.targets, p.targets...)
}

// remember makes the latest statement on a table keep its keys, and returns its target.
func (s *script) remember(table *access.Table) *target {
	for _, earlier := range slices.Backward(s.statements) {
		for _, p := range slices.Backward(earlier.parts) {
			if i := slices.IndexFunc(p.targets, func(t *target) bool { return t.table == table }); i >= 0 && !p.verb.Does.Has(settings.Scan) {
				if p.targets[i].remembers == 0 {
					s.remembered++
					p.targets[i].remembers = s.remembered
				}
				return p.targets[i]
			}
		}
	}
	return new(target) // the checks allow no such statement
}

func (s *statement) estimateWork() {
	for _, t := range s.targets {
		s.executor += sim.Time(t.verb.Weight*t.started)*executorWork + t.verb.OwnWork
		s.plan += t.lockedWork()
		if s.planned {
			s.plan += planWork + t.plannedWork()
		}
		if s.planned && !s.parsed {
			s.plan -= parseWork
		}
	}
	if !s.inFunction {
		s.client, s.protocol, s.plan = clientWork, protocolWork, s.plan+bindWork
	}
}

func (s *statement) total() sim.Time {
	total := s.client + s.protocol + s.plan + s.executor
	for _, p := range s.parts {
		rows := max(p.Range, 1)
		if p.verb != nil && p.verb.Does.Has(settings.Scan) {
			rows = 1 // the access method has the work of its rows
		}
		total += p.extra + (p.row * sim.Time(p.Loops*p.Groups*len(p.targets)) * sim.Time(rows)).Times(p.Finds)
	}
	return total
}

func (s *statement) scale(factor float64) {
	for _, part := range []*sim.Time{&s.client, &s.protocol, &s.plan, &s.executor} {
		*part = part.Times(factor)
	}
	for i := range s.parts {
		p := &s.parts[i]
		p.row, p.extra = p.row.Times(factor), p.extra.Times(factor)
	}
}
