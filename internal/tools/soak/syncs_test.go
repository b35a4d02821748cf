package soak

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/bufsim/bufsim/internal/experiment"
)

var trySyncs = flag.Bool("syncs", false, "leave out each Sync of policies and internal/postgres in turn, and see that the check notices")

var checksMessage = regexp.MustCompile(`(touched|changed|used) .*queued[^;]*`)

var syncCall = regexp.MustCompile(`[\w.]+\.Sync(Actions)?\(\)`)

// noteWait prints, once, each Sync that has had something to wait for.
const noteWait = `
var noted = map[string]bool{}
func noteWait(place string, waited bool) { if breach == "none" && waited && !noted[place] { noted[place] = true; println(place) } }`

// withoutSyncs returns the files below a folder with each Sync made to depend on $BREACH, and the Syncs' places.
func withoutSyncs(t *testing.T, folder string) (sources map[string]string, places []string) {
	sources = map[string]string{}
	root := must(filepath.Abs("../../.."))(t)
	visit := func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return err
		}
		path := filepath.Join(root, file)
		lines := strings.Split(string(must(os.ReadFile(path))(t)), "\n")
		for i, line := range lines {
			nth := 0
			lines[i] = syncCall.ReplaceAllStringFunc(line, func(call string) string {
				nth++
				places = append(places, fmt.Sprint(file, ":", i+1, strings.Repeat("+", nth-1)))
				const wrapped = `func() { if m := %[2]s.Machine; breach != %[1]q { steps := m.Steps(); %[3]s; noteWait(%[1]q, m.Steps() > steps) } }()`
				task, _, _ := strings.Cut(call, ".Sync")
				return fmt.Sprintf(wrapped, places[len(places)-1], task, call)
			})
		}
		addBroken(sources, path, strings.Join(lines, "\n"))
		sources[filepath.Join(filepath.Dir(path), "breach.go")] += noteWait
		return nil
	}
	must(0, fs.WalkDir(os.DirFS(root), folder, visit))(t)
	return sources, places
}

// runWithout runs a program that withoutSyncs has made, and returns what it prints and whether it fails.
func runWithout(place, program string, args ...string) (output string, failed bool) {
	command := exec.Command(program, args...)
	command.Env = append(os.Environ(), "BREACH="+place)
	out, err := command.CombinedOutput()
	return string(out), err != nil
}

func logCatch(t *testing.T, place, output string) {
	t.Logf("%s: %s", place, cmp.Or(checksMessage.FindString(output), "caught by another check"))
}

func TestNoSyncOfAPolicyCanBeLeftOut(t *testing.T) {
	if !*trySyncs {
		t.Skip("it takes a minute; run it with -syncs")
	}
	sources, places := withoutSyncs(t, "policies")
	program := buildBroken(t, sources, "test", "-c", "../../../policies")
	if out, failed := runWithout("", program); failed {
		t.Fatal(out)
	}
	for _, place := range places {
		if out, failed := runWithout(place, program, "-test.failfast"); failed {
			logCatch(t, place, out)
		} else {
			t.Errorf("%s: not caught", place)
		}
	}
}

// Few random scenarios reach some of the Syncs, so each is tried on those in which it waits.
func TestNoSyncOfTheServerCanBeLeftOut(t *testing.T) {
	if !*trySyncs {
		t.Skip("it takes some minutes; run it with -syncs")
	}
	// Some of the Syncs are there to read the clock or to set a flag for observers, which no check sees.
	const scenarios, tries, leastCaught = 600, 20, 0.8
	sources, places := withoutSyncs(t, "internal/postgres")
	program := buildBroken(t, sources, "build", "../../../cmd/bufsim")
	soak := func(place string, seed int) (string, bool) {
		return runWithout(place, program, "soak", "--seed", fmt.Sprint(seed), "--count", "1")
	}
	inParallel := func(n int, f func(i int)) {
		must(0, experiment.InParallel(t.Context(), runtime.GOMAXPROCS(0), n, func(_ context.Context, i int) error { f(i); return nil }))(t)
	}
	waits := make([][]string, scenarios)
	inParallel(scenarios, func(seed int) {
		out, failed := soak("none", seed)
		if waits[seed] = strings.Split(out, "\n"); failed {
			t.Error(out)
		}
	})
	var caught, missed atomic.Int64
	inParallel(len(places), func(i int) {
		tried := 0
		for seed := 0; seed < scenarios && tried < tries; seed++ {
			if !slices.Contains(waits[seed], places[i]) {
				continue
			}
			tried++
			if out, failed := soak(places[i], seed); failed {
				caught.Add(1)
				logCatch(t, places[i], out)
				return
			}
		}
		if tried == 0 {
			t.Logf("%s: it waits in no scenario, so leaving it out changes none", places[i])
			return
		}
		missed.Add(1)
		t.Logf("%s: not caught by %d scenarios", places[i], tried)
	})
	waiting := caught.Load() + missed.Load()
	t.Logf("%d of the %d Syncs wait in some scenario, and %d of those were caught", waiting, len(places), caught.Load())
	if float64(caught.Load()) < leastCaught*float64(waiting) || float64(waiting) < leastCaught*float64(len(places)) {
		t.Errorf("each must be at least %.0f%%", 100*leastCaught)
	}
}
