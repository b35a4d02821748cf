package importers

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

const selectOnly = "<builtin: select only>"

func logOf(runs ...string) Inputs {
	return Inputs{Logs: []Log{{File: saved(strings.Join(runs, ""))}}}
}

// pgbenchRun is 13 lines of what release 15 prints.
func pgbenchRun(script string, scale, clients, tps int) string {
	return fmt.Sprintf(`pgbench (15.4 (Debian 15.4-1))
starting vacuum...end.
progress: 5.0 s, 77.0 tps, lat 0.175 ms stddev 0.489, 0 failed
transaction type: %s
scaling factor: %d
query mode: prepared
number of clients: %d
number of threads: %[3]d
duration: 10 s
number of transactions actually processed: %d0
number of failed transactions: 0 (0.000%%)
initial connection time = 15.867 ms
tps = %[4]d.000000 (without initial connection time)
`, script, scale, clients, tps)
}

const runOf95 = `starting vacuum...end.
transaction type: SELECT only
scaling factor: 10
query mode: simple
number of clients: 4
number of threads: 2
number of transactions per client: 1000
number of transactions actually processed: 4000/4000
latency average: 0.000 ms
tps = 990.250000 (including connections establishing)
tps = 1000.500000 (excluding connections establishing)
`

func measuredRuns(scenario *scenarios.Scenario) string {
	var points []string
	for _, p := range scenario.Points {
		if p.Measured != nil {
			points = append(points, fmt.Sprintf("s%d c%d %v", p.Workload.Scale, p.Clients, p.Measured.Runs))
		}
	}
	return strings.Join(points, ", ")
}

func TestLoopLogBecomesMeasurements(t *testing.T) {
	log := "== 8 clients ==\n" + pgbenchRun(selectOnly, 10, 8, 800) + "real 0m10s\n" +
		pgbenchRun(selectOnly, 10, 1, 100) + pgbenchRun(selectOnly, 10, 8, 820) + pgbenchRun(selectOnly, 50, 8, 500)
	logs := map[string]string{
		"decimal commas": strings.ReplaceAll(log, ".000000", ",000000"),
		"time stamps":    strings.ReplaceAll(log, "\n", "\n2026-01-05 10:00:01 [db-1] "),
	}
	for way, save := range waysToSave {
		logs[way] = save(log)
	}
	for way, log := range logs {
		result, scenario := made(t, logOf(log))
		if got, want := measuredRuns(scenario), "s10 c1 [100], s10 c8 [800 820], s50 c8 [500]"; got != want {
			t.Errorf("%s: got %s, want %s", way, got, want)
		}
		wantNoWarnings(t, result, way)
		first := scenario.Points[0]
		if first.Postgres.Release != "15" || first.Workload.Protocol != settings.Prepared || first.Workload.ClientThreads != 0 ||
			!first.Measured.Fitted || scenario.Points[1].Measured.Fitted || !slices.Equal(scenario.Fit, []string{"workload.cpu_per_transaction"}) {
			t.Errorf("%s:\n%s", way, result.TOML)
		}
	}
}

func TestOldOutputGivesTheFigureWithoutConnecting(t *testing.T) {
	withoutVacuum := strings.TrimPrefix(runOf95, "starting vacuum...end.\n")
	_, scenario := made(t, logOf(runOf95, withoutVacuum))
	p := scenario.Points[0]
	if got := measuredRuns(scenario); got != "s10 c4 [1000.5 1000.5]" || p.Postgres.Release != "9.5" || p.Workload.ClientThreads != 2 {
		t.Errorf("got %s on %s with %d threads", got, p.Postgres.Release, p.Workload.ClientThreads)
	}
}

func TestUnlikeRunsAreNamedAndNeverAveragedIn(t *testing.T) {
	good := pgbenchRun(selectOnly, 10, 4, 1000)
	changed := func(oldNew ...string) string {
		return strings.NewReplacer(oldNew...).Replace(pgbenchRun(selectOnly, 10, 4, 900))
	}
	const clientError = "pgbench: error: client 3 script 0 aborted in command 1 query 0: FATAL:  terminating\n"
	const runError = "pgbench: error: Run was aborted; the above results are incomplete.\n"
	for name, c := range map[string]struct{ run, want string }{
		"aborted, on a terminal":  {changed("transaction type", clientError+"transaction type") + runError, aborted},
		"aborted, in a file":      {changed("transaction type", clientError+runError+"transaction type"), aborted},
		"aborted, errors unsaved": {changed("processed: 9000", "processed: 2700"), aborted},
		"short of its count":      {changed("processed: 9000", "processed: 9000/40000"), aborted},
		"no connection":           {"pgbench: error: connection to server failed\n", aborted},
		"interrupted":             {good[:strings.Index(good, "transaction type")], cutShort},
		"truncated":               {good[:strings.Index(good, "tps = ")], cutShort},
		"ambiguous figure":        {changed("900.000000", "1,900"), cutShort},
		"failures":                {changed("transactions: 0", "transactions: 7"), "failed"},
		"-R":                      {changed("initial connection time =", "rate limit schedule lag: avg"), throttled},
		"-C":                      {changed("without initial connection time", "including reconnection times"), reconnected},
		"-C before 14":            {strings.Replace(runOf95, "990.25", "500.25", 1), "-C"},
		"-j":                      {changed("threads: 4", "threads: 1"), "-j"},
		"script":                  {changed("select only", "simple update"), `"simple-update", not "select-only"`},
		"protocol":                {changed("prepared", "extended"), `"extended", not "prepared"`},
		"partitions":              {changed("query mode", "partitions: 8\nquery mode"), "partitions"},
		"server":                  {changed("15.4-1))", "15.4-1), server 14.2)"), `"14", not "15"`},
		"mix": {changed(selectOnly, "multiple scripts") + `SQL script 1: <builtin: select only>
 - weight: 9 (targets 90.0% of total)
 - number of transactions actually processed: 8100 (tps = 810.000000)
SQL script 2: mine.sql
 - weight: 1 (targets 10.0% of total)
 - 900 transactions (10.0% of total, tps = 90.000000)
 - number of failed transactions: 0 (0.000%)
`, "select-only@9 + mine.sql@1"},
	} {
		t.Run(name, func(t *testing.T) {
			result, scenario := made(t, logOf(good, c.run, good))
			if got := measuredRuns(scenario); got != "s10 c4 [1000 1000]" || len(result.Warnings) != 1 {
				t.Errorf("got %s; warnings %q", got, result.Warnings)
			}
			wantRemarks(t, result.Warnings, "run left out", c.want)
		})
	}
}

func TestWithoutUsableRunsThereIsNothingToFit(t *testing.T) {
	result, scenario := made(t, logOf("client 0 aborted in state 1\n", strings.TrimPrefix(runOf95, "starting vacuum...end.\n")))
	wantRemarks(t, result.Warnings, "in:2: run left out: aborted", "none of the runs")
	if measuredRuns(scenario) != "" || len(scenario.Fit) > 0 || scenario.Points[0].Workload.Scale != 10 {
		t.Error(result.TOML)
	}
	wantRefusal(t, logOf("creating tables...\ndone.\n"), "found no pgbench results")
}

func TestVariantsKeepTheirOwnRuns(t *testing.T) {
	newer := strings.Replace(pgbenchRun(selectOnly, 10, 4, 1300), "15.4 ", "19devel ", 1)
	result, scenario := made(t, Inputs{Logs: []Log{
		{"HEAD", saved(pgbenchRun(selectOnly, 10, 4, 1000))},
		{"", saved(pgbenchRun(selectOnly, 10, 4, 1200))},
		{"next", saved(newer)},
		{"head", saved(pgbenchRun(selectOnly, 10, 4, 1010))},
	}})
	if got := measuredRuns(scenario); got != "s10 c4 [1000 1010], s10 c4 [1200], s10 c4 [1300]" || scenario.Points[2].Postgres.Release != "19" {
		t.Error(result.TOML)
	}
	wantRemarks(t, result.Warnings, `do not say what variant "unnamed" changes`)
}

func TestMemoryIsInProportionToTheScales(t *testing.T) {
	var runs []string
	for scale := range 2000 {
		runs = append(runs, pgbenchRun(selectOnly, scale+1, 1, 5))
	}
	in := logOf(runs...)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Init(in)
	runtime.ReadMemStats(&after)
	if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; err != nil || allocated > 200 {
		t.Errorf("allocated %d MB, %v", allocated, err)
	}
}

func TestCustomScriptIsWarnedOf(t *testing.T) {
	result, _ := made(t, logOf(pgbenchRun("select-only", 1, 4, 1000)))
	wantRemarks(t, result.Warnings, "stands in for it")
}

func FuzzPgbench(f *testing.F) {
	f.Add(runOf95, "patch")
	f.Add(pgbenchRun(selectOnly, 10, 4, 1000)+pgbenchRun("x.sql", 20, 8, 1000)+"SQL script 1: a\n - weight: 2\n", "")
	f.Fuzz(func(t *testing.T, text, variant string) {
		checkFuzzed(t, Inputs{Logs: []Log{{variant, saved(text)}, {"HEAD", saved(runOf95)}}})
	})
}
