// Package live describes a running PostgreSQL database and its load as a bufsim workload.
//
// The server does the parsing and planning. Each statement's plan becomes a list of accesses to
// tables, and those become a scenario's statements. Nothing is ever written: see session.go and
// safety.go. No literal, row or password goes into a result or an error.
//
// # Left out of init --dsn
//
//   - A script's load lacks the pages that functions and triggers read, and those of TOAST and sequences.
//   - SAVEPOINT is taken as CPU time only, and FOR SHARE as FOR UPDATE. Add savepoint and lock by hand.
//   - The import starts without dead rows, and dead index entries at the head of a queue are not simulated, so accesses come out too
//     low there.
//   - A partial index, or one that is no B-tree, becomes a B-tree over all rows. Partitions become equal, every key has the mean number
//     of rows, and inserted entries are never skewed.
//   - Hot keys that are text are taken as scattered in the table, unless the column is in the table's order.
//   - A short run of the real server also counts each new backend's reads of metapages, which matters with many partitions.
//   - The scenario has only the tables of 500 statements, or of 300 samples of a script. A warning says if that misses much of the
//     load.
//   - A SQL_ASCII database cannot be read if a function's name is not valid UTF-8.
//   - Releases 13, 14, 16 and 17 have not been tried.
package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bufsim/bufsim/internal/pgscript"
	"github.com/bufsim/bufsim/internal/settings"
)

// Request says which database to read, and what runs on it.
type Request struct {
	// DSN is a connection string of libpq's. The PG variables supply what it leaves out.
	DSN string
	// Scripts are the transactions; with none, pg_stat_statements supplies them.
	Scripts []Script
	Defined map[string]string // as pgbench -D
	Simple  bool              // as pgbench -M simple
	// Watch is how long to count the server's activity; 0 takes all since its statistics were reset.
	Watch time.Duration
}

// Script is a pgbench script with its weight.
type Script struct {
	*pgscript.Script
	Weight float64
}

// Database is what was found.
type Database struct {
	Settings []Setting
	// Workload has the tables, transactions, protocol and think time.
	Workload settings.Workload
	// Transactions is how many the server has counted, and Observed its traffic in those.
	Transactions    float64
	Observed        []Traffic
	Notes, Warnings []string
}

// Setting is a row of pg_settings.
type Setting struct {
	Name, Value string
	IsDefault   bool
}

// importer is the state of one Import.
type importer struct {
	*session
	Database
	request   Request
	tables    map[relationName]*table // by their own names and their partitions'
	functions map[string]function
	hiders    map[string]bool
}

// Import reads a database. Each of its errors is one line that says what to do.
func Import(ctx context.Context, request Request) (*Database, error) {
	s, err := connect(ctx, request.DSN)
	if err != nil {
		return nil, err
	}
	defer s.conn.Close(context.WithoutCancel(ctx))
	im := &importer{session: s, request: request, tables: map[relationName]*table{}}
	if err := im.read(ctx); err != nil {
		return nil, err
	}
	return &im.Database, nil
}

func (im *importer) read(ctx context.Context) error {
	activity, err := im.readActivity(ctx) // first, as every later query adds to it
	if err != nil {
		return err
	}
	if err := im.readSettings(ctx); err != nil {
		return err
	}
	if err := im.readFunctions(ctx); err != nil {
		return err
	}
	if err := im.readHiders(ctx); err != nil {
		return err
	}
	var l load
	if len(im.request.Scripts) > 0 {
		l, err = im.sampleScripts(ctx, activity)
	} else {
		l, err = im.readStatements(ctx, activity)
	}
	if err != nil {
		return err
	}
	tables := l.tables()
	if len(tables) == 0 {
		return errors.New("no statement's plan uses a table, so there is nothing to simulate; give the statements themselves, not a function that runs them")
	}
	if err := im.describeWorkload(ctx, l, tables, activity); err != nil {
		return err
	}
	im.listOtherWork(l)
	im.observe(activity, l, tables)
	return nil
}

func (im *importer) note(format string, args ...any) {
	addOnce(&im.Notes, fmt.Sprintf(format, args...))
}
func (im *importer) warn(format string, args ...any) {
	addOnce(&im.Warnings, fmt.Sprintf(format, args...))
}

// addOnce also keeps a load on a thousand tables from making a thousand remarks.
func addOnce(remarks *[]string, remark string) {
	const most = 60
	if len(*remarks) >= most {
		remark = "Further remarks are left out."
	}
	if !slices.Contains(*remarks, remark) {
		*remarks = append(*remarks, remark)
	}
}
