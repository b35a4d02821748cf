package scenario

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/plan"
)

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
	overflowing := "" // eight keys of 256 values
	for key := range strings.FieldsSeq(`workload.scale workload.idle_connections workload.xids_consumed machine.near_window
		postgres.spins_per_delay postgres.fast_path_slots postgres.drop_probe_limit postgres.max_connections`) {
		overflowing += key + " = [" + repeat("%d,", 256) + "]\n"
	}
	for name, c := range map[string]struct{ text, want string }{
		"size":                    {strings.Repeat("#", document.MaxFileSize+1), "limit of 1 MB"},
		"33 lists":                {nested("[", "1", "]", 32), "limit of 32"},
		"inline tables":           {nested("{a=", "1", "}", 5000), "limit of 32"},
		"unclosed lists":          {nested("[", "", "", 1_000_000), "limit of 32"},
		"dotted key":              {strings.Repeat("a.", 500_000) + "a = 1", "limit of 32"},
		"long table name":         {"[" + strings.Repeat("a", 500_000) + "]\n" + repeat("k%d=1\n", 40_000), "limit of 200"},
		"many deep keys":          {deepTable + repeat("k%d=1\n", 100_000), "more keys and values than the limit"},
		"many values":             {"clients = [" + strings.Repeat("1,", 500_000) + "]", "more keys and values than the limit"},
		"many lists":              {"a = [" + strings.Repeat("[],", 340_000) + "]", "more keys and values than the limit"},
		"many tables":             {"a = [" + strings.Repeat("{},", 340_000) + "]", "more keys and values than the limit"},
		"many unknown":            {repeat("k%d=1\n", 50_000), "and at least 49800 more"},
		"many pasted":             {repeat("k%d = 8GB\n", 60_000), "this line is not TOML"},
		"clients":                 {"clients = 10001", "to 10000"},
		"hardware threads":        {"machine.cores = 1026", "limit of 2048"},
		"points":                  {grid(maxPoints + 1), "limit of 100000"},
		"2^64 points":             {"clients = 1\n[sweep]\n" + overflowing, "1.84467440737096e+19 points"},
		"a mistake at each point": {"clients = 1\n[sweep]\npostgres.shared_buffers = [" + repeat("1%08d,", maxPoints) + "]", "leaves no page cache"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		start := time.Now()
		_, err := Parse(bundled, "test.toml", []byte(c.text), plan.Overrides{})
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
	roomy := plan.Overrides{Set: []string{"machine.ram=4TB", "postgres.shared_buffers=1GB"}}
	wantEqual(t, "points", len(parse(t, grid(maxPoints), roomy).Points), maxPoints)
	wantEqual(t, "clients", parse(t, "clients = 10000 #"+strings.Repeat(" ", document.MaxFileSize-17), roomy).Clients, []int{10000})
	wantEqual(t, "threads", setupOf(t, "machine.cores = 1024").Machine.Threads(), 2048)

	_, err := Parse(bundled, "test.toml", []byte(nested("[", "1", "]", 31)), plan.Overrides{})
	wantError(t, err, "unknown key a")
}

func TestAFurtherSettingCostsOnlyItsSetup(t *testing.T) {
	for _, workload := range bundled.Names("workloads") {
		allocations := func(values int) float64 {
			text := "clients = 1\nworkload.preset = " + document.Quote(workload) + "\nrun.start = 'cold'\n[sweep]\npostgres.spins_per_delay = [" + repeat("%d,", values) + "]\n" +
				"machine.near_window = [" + repeat("%d,", 100) + "]"
			return testing.AllocsPerRun(1, func() { parse(t, text, plan.Overrides{}) })
		}
		if each := (allocations(11) - allocations(1)) / 1000; each > 1.5 {
			t.Errorf("%s: %.1f allocations for each setting", workload, each)
		}
	}
}
