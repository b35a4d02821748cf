package importers

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
)

// oldRun is what a release before 14 prints after 30 seconds, in which each thread spent some connecting.
type oldRun struct {
	release                     release
	script                      string
	clients, threads, processed int
	connecting                  float64
}

func (r oldRun) String() string {
	const seconds = 30.0
	script := cmp.Or(r.script, "SELECT only")
	if r.release >= 9.6 {
		script = cmp.Or(r.script, selectOnly)
	}
	text := "starting vacuum...end.\ntransaction type: " + script + "\nscaling factor: 10\n"
	add := func(e era, format string, args ...any) {
		if e.has(r.release) {
			text += fmt.Sprintf(format+"\n", args...)
		}
	}
	add(since(8.4), "query mode: simple")
	add(anyRelease, "number of clients: %d", r.clients)
	add(since(9.0), "number of threads: %d", r.threads)
	add(until(8.3), "number of transactions per client: %d\nnumber of transactions actually processed: %d/%[2]d", r.processed/r.clients, r.processed)
	add(since(8.4), "duration: 30 s\nnumber of transactions actually processed: %d", r.processed)
	add(era{9.4, 9.5}, "latency average: 1.000 ms")
	add(since(9.6), "latency average = 1.000 ms")
	gap := r.connecting
	if r.release >= 9.5 {
		gap *= float64(r.threads) / float64(r.clients)
	}
	add(anyRelease, "tps = %f (including connections establishing)", float64(r.processed)/seconds)
	add(anyRelease, "tps = %f (excluding connections establishing)", float64(r.processed)/(seconds-gap))
	return text
}

func soundRun(r release, script string) string { return oldRun{r, script, 8, 2, 80_000, 0.02}.String() }

func TestWordingTellsReleaseScriptAndThreads(t *testing.T) {
	without := func(text string, labels ...string) (kept string) {
		for line := range strings.Lines(text) {
			if !anyOf(labels...).MatchString(line) {
				kept += line
			}
		}
		return kept
	}
	modern := pgbenchRun(selectOnly, 10, 8, 1000)
	for _, c := range []struct{ log, want, remark string }{
		{soundRun(8.0, "Update only accounts"), "8.3 simple-update 1", "8.3 or earlier"},
		{soundRun(8.2, "TPC-B (sort of)"), "8.3 tpcb-like 1", "8.3 or earlier"},
		{soundRun(8.3, "Custom query"), "8.3 select-only 1", "8.1 to 8.3"},
		{soundRun(8.4, ""), "8.4 select-only 1", ""},
		{soundRun(8.4, "Update only pgbench_accounts"), "8.4 simple-update 1", ""},
		{soundRun(9.1, ""), "9.3 select-only 2", "9.0 to 9.3"},
		{soundRun(9.4, "Custom query"), "9.5 select-only 2", "9.4 to 9.5"},
		{soundRun(9.6, "<builtin: simple update>"), "13 simple-update 2", "9.6 to 13"},
		{soundRun(12, "mine.sql"), "13 select-only 2", "9.6 to 13"},
		{strings.Replace(soundRun(13, ""), "query mode", "partition method: hash\npartitions: 4\nquery mode", 1), "13 select-only 2", ""},
		{without(modern, "pgbench", "failed"), "14 select-only 0", ""},
		{without(modern, "pgbench"), "18 select-only 0", "15 or later"},
		// Lines that were cut from a quotation say nothing.
		{without(soundRun(12, ""), "threads", "query mode", "latency"), "13 select-only 0", "9.6 to 13"},
		{without(soundRun(9.5, ""), "threads", "duration", "latency"), "9.5 select-only 0", "8.4 to 9.5"},
	} {
		result, scenario := made(t, logOf(c.log))
		p := scenario.Points[0]
		if got := fmt.Sprint(p.Postgres.Release, " ", p.Workload.Preset, " ", p.Workload.ClientThreads); got != c.want || p.Measured == nil {
			t.Errorf("got %s, want %s, of:\n%s", got, c.want, c.log)
		}
		wantRemarks(t, result.Notes, c.remark)
	}
}

func TestSettingsChooseWithinTheWordingsReleases(t *testing.T) {
	for version, warning := range map[string]string{"11.5": "", "16.1": "pgbench's output is from 9.6 to 13"} {
		in := logOf(soundRun(11, ""))
		in.Configs = configOf("shared_buffers = 1GB\nserver_version = " + version).Configs
		result, scenario := made(t, in)
		if got := scenario.Points[0].Postgres.Release; got != version[:2] {
			t.Errorf("%s gave %s", version, got)
		}
		wantWarnings(t, result, warning)
	}
}

func TestReconnectingIsFoundInEachEra(t *testing.T) {
	for _, c := range []struct {
		run       oldRun
		isLeftOut bool
	}{
		{oldRun{8.2, "", 32, 1, 9600, 0.000002}, true},
		{oldRun{8.2, "", 32, 1, 9600, 0.1}, false},
		{oldRun{8.4, "", 32, 1, 9600, 28}, true},
		{oldRun{9.2, "", 32, 4, 9600, 20}, true},
		{oldRun{9.2, "", 64, 1, 9600, 0.4}, false},
		{oldRun{9.4, "", 32, 1, 9600, 28}, true},
		{oldRun{9.4, "", 64, 1, 9600, 0.2}, false},
		{oldRun{9.5, "", 32, 1, 9600, 28}, true},
		{oldRun{12, "", 32, 1, 9600, 28}, true},
		{oldRun{12, "", 1000, 2, 9000, 29}, true},
		{oldRun{12, "", 64, 1, 3000, 6}, true}, // slow transactions
		{oldRun{12, "", 32, 1, 9600, 1}, false},
		{oldRun{12, "", 500, 1, 900_000, 4}, false},
		{oldRun{12, "", 500, 500, 9_000_000, 2}, false}, // all threads wait for one postmaster
	} {
		t.Run(fmt.Sprint(c.run.release, c.run.clients, c.run.threads, c.run.connecting), func(t *testing.T) {
			result, _ := made(t, logOf(c.run.String()))
			if c.isLeftOut {
				wantWarnings(t, result, "-C", "none of the runs")
			} else {
				wantWarnings(t, result)
			}
		})
	}
}

func TestOnlyForeignLinesOfALogAreWarnedOf(t *testing.T) {
	good := pgbenchRun(selectOnly, 10, 4, 1000)
	const initialising = "$ pgbench -i\ndropping old tables...\nNOTICE:  table \"pgbench_history\" does not exist, skipping\ncreating tables...\n" +
		"100000 of 100000 tuples (100%) done (elapsed 0.1 s, remaining 0.0 s)\nvacuuming...\ncreating primary keys...\ndone in 0.2 s.\n"
	const report = "statement latencies in milliseconds and failures:\n  0.001  0  \\set aid 1\n  0.200  0  SELECT 1;\n"
	const noVacuum = "pgbench: error: ERROR:  no such table\npgbench: detail: (ignoring this error and continuing anyway)\nend."
	for log, warning := range map[string]string{
		initialising + "Mon Jan  5 10:00:01 UTC 2026\n" + good + report:     "",
		strings.Replace(good, "end.", "\n"+noVacuum, 1):                     "",
		strings.Replace(good, "processed: 10000", "processed:   10,000", 1): "",
		strings.Replace(good, "threads: 4", "threads: four", 1):             "in:8: line left out: not understood",
		good + "tps = 12\nduration: 0.3 ms\nthat was with the patch\n":      "in:14, in:15, in:16: 3 lines left out: not understood",
	} {
		result, scenario := made(t, logOf(log))
		if got := measuredRuns(scenario); got != "s10 c4 [1000]" {
			t.Errorf("got %s of:\n%s", got, log)
		}
		wantWarnings(t, result, warning)
	}
}
