package scenario

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/scenario/plan"
	"github.com/bufsim/bufsim/internal/scenario/presets"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var bundled = presets.New(keys.Setup, os.DirFS("../../scenarios"))

// patchTest has every feature that shapes the points.
const patchTest = `# A patch at two scales.
title = "Lockless clock hand"
clients = [1, 32]
fit = ["workload.cpu_per_transaction"]

[machine]
preset = "power8-24"

[postgres]
release = "9.4"
shared_buffers = "8GB"   # stated

[[variant]]
name = "HEAD"

[[variant]]
name = "patch"
description = "an atomic add"
postgres.clock_hand = "atomic"

[sweep]
"workload.scale" = [1000, 5000]

[[measured]]
variant = "HEAD"
where = { "workload.scale" = 1000 }
clients = [32, 1]
runs = [[100, 200, 600], [10]]
fitted = [1]

[[measured]]
variant = "patch"
where.workload.scale = 5000
clients = 32
throughput = 250
runs = [100, 250, 700]
`

func parse(t testing.TB, text string, o plan.Overrides) *Scenario {
	t.Helper()
	s, err := Parse(bundled, "test.toml", []byte(text), o)
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return s
}

func setupOf(t testing.TB, text string, set ...string) *settings.Setup {
	t.Helper()
	return parse(t, text, plan.Overrides{Set: set}).Points[0].Setup
}

// samePoint compares what a user can see of two points.
var samePoint = cmp.Transformer("visible", visible)

func visible(p Point) []any { return []any{p.Point, p.Variant, p.Measured, p.Cell.Where()} }

func wantEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, samePoint); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func wantGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, path+" is out of date; run go test ./internal/scenario -update", got, string(want))
}

// outline lists the points, each with any real result.
func outline(s *Scenario) []string {
	var lines []string
	for _, p := range s.Points {
		line := fmt.Sprint(p.Cell.Where()["workload.scale"], " ", p.Variant, " ", p.Clients)
		if p.Measured != nil {
			line += fmt.Sprint(" ", *p.Measured)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestPointsAreOrderedAndCarryTheirMeasurements(t *testing.T) {
	s := parse(t, patchTest, plan.Overrides{})
	wantEqual(t, "points", outline(s), []string{
		"1000 HEAD 1 {10 [10] true false}", "1000 HEAD 32 {300 [100 200 600] false false}", "1000 patch 1", "1000 patch 32",
		"5000 HEAD 1", "5000 HEAD 32", "5000 patch 1", "5000 patch 32 {250 [100 250 700] false false}",
	})
	wantEqual(t, "sweep", s.Sweep, []Axis{{"workload.scale", []any{int64(1000), int64(5000)}}})
	wantEqual(t, "variants", s.Variants, []Variant{{"HEAD", ""}, {"patch", "an atomic add"}})
	if s.Points[0].Setup != s.Points[1].Setup {
		t.Error("two client counts do not share their setup")
	}
}

func TestAnEmptyFileRuns(t *testing.T) {
	s := parse(t, "", plan.Overrides{})
	wantEqual(t, "variants", s.Variants, []Variant{{Name: plan.SoleVariant}})
	wantEqual(t, "points", len(s.Points), len(s.Clients))
	wantEqual(t, "seed", s.Points[0].Run.Seed, 1)
}

func TestPrecedence(t *testing.T) {
	const (
		inTable   = "postgres.num_buffer_partitions = 2\n"
		swept     = "[sweep]\npostgres.num_buffer_partitions = [8]\n"
		inVariant = "[[variant]]\nname = 'v'\npostgres.num_buffer_partitions = 32\n"
		older     = "[[variant]]\nname = 'v'\npostgres.release = '9.3'\n"
	)
	flag := []string{"postgres.num_buffer_partitions=4"}
	for _, c := range []struct {
		rule, text string
		set        []string
		want       int
	}{
		{"the release supplies a default", older, nil, 16},
		{"a table beats a variant's release", inTable + older, nil, 2},
		{"a table beats a release from --set", inTable, []string{"postgres.release=9.3"}, 2},
		{"--set beats a table", inTable, flag, 4},
		{"the last --set holds", inTable, append([]string{"postgres.num_buffer_partitions=64"}, flag...), 4},
		{"the sweep beats a table", inTable + swept, nil, 8},
		{"--set replaces a sweep", swept, flag, 4},
		{"a variant beats a table", inTable + inVariant, nil, 32},
	} {
		wantEqual(t, c.rule, setupOf(t, c.text, c.set...).Postgres.NumBufferPartitions, c.want)
	}
}

func TestFlagsNarrowTheScenarioAndKeepItsMeasurements(t *testing.T) {
	seed := int64(7)
	s := parse(t, patchTest, plan.Overrides{
		Set: []string{"workload.scale=5000"}, Clients: []int{64, 32}, Variants: []string{"PATCH"}, Seed: &seed,
	})
	wantEqual(t, "points", outline(s), []string{"5000 patch 32 {250 [100 250 700] false false}", "5000 patch 64"})
	wantEqual(t, "seed", s.Points[0].Run.Seed, seed)
	wantEqual(t, "warnings", s.Warnings, nil)
}

func TestAListInAFlagSweeps(t *testing.T) {
	s := parse(t, "clients = 1", plan.Overrides{Set: []string{"postgres.shared_buffers=[1gb, 256]"}})
	wantEqual(t, "sweep", s.Sweep, []Axis{{"postgres.shared_buffers", []any{"1GB", "2MB"}}})
}

func TestOrdinarySpellings(t *testing.T) {
	for proper, others := range map[string][]string{
		`postgres.shared_buffers = "8GB"`: {
			`postgres.shared_buffers = "8gb"`, `postgres.shared_buffers = '8 GB'`, `postgres.shared_buffers = 1048576`,
			`postgres.shared_buffers = "1048576"`, `postgres.shared_buffers = "0.0078125TB"`, `postgres.shared_buffers = "8GiB"`,
			`"postgres.shared_buffers" = "8GB"`, "[Postgres]\nSHARED_BUFFERS = '8GB'", `postgres = { shared_buffers = "8GB" }`,
			"\ufeff[postgres] # r\xe9glages\r\nshared_buffers = '8GB'\r\n",
			"\xff\xfe" + strings.Join(strings.Split(`postgres.shared_buffers="8GB"`, ""), "\x00") + "\x00",
		},
		`postgres.release = "9.0"`:               {`postgres.release = 9.0`},
		`postgres.release = "18"`:                {`postgres.release = 18`, `postgres.release = 18.0`},
		`postgres.bgwriter_delay = "1s"`:         {`postgres.bgwriter_delay = 1000`, `postgres.bgwriter_delay = "1000 MS"`},
		`postgres.clock_hand = "spinlock"`:       {`postgres.clock_hand = "SpinLock"`},
		`postgres.huge_pages = "on"`:             {`postgres.huge_pages = true`},
		`postgres.spin_pause = ["power"]`:        {`postgres.spin_pause = "POWER"`},
		`machine.preset = "power8-24"`:           {`machine.preset = "POWER8-24"`},
		`workload.cpu_per_transaction = "0.5ms"`: {`workload.cpu_per_transaction = "500µs"`},
		`workload.scale = 1000`:                  {`workload.scale = 1e3`, `workload.scale = "1_000"`},
		`workload.scatter = true`:                {`workload.scatter = "on"`, `workload.scatter = 1`, `workload.scatter = "Y"`},
		`workload.scatter = false`:               {`workload.scatter = "OFF"`, `workload.scatter = "no"`},
		`clients = [8, 64]`:                      {`clients = [64, 8, 64]`},
		`clients = [64]`:                         {`clients = 64`},
	} {
		for _, other := range others {
			wantEqual(t, other, parse(t, other, plan.Overrides{}).Points, parse(t, proper, plan.Overrides{}).Points)
		}
	}
	setup := setupOf(t, "postgres.shared_buffers = 4800\nrun.duration = 180\nmachine.atomic = '6.3ns'")
	wantEqual(t, "pages", setup.Postgres.SharedBuffers, 4800)
	wantEqual(t, "times", []sim.Time{setup.Run.Duration, setup.Machine.Atomic}, []sim.Time{3 * sim.Minute, 63})
}

func TestOwnTablesReplaceThePresetsAndGetDefaults(t *testing.T) {
	workload := setupOf(t, `
		[[workload.table]]
		name = "orders"
		rows = 1000
		[[workload.transaction]]
		statements = { select = "orders" }`).Workload
	wantEqual(t, "tables", len(workload.Tables), 1)
	wantEqual(t, "indexes", workload.Tables[0].Indexes, 1)
	wantEqual(t, "weight", workload.Transactions[0].Weight, 1)
	wantEqual(t, "select", workload.Transactions[0].Statements[0].Select, []string{"orders"})
}

func TestResolvedShowsWhatAVariantChanges(t *testing.T) {
	resolved := parse(t, patchTest, plan.Overrides{}).Resolved()
	variants, err := json.Marshal(resolved["variant"])
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "variants", string(variants),
		`[{"description":"","name":"HEAD"},{"description":"an atomic add","name":"patch","postgres":{"clock_hand":"atomic"}}]`)
	wantEqual(t, "a release's default", resolved["postgres"].(map[string]any)["clock_hand"], "lwlock")
}

func TestLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine.toml")
	if err := os.WriteFile(path, []byte("clients = 3"), 0o644); err != nil {
		t.Fatal(err)
	}
	s, err := Load(bundled, path, plan.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "name and clients", fmt.Sprint(s.Name, s.Clients), "mine[3]")

	_, err = Load(bundled, strings.TrimSuffix(path, ".toml"), plan.Overrides{})
	wantError(t, err, "did you mean "+path)
	_, err = Load(bundled, "nothing-of-the-kind", plan.Overrides{})
	wantError(t, err, "no such file or bundled scenario")
	_, err = Load(bundled, filepath.Dir(path), plan.Overrides{})
	wantError(t, err, filepath.Dir(path))
}

func TestAFileThatSetsNothingIsRefused(t *testing.T) {
	for _, text := range []string{"", "\n \t\r\n", "\xef\xbb\xbf", "\xff\xfe\n\x00", "# clients = 8\n"} {
		path := filepath.Join(t.TempDir(), "emptied.toml")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := Load(bundled, path, plan.Overrides{})
		wantError(t, err, "the file is empty")
	}
	if _, err := Load(bundled, os.DevNull, plan.Overrides{}); err != nil {
		t.Errorf("the null device stands for the defaults: %v", err)
	}
}

func TestMovingToAnotherMachineLeavesNothingOfTheOld(t *testing.T) {
	const mine = `clients = [1]
[machine]
cores = 2
[postgres]
max_connections = 20
shared_buffers = "1GB"
[[measured]]
clients = [1]
throughput = [1000]`
	moved := parse(t, mine, plan.Overrides{Machine: "epyc-96", Clients: []int{1, 192}})
	want := setupOf(t, "", "machine.preset=epyc-96", "postgres.shared_buffers=1GB")
	wantEqual(t, "the settings", moved.Points[0].Setup, want)
	wantEqual(t, "the measurement", moved.Points[0].Measured, nil)
	wantEqual(t, "the settings that show prints", setupOf(t, moved.TOML()), want)

	_, err := Parse(bundled, "mine.toml", []byte(mine), plan.Overrides{Machine: "epic-96"})
	wantError(t, err, "epyc-96")
}
