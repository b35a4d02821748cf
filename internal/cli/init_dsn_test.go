package cli

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/tools/pgserver"
)

var databases = flag.String("databases", "testdata/databases", "folder with a folder for each database to import: a psql script named schema, and pgbench scripts that start with -- weight N")

// testServer is a real PostgreSQL. Its methods end the test on any error.
type testServer struct {
	*pgserver.Server
	t *testing.T
}

func startServer(t *testing.T, settings ...string) testServer {
	server := pgserver.StartFor(t, append(settings, "autovacuum=off", "fsync=off", "wal_level=minimal", "max_wal_senders=0")...)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") {
			t.Setenv(name, "") // pgx takes an empty one as unset
		}
	}
	return testServer{server, t}
}

func (s testServer) dsn(database, user string) string {
	return fmt.Sprintf("host=%s port=5432 dbname=%s user=%s", s.Host(), database, user)
}

func (s testServer) run(program string, args ...string) string {
	s.t.Helper()
	output, err := s.Run(s.t.Context(), program, args...)
	if err != nil {
		s.t.Fatal(err)
	}
	return strings.TrimSpace(output)
}

// sql runs each command by itself, and returns once the backends have handed in their counts, which they do as they exit.
func (s testServer) sql(database string, commands ...string) string {
	s.t.Helper()
	args := []string{"-XAtq", "-v", "ON_ERROR_STOP=1", database}
	for _, command := range commands {
		args = append(args, "-c", command)
	}
	for s.run("psql", "-XAtc", "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'", "template1") != "1" {
		time.Sleep(10 * time.Millisecond)
	}
	return s.run("psql", args...)
}

const benchmarked = 6000 // transactions

// benchmark builds a database and runs its scripts. It returns their arguments for init, and the server's page accesses and misses in each transaction.
func (s testServer) benchmark(name, folder string) (scripts []string, accesses, misses float64) {
	s.sql("postgres", "CREATE DATABASE "+name+" OWNER app")
	s.run("psql", "-Xq", "-U", "app", "-v", "ON_ERROR_STOP=1", "-f", filepath.Join(folder, "schema"), name)
	s.sql(name, "CREATE EXTENSION pg_stat_statements", "VACUUM ANALYZE")
	files, _ := filepath.Glob(filepath.Join(folder, "*.sql"))
	pgbench := []string{"-n", "-M", "prepared", "-s", "4", "--random-seed", "1", name}
	for _, file := range files {
		weighted := file + "@" + regexp.MustCompile(`^-- weight (\d+)`).FindStringSubmatch(readTestFile(s.t, file))[1]
		scripts, pgbench = append(scripts, "--script", weighted), append(pgbench, "-f", weighted)
	}
	s.run("pgbench", append(pgbench, "-t", "2000")...) // turns the pool over
	s.sql(name, "SELECT pg_stat_statements_reset(), pg_stat_reset()")
	s.run("pgbench", append(pgbench, "--random-seed", "2", "-t", fmt.Sprint(benchmarked))...)
	counts := s.sql(name, `SELECT sum(heap_blks_hit + coalesce(idx_blks_hit, 0)), sum(heap_blks_read + coalesce(idx_blks_read, 0)) FROM pg_statio_user_tables`)
	if _, err := fmt.Sscanf(counts, "%f|%f", &accesses, &misses); err != nil {
		s.t.Fatal(counts, err)
	}
	return scripts, (accesses + misses) / benchmarked, misses / benchmarked
}

// importAndRun returns the simulated page accesses and misses in each transaction, and what init said.
func importAndRun(t *testing.T, args ...string) (accesses, misses float64, made invocation) {
	t.Helper()
	made = mustInvoke(t, append([]string{"init"}, args...)...)
	folder := t.TempDir()
	scenario := writeTestFile(t, filepath.Join(folder, "made.toml"), made.stdout)
	ran := invokeWith(t.Context(), experiment.NewModel(), "run", scenario, "--clients", "1", "--out", folder, "--set", "run.repeats=1", "--set", "run.min_transactions=6000", "--set", "run.precision=0.2")
	ran.expect(t, exitDone)
	var simulated results.Results
	if err := json.Unmarshal([]byte(readTestFile(t, folder, results.FileName)), &simulated); err != nil {
		t.Fatal(err)
	}
	for _, r := range simulated.Points[0].Relations {
		accesses, misses = accesses+r.AccessesPerTxn, misses+r.AccessesPerTxn*(1-r.HitRatio)
	}
	expectIn(t, ran.stdout, "Beside the real server")
	if *databases != flag.Lookup("databases").DefValue {
		t.Log(made.stdout, ran.stdout)
	}
	return accesses, misses, made
}

func expectWithin(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	t.Logf("%s: simulated %.3f, real %.3f, error %+.1f%%", what, got, want, 100*(got/want-1))
	if isClose := math.Abs(got/want-1) <= tolerance; !isClose {
		t.Errorf("%s is off by more than %.0f%%", what, 100*tolerance)
	}
}

func TestAnImportedDatabaseHasTheServersAccessesAndMisses(t *testing.T) {
	server := startServer(t, "shared_buffers=8MB", "shared_preload_libraries=pg_stat_statements")
	server.sql("postgres", "CREATE ROLE app LOGIN IN ROLE pg_read_all_stats")
	root, _ := filepath.Abs(*databases)
	folders, err := os.ReadDir(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) {
			server := testServer{server.Server, t}
			scripts, realAccesses, realMisses := server.benchmark(folder.Name(), filepath.Join(root, folder.Name()))
			dsn := []string{"--dsn", server.dsn(folder.Name(), "app")}

			// First, as sampling the scripts adds to the counters.
			accesses, _, recorded := importAndRun(t, dsn...)
			expectIn(t, recorded.stderr, "drawn uniformly", "no transaction boundaries")
			// With no boundaries to go by, it takes each commit for a transaction.
			var commits float64
			if _, err := fmt.Sscan(regexp.MustCompile(`\ntransactions = (\d+)`).FindStringSubmatch(recorded.stdout)[1], &commits); err != nil {
				t.Fatal(err)
			}
			expectWithin(t, "accesses from pg_stat_statements", accesses*commits/benchmarked, realAccesses, 0.10)

			accesses, misses, scripted := importAndRun(t, slices.Concat(dsn, scripts)...)
			expectWithin(t, "accesses from scripts", accesses, realAccesses, 0.10)
			expectWithin(t, "misses from scripts", misses, realMisses, 0.15)
			if all := recorded.stdout + recorded.stderr + scripted.stdout + scripted.stderr; strings.Contains(all, "private") || strings.Contains(all, "example.org") {
				t.Errorf("a literal has reached the output:\n%s", all)
			}
		})
	}
}
