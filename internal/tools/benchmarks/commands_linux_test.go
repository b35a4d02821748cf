package benchmarks

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/results"
)

const (
	checkout     = "../../.."
	firstRelease = "68f0363"
)

// execute runs a program in a folder, and returns its CPU time.
func execute(b *testing.B, folder, program string, args ...string) time.Duration {
	command := exec.CommandContext(b.Context(), program, args...)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		b.Error(program, args, err, string(output))
		return 0
	}
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}

// build builds bufsim as users do, from the source in a folder.
func build(b *testing.B, source string) (program string) {
	program = filepath.Join(b.TempDir(), "bufsim")
	if execute(b, source, "go", "build", "-buildvcs=false", "-o", program, "./cmd/bufsim"); b.Failed() {
		b.FailNow()
	}
	return program
}

// intervals returns the median and the mean of a run's intervals, in percent.
func intervals(b *testing.B, out string) (median, mean float64) {
	r, err := results.Read(filepath.Join(out, "results.json"))
	if err != nil {
		b.Fatal(err)
	}
	var halves []float64
	for _, p := range r.Points {
		halves = append(halves, 100*p.HalfInterval()/p.Throughput)
	}
	slices.Sort(halves)
	return (halves[len(halves)/2] + halves[(len(halves)-1)/2]) / 2, exact.Mean(halves)
}

// BenchmarkAgainstTheFirstRelease runs both programs on the same points. It needs the git history.
func BenchmarkAgainstTheFirstRelease(b *testing.B) {
	source := b.TempDir()
	execute(b, checkout, "git", "archive", "--output", filepath.Join(source, "source.tar"), firstRelease)
	execute(b, source, "tar", "-xf", "source.tar")
	first, present := build(b, source), build(b, checkout)
	for _, c := range [][2]string{{"designs-x86", "1,2,4,8,16,32,64"}, {"lockless-clock-2014", "128,256"}} {
		b.Run(c[0], func(b *testing.B) {
			run := func(program string) (out string, cpu time.Duration) {
				out = b.TempDir()
				return out, execute(b, out, program, "run", c[0], "--clients", c[1], "--jobs", "1", "--out", out)
			}
			// A shared host's speed drifts, so the present program runs both before and after.
			var outs [2]string
			var cpu [2]time.Duration
			_, before := run(present)
			outs[0], cpu[0] = run(first)
			outs[1], cpu[1] = run(present)
			cpu[1] = (before + cpu[1]) / 2
			for i, name := range []string{"first", "present"} {
				median, mean := intervals(b, outs[i])
				b.ReportMetric(cpu[i].Seconds(), name+"-cpu-s")
				b.ReportMetric(median, name+"-median-%")
				b.ReportMetric(mean, name+"-mean-%")
			}
			b.ReportMetric(cpu[0].Seconds()/cpu[1].Seconds(), "ratio")
		})
	}
}

// BenchmarkCommands times the program as users run it, and then with one more client count into the same folder.
func BenchmarkCommands(b *testing.B) {
	program := build(b, checkout)
	run := func(b *testing.B, out string, args ...string) (seconds, cpu float64) {
		start := time.Now()
		cpu = execute(b, out, program, append(args, "--jobs", "2", "--out", out)...).Seconds()
		return time.Since(start).Seconds(), cpu
	}
	b.Run("designs-x86", func(b *testing.B) {
		out := b.TempDir()
		seconds, whole := run(b, out, "run", "designs-x86")
		_, again := run(b, out, "run", "designs-x86")
		_, added := run(b, out, "run", "designs-x86", "--clients", "1,2,4,8,12,16,32,64")
		b.ReportMetric(seconds, "s")
		b.ReportMetric(100*again/whole, "%-cpu-again")
		b.ReportMetric(100*added/whole, "%-cpu-added")
	})
	for _, args := range [][]string{{"run", "designs-power8"}, {"run", "lockless-clock-2014"}, {"reproduce"}} {
		b.Run(args[len(args)-1], func(b *testing.B) {
			seconds, _ := run(b, b.TempDir(), args...)
			b.ReportMetric(seconds, "s")
		})
	}
}
