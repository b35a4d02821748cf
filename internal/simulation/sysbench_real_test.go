package simulation

import (
	"flag"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/tools/pgserver"
)

var runSysbench = flag.Bool("sysbench", false, "run sysbench on a throw-away server, and compare its counts with the simulated ones")

// TestSysbenchOnARealServer is how realSysbench was measured, and logs its rows. It uses the
// PostgreSQL whose initdb is first in PATH, and repeats the runs of that release.
func TestSysbenchOnARealServer(t *testing.T) {
	if !*runSysbench {
		t.Skip("it takes some minutes; ask for it with -sysbench")
	}
	for _, run := range realSysbench {
		t.Run(run.name(), func(t *testing.T) {
			fresh := countSysbench(t, run)
			t.Logf("measured %s", fresh.asGo())
			fresh.compare(t)
		})
	}
}

// countSysbench returns a run with its counts taken anew.
func countSysbench(t *testing.T, run sysbenchRun) sysbenchRun {
	program, err := exec.LookPath("sysbench")
	if err != nil {
		t.Skip(err)
	}
	server := pgserver.StartFor(t, append([]string{fmt.Sprint("shared_buffers=", sysbenchPool), "autovacuum=off"}, sysbenchServer...)...)
	client := func(name string, args ...string) string {
		output, err := server.Run(t.Context(), name, args...)
		if err != nil {
			t.Fatal(err)
		}
		return output
	}
	query := func(sql string, into ...any) {
		if _, err := fmt.Sscan(client("psql", "-XAtq", "-F", " ", "-c", sql), into...); err != nil {
			t.Fatal(sql, err)
		}
	}
	sysbench := func(command string, seed, events int) {
		client(program, "oltp_"+strings.ReplaceAll(run.test, "-", "_"), "--db-driver=pgsql", "--pgsql-host="+server.Host(),
			"--pgsql-user=postgres", "--pgsql-db=postgres", fmt.Sprint("--table-size=", sysbenchScale*10_000), "--rand-type="+run.keys,
			fmt.Sprint("--rand-seed=", seed), "--time=0", fmt.Sprint("--events=", events), command)
		// A backend reports its counts as it ends, which is after its client has.
		for backends := 2; backends > 1; {
			query("SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'", &backends)
		}
	}

	var release int
	if query("SHOW server_version_num", &release); release/10_000 != run.release {
		t.Skipf("the server is of release %d", release/10_000)
	}
	sysbench("prepare", 1, 1)
	query("VACUUM ANALYZE sbtest1") // as autovacuum would soon after the load
	sysbench("run", 2, run.events)
	query("SELECT pg_stat_reset()")
	sysbench("run", 3, run.events)

	for i, name := range sysbenchRelations {
		var accesses, hits float64
		// pg_statio's views are made of these.
		query(fmt.Sprintf("SELECT pg_stat_get_blocks_fetched('%[1]s'::regclass), pg_stat_get_blocks_hit('%[1]s'::regclass)", name), &accesses, &hits)
		run.accesses[i], run.hitRatios[i] = 0, 0
		if accesses > 1 { // the planner reads the metapage of an unused index once
			run.accesses[i], run.hitRatios[i] = accesses/float64(run.events), hits/accesses
		}
	}
	return run
}

func (r sysbenchRun) asGo() string {
	three := func(format string, x [3]float64) string {
		return fmt.Sprintf("[3]float64{"+format+", "+format+", "+format+"}", x[0], x[1], x[2])
	}
	return fmt.Sprintf("{%d, %q, %q, %d, %s, %s},", r.release, r.test, r.keys, r.events, three("%.3f", r.accesses), three("%.4f", r.hitRatios))
}
