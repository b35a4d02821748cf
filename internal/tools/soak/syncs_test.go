package soak

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var trySyncs = flag.Bool("syncs", false, "leave out each Sync of policies and internal/postgres in turn, and see that the check notices")

var checksMessage = regexp.MustCompile(`(touched|changed|used) .*queued[^;]*`)

var syncCall = regexp.MustCompile(`[\w.]+\.Sync(Actions)?\(\)`)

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
				return fmt.Sprintf("func() { if breach != %q { %s } }()", places[len(places)-1], call)
			})
		}
		addBroken(sources, path, strings.Join(lines, "\n"))
		return nil
	}
	must(0, fs.WalkDir(os.DirFS(root), folder, visit))(t)
	return sources, places
}

func TestNoSyncCanBeLeftOut(t *testing.T) {
	if !*trySyncs {
		t.Skip("it takes some minutes; run it with -syncs")
	}
	for folder, check := range map[string]struct {
		build, args []string
		// Some of the server's Syncs are there to read the clock or to set a flag for observers, which no check sees.
		leastCaught float64
	}{
		"policies":          {[]string{"test", "-c", "../../../policies"}, []string{"-test.failfast"}, 1},
		"internal/postgres": {[]string{"build", "../../../cmd/bufsim"}, []string{"soak", "--count", "100"}, 0.8},
	} {
		sources, places := withoutSyncs(t, folder)
		program := buildBroken(t, sources, check.build...)
		run := func(place string) (output string, err error) {
			command := exec.Command(program, check.args...)
			command.Env = append(os.Environ(), "BREACH="+place)
			out, err := command.Output()
			return string(out), err
		}
		must(run(""))(t)
		caught := 0
		for _, place := range places {
			if out, err := run(place); err == nil {
				t.Logf("%s: not caught", place)
			} else {
				caught++
				t.Logf("%s: %s", place, cmp.Or(checksMessage.FindString(out), "caught by another check"))
			}
		}
		if float64(caught) < check.leastCaught*float64(len(places)) {
			t.Errorf("%d of the %d Syncs in %s were missed", len(places)-caught, len(places), folder)
		}
	}
}
