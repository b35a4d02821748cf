package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestMessages(t *testing.T) {
	paths, err := filepath.Glob("testdata/mistakes/*.toml")
	if err != nil || len(paths) == 0 {
		t.Fatal("no files of mistakes", err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err = Parse(filepath.Base(path), text, Overrides{}); err == nil {
			t.Fatalf("%s was accepted", path)
		}
		wantGolden(t, strings.TrimSuffix(path, ".toml")+".golden", err.Error()+"\n")
	}
}

func TestMistakesInFlags(t *testing.T) {
	negative := int64(-1)
	_, err := Parse("test.toml", []byte(patchTest), Overrides{
		Set: []string{
			"shared_buffers=8GB", "postgres.clock_hand=lwlock", "workload.scale", "workload.scale=1,000",
			"postgres=9.4", "title=mine", "run.seed=[1,2]",
		},
		Clients:  []int{0},
		Variants: []string{"pacth"},
		Seed:     &negative,
	})
	wantGolden(t, "testdata/mistakes/flags.golden", fmt.Sprintln(err))
}

func TestWarnings(t *testing.T) {
	s := parse(t, "clients = 1\n[postgres]\nMaintenance_Work_Mem = '1GB'\n[[measured]]\nclients = 2\nthroughput = 9", Overrides{})
	wantEqual(t, "warnings", s.Warnings, []string{
		"test.toml:3: postgres.maintenance_work_mem is a PostgreSQL setting that the model ignores",
		"test.toml:4: the figure for 2 clients is not used, since clients does not list 2",
	})
}

// repeat joins count pieces, each formatted with its number from 1.
func repeat(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

func nested(open, inner, shut string, depth int) string {
	return "a = " + strings.Repeat(open, depth) + inner + strings.Repeat(shut, depth)
}

func grid(scales int) string {
	return "clients = 1\n[sweep]\nworkload.scale = [" + repeat("%d,", scales) + "]"
}

func TestLimitsAreRefusedCheaply(t *testing.T) {
	deepTable := "[" + strings.Repeat("table.", 30) + "a]\n"
	for name, c := range map[string]struct{ text, want string }{
		"size":             {strings.Repeat("#", maxFileSize+1), "limit of 1 MB"},
		"33 lists":         {nested("[", "1", "]", 32), "limit of 32"},
		"inline tables":    {nested("{a=", "1", "}", 5000), "limit of 32"},
		"unclosed lists":   {nested("[", "", "", 1_000_000), "limit of 32"},
		"dotted key":       {strings.Repeat("a.", 500_000) + "a = 1", "limit of 32"},
		"long table name":  {"[" + strings.Repeat("a", 500_000) + "]\n" + repeat("k%d=1\n", 40_000), "limit of 200"},
		"many deep keys":   {deepTable + repeat("k%d=1\n", 100_000), "more keys and values than the limit"},
		"many values":      {"clients = [" + strings.Repeat("1,", 500_000) + "]", "more keys and values than the limit"},
		"many lists":       {"a = [" + strings.Repeat("[],", 340_000) + "]", "more keys and values than the limit"},
		"many tables":      {"a = [" + strings.Repeat("{},", 340_000) + "]", "more keys and values than the limit"},
		"many unknown":     {repeat("k%d=1\n", 50_000), "and at least 49800 more"},
		"many pasted":      {repeat("k%d = 8GB\n", 60_000), "this line is not TOML"},
		"clients":          {"clients = 10001", "to 10000"},
		"hardware threads": {"machine.cores = 1026", "limit of 2048"},
		"points":           {grid(maxPoints + 1), "limit of 100000"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		start := time.Now()
		_, err := Parse("test.toml", []byte(c.text), Overrides{})
		took := time.Since(start)
		runtime.ReadMemStats(&after)

		wantError(t, err, c.want)
		// All that was ever allocated bounds the peak, and unlike time it is the same on a busy host.
		allocated := (after.TotalAlloc - before.TotalAlloc) >> 20
		t.Logf("%s: %v, %d MB", name, took, allocated)
		if allocated > 200 {
			t.Errorf("%s: allocated %d MB", name, allocated)
		}
	}
}

func TestJustUnderALimitWorks(t *testing.T) {
	roomy := Overrides{Set: []string{"machine.ram=4TB", "postgres.shared_buffers=1GB"}}
	wantEqual(t, "points", len(parse(t, grid(maxPoints), roomy).Points), maxPoints)
	wantEqual(t, "clients", parse(t, "clients = 10000 #"+strings.Repeat(" ", maxFileSize-17), roomy).Clients, []int{10000})
	wantEqual(t, "threads", setupOf(t, "machine.cores = 1024").Machine.Threads(), maxThreads)

	_, err := Parse("test.toml", []byte(nested("[", "1", "]", 31)), Overrides{})
	wantError(t, err, "unknown key a")
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(patchTest), "workload.scale=[1,2]")
	f.Add([]byte("machine = { cores = 4 }\nworkload.keys = 'gaussian(5)'"), "machine.ram=1GB")
	paths, _ := filepath.Glob("testdata/mistakes/*.toml")
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		f.Add(text, "")
	}
	f.Fuzz(func(t *testing.T, text []byte, set string) {
		var o Overrides
		if set != "" {
			o.Set = []string{set}
		}
		s, err := Parse("test.toml", text, o)
		if err == nil {
			wantSameAfterShow(t, s)
		} else if !strings.HasPrefix(err.Error(), "test.toml") && !strings.HasPrefix(err.Error(), "--set") {
			t.Errorf("the message does not say where the mistake is: %v", err)
		}
	})
}
