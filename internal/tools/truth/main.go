// Truth holds the model's counts to those of real PostgreSQL servers. It is for maintainers.
//
//	go run ./internal/tools/truth record [CASE...]    runs cases on the PostgreSQL that is first in PATH
//	go run ./internal/tools/truth compare [CASE...]   simulates them, and prints real against simulated
//	go run ./internal/tools/truth page                simulates all, and writes the tables of docs/reference/counts.md
//
// A case is cases/NAME.toml. Recording starts a throw-away server for it, and writes recorded/NAME.RELEASE.toml.
// The package's test holds the model to all recorded figures without a server, so a case's scenario
// should take only a second or two: go test ./internal/tools/truth -run 'Model/NAME'.
//
// # A case
//
// A value marked * may instead be a table by release, such as { 15 = "a", 16 = "b" }. Each entry
// holds from its release on. An empty one, or none, leaves the setting, statement or count out.
//
//	releases = [15, 18]
//	scenario = '''...'''       # * the same run for bufsim, with one point; postgres.release is set for it
//	pgbench_init = "-s 10"     # * options of pgbench -i, which runs first
//	setup = ["CREATE ..."]     # * each; statements, which commit one by one
//	restart = true             # empties the pool after the set-up
//	locks = ["ProcArray S"]    # LWLocks to hold the model to; short for a [[count]] with only a lock
//
//	[settings]                 # * each; of the real server alone, over baseSettings
//	shared_buffers = "4800"
//
//	[warm_up]                  # may be left out; has the keys of [run]
//	[run]                      # what is counted, from before its "before" until after its "after"
//	before = ["CHECKPOINT"]    # * each
//	hold = ["BEGIN", "..."]    # * each; on a connection of their own, which stays open until [run]'s pgbench ends
//	script = '''...'''         # for pgbench -f; or give -S, -b and the like as options
//	pgbench = "-M prepared -c 4 -t 5000"   # or -T and --rate; -n is added. Without it the run is one "transaction"
//	after = ["VACUUM t"]       # * each
//	[[run.beside]]             # further pgbench runs, which last as long and whose transactions are not counted
//	script = '''...'''
//	pgbench = "-c 1 --rate 5"  # without -t or -T
//
//	[[count]]
//	name = "evictions"
//	sql = "SELECT ..."         # * one number; its growth over the run is divided by the run's transactions,
//	per = "SELECT ..."         # * or by the growth of this number,
//	at_end = true              # or it is taken as it stands at the end
//	lock = "BufferMapping X"   # instead of name and sql: acquisitions for each transaction, X or S
//	model = "evictions"        # * see below; a lock's default is locks("BufferMapping X")
//	by_rate = true             # it depends on the rate, and may be 10% off instead of 5%
//	slack = 0.01               # a further difference that is allowed, for a count near zero
//	[[count.miss]]             # a known miss, which is shown as one and held to its size
//	releases = [18]            # all, if left out
//	simulated = 2.5
//	cause = "..."
//
// The model's figure is arithmetic (+ - * / and brackets) on numbers and these:
//
//	evictions, wal_fpi, ...    any count of per_txn
//	throughput                 in the workload's unit
//	accesses("t"), reads("t")  of a table or an index, for each transaction
//	pages("t")                 of its main fork at the end, as the mean of the repeats
//	locks("ProcArray S")       acquisitions for each timed transaction, by all processes
//
// # What the real counts include
//
// Statistics are read once the run's connections have ended, and so have reported. Each new connection reads
// some hundred catalog pages and takes as many locks, so a run should do far more than that, or count by relation.
// A process that is still at work, such as an autovacuum worker, has not reported yet.
//
// Locks are counted only for a case that names one, and then all are recorded and shown. Hardware breakpoints
// count the calls of LWLockAcquire, LWLockAcquireOrWait and LWLockConditionalAcquire in all of the server's
// processes, at about 5 µs each. That needs Linux on x86-64, a C compiler and the right to use perf_event_open.
//
// # Recording
//
// LWLock acquisitions are counted on the unchanged server, by hardware breakpoints on the three acquiring functions. That needs Linux
// on x86-64, a C compiler and the right to use perf_event_open. It slows the server, and record warns if a rate that matters was not
// reached. Autovacuum, fsync and checkpoints are off unless the case asks for them.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
)

const usage = `usage: go run ./internal/tools/truth TASK [CASE...]

  record   run the cases on the PostgreSQL that is first in PATH, and keep their counts
  compare  simulate the cases, and print the real counts against the model's
  page     simulate all cases, and write the tables of docs/reference/counts.md`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, "internal/tools/truth", os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, folder string, args []string, out io.Writer) error {
	if slices.Equal(args, []string{"page"}) {
		return writePage(ctx, folder, "docs/reference/counts.md")
	}
	tasks := map[string]func(*experiment, context.Context, io.Writer) error{"record": (*experiment).record, "compare": (*experiment).compare}
	if len(args) == 0 || tasks[args[0]] == nil {
		return errors.New(usage)
	}
	cases, err := loadCases(folder, args[1:])
	if err != nil {
		return err
	}
	var failures []error
	for _, e := range cases {
		if err := tasks[args[0]](e, ctx, out); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", e.name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}
