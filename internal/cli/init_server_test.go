package cli

import (
	"encoding/json"
	"math"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/tools/pgserver"
)

func TestScenarioFromARealServerHasItsHitRatio(t *testing.T) {
	files, realRatio := benchmarkRealServer(t)
	t.Chdir(t.TempDir())
	model := experiment.NewModel()
	outputOf := func(args ...string) string {
		got := invokeWith(t.Context(), model, args...)
		got.expect(t, exitDone)
		return got.stdout
	}
	initArgs := []string{"init"}
	for flag, text := range files {
		writeTestFile(t, flag, text)
		initArgs = append(initArgs, "--"+flag, flag)
	}
	writeTestFile(t, "made.toml", outputOf(initArgs...))
	writeTestFile(t, "fitted.toml", outputOf("calibrate", "made.toml"))

	var simulated struct{ Points []results.Figures }
	if err := json.Unmarshal([]byte(outputOf("run", "fitted.toml", "--format", "json")), &simulated); err != nil {
		t.Fatal(err)
	}
	for _, relation := range benchmarkedRelations {
		got, want := simulated.Points[0].Relations[relation].HitRatio, realRatio[relation]
		t.Logf("%s: simulated %.4f, real %.4f", relation, got, want)
		if isClose := math.Abs(got-want) <= 0.02; !isClose {
			t.Errorf("%s: the simulated hit ratio is %.4f, the server's %.4f", relation, got, want)
		}
	}
}

var benchmarkedRelations = []string{"pgbench_accounts", "pgbench_accounts_pkey"}

// benchmarkRealServer runs pgbench -S on 150 MB of data with a 64 MB pool. It
// returns the input for each of init's flags, and each relation's hit ratio.
func benchmarkRealServer(t *testing.T) (files map[string]string, hitRatio map[string]float64) {
	server := pgserver.StartFor(t, "shared_buffers=64MB", "autovacuum=off", "fsync=off")
	client := func(program string, args ...string) string {
		output, err := server.Run(t.Context(), program, args...)
		if err != nil {
			t.Fatal(err)
		}
		return output
	}
	query := func(sql string) string { return strings.TrimSpace(client("psql", "-XAtc", sql)) }
	selects := func(transactions string) string {
		output := client("pgbench", "-n", "-S", "-M", "prepared", "-t", transactions)
		// A backend hands in its counts as it exits, which can be after pgbench has.
		for query("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pgbench'") != "0" {
			time.Sleep(10 * time.Millisecond)
		}
		return output
	}

	client("pgbench", "-i", "-q", "-s", "10", "--unlogged-tables")
	selects("50000") // turns the pool over four times
	query("SELECT pg_stat_reset()")
	files = map[string]string{"pgbench": selects("30000"), "conf": client("psql", "-Xc", "SHOW ALL")}
	if lscpu, err := exec.CommandContext(t.Context(), "lscpu").Output(); err == nil { // macOS has none
		files["lscpu"] = string(lscpu)
	}
	hitRatio = map[string]float64{}
	for _, relation := range benchmarkedRelations {
		ratio := query("SELECT pg_stat_get_blocks_hit(oid)::float8 / pg_stat_get_blocks_fetched(oid) FROM pg_class WHERE relname = '" + relation + "'")
		var err error
		if hitRatio[relation], err = strconv.ParseFloat(ratio, 64); err != nil {
			t.Fatal(err)
		}
	}
	return files, hitRatio
}
