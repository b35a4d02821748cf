package benchmarks

import (
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bufsim/bufsim/internal/tools/pgserver"
)

// cpuTime returns the CPU time of this process, or of its children that have ended.
func cpuTime(who int) time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(who, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// realRate returns the transactions that PostgreSQL and pgbench execute in a second of their CPU time.
func realRate(b *testing.B, script string) float64 {
	server, err := pgserver.Start(b.Context(), "shared_buffers=512MB", "fsync=off", "autovacuum=off")
	if errors.Is(err, pgserver.ErrNotInstalled) {
		b.Skip(err)
	} else if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = server.Stop() }()
	run := func(client string, args ...string) string {
		output, err := server.Run(b.Context(), client, args...)
		if err != nil {
			b.Fatal(err, output)
		}
		return output
	}
	run("pgbench", "-i", "-s", "20")
	postmaster := strings.Fields(run("psql", "-Atc", "select pg_read_file('postmaster.pid')"))[0]
	// The postmaster collects the CPU time of each backend as it ends.
	spent := func() time.Duration {
		time.Sleep(300 * time.Millisecond)
		stat, err := os.ReadFile("/proc/" + postmaster + "/stat")
		if err != nil {
			b.Fatal(err)
		}
		fields := strings.Fields(string(stat))
		user, _ := strconv.Atoi(fields[15])
		system, _ := strconv.Atoi(fields[16])
		return time.Duration(user+system)*10*time.Millisecond + cpuTime(syscall.RUSAGE_CHILDREN)
	}
	pgbench := func(seconds string) string {
		return run("pgbench", "-n", "-b", script, "-M", "prepared", "-c", "8", "-j", "2", "-T", seconds)
	}
	pgbench("2")
	before := spent()
	count := regexp.MustCompile(`actually processed: (\d+)`).FindStringSubmatch(pgbench("6"))
	transactions, _ := strconv.ParseFloat(count[1], 64)
	return transactions / (spent() - before).Seconds()
}
