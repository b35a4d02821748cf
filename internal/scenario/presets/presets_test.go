package presets

import (
	"maps"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/sim"
)

// A table of keys with the kinds of field that need a library of their own to test.
type (
	testDisk struct {
		Latency sim.Time `key:"latency"`
		Depth   int      `key:"depth"`
		Queues  int      `key:"queues" default:"1"`
	}
	testSetup struct {
		Machine struct {
			Preset string   `key:"preset"`
			Disk   testDisk `key:"disk" preset:"disks" or:"none"`
			Spare  testDisk `key:"spare" preset:"disks" default:"ssd"`
			Wake   sim.Time `key:"wake" default:"5us"`
			Nodes  []int    `key:"nodes" default:""`
		} `key:"machine"`
		Postgres struct {
			Options map[string]float64 `key:"policy_options" range:"0..1"`
		} `key:"postgres"`
	}
)

func resolveTestSetup(t *testing.T, text string) (testSetup, error) {
	t.Helper()
	files := fstest.MapFS{}
	for path, content := range map[string]string{
		"defaults.toml":      "machine.preset = 'old'\npostgres.policy_options.small_share = 0.1",
		"machines/old.toml":  "[machine]\ndisk = { preset = 'hdd', depth = 2 }",
		"machines/new.toml":  "based_on = 'old'\nmachine.disk = 'nvme'\nmachine.wake = '2us'",
		"machines/loop.toml": "based_on = 'loop'",
		"disks/hdd.toml":     "latency = '8ms'\nqueues = 0",
		"disks/ssd.toml":     "latency = '1ms'\ndepth = 32",
		"disks/nvme.toml":    "based_on = 'ssd'\nlatency = '80us'",
	} {
		files[path] = &fstest.MapFile{Data: []byte(content)}
	}
	library := New(keys.TableOf[testSetup](), files)
	r := library.Reader()
	user, _ := r.Layer("", document.Parse("test.toml", text, &r.Mistakes).Children)
	defaults, err := library.Under(user)
	if err == nil {
		err = r.Mistakes.Err()
	}
	var setup testSetup
	append(defaults, user...).ApplyTo(reflect.ValueOf(&setup).Elem())
	return setup, err
}

func TestAPartIsANameOrATable(t *testing.T) {
	for text, want := range map[string]testDisk{
		"":                       {8 * sim.Millisecond, 2, 0},
		"machine.preset = 'new'": {80 * sim.Microsecond, 32, 1},
		"machine.disk = 'SSD'":   {sim.Millisecond, 32, 1},
		"machine.disk = 'none'":  {},
		"machine.disk.depth = 4": {8 * sim.Millisecond, 4, 0},
		"machine.disk = { depth = 4, preset = 'nvme' }": {80 * sim.Microsecond, 4, 1},
	} {
		setup, err := resolveTestSetup(t, text)
		if err != nil {
			t.Fatal(err)
		}
		if setup.Machine.Disk != want {
			t.Errorf("%q gave %+v, want %+v", text, setup.Machine.Disk, want)
		}
	}
	_, err := resolveTestSetup(t, "machine.disk = 'nvem'")
	wantError(t, err, "did you mean nvme?")
}

func TestADefaultTagLiesUnderEveryFile(t *testing.T) {
	for text, want := range map[string]sim.Time{
		"":                       5 * sim.Microsecond,
		"machine.preset = 'new'": 2 * sim.Microsecond,
		"machine.wake = '1us'":   sim.Microsecond,
	} {
		if setup, err := resolveTestSetup(t, text); err != nil || setup.Machine.Wake != want {
			t.Errorf("%q gave %v, want %v: %v", text, setup.Machine.Wake, want, err)
		}
	}
}

func TestADefaultTagCanNameAPart(t *testing.T) {
	setup, err := resolveTestSetup(t, "")
	if want := (testDisk{sim.Millisecond, 32, 1}); err != nil || setup.Machine.Spare != want {
		t.Errorf("got %+v, want %+v: %v", setup.Machine.Spare, want, err)
	}
}

func TestAKeyWithAnEmptyDefaultTagIsStillShown(t *testing.T) {
	shown := keys.TableOf[testSetup]().Plain(reflect.ValueOf(testSetup{}))
	if machine := shown["machine"].(map[string]any); machine["nodes"] == nil {
		t.Errorf("nodes is missing from %v", machine)
	}
}

func TestAFaultyDefaultTagIsReported(t *testing.T) {
	type faulty struct {
		Slots int `key:"slots" range:"1..8" default:"16"`
	}
	_, err := New(keys.TableOf[faulty](), fstest.MapFS{"defaults.toml": {}}).Defaults()
	wantError(t, err, "default tag: slots must be a whole number from 1 to 8, not 16")
}

func TestOptionsMergeByName(t *testing.T) {
	setup, err := resolveTestSetup(t, "postgres.policy_options = { Ghost_Share = 0.9 }")
	if err != nil {
		t.Fatal(err)
	}
	if want := map[string]float64{"small_share": 0.1, "ghost_share": 0.9}; !maps.Equal(setup.Postgres.Options, want) {
		t.Errorf("the options are %v, want %v", setup.Postgres.Options, want)
	}
	_, err = resolveTestSetup(t, "postgres.policy_options.ghost_share = 2")
	wantError(t, err, "postgres.policy_options.ghost_share must be a number from 0 to 1")
}

func TestAPresetCannotBuildOnItself(t *testing.T) {
	_, err := resolveTestSetup(t, "machine.preset = 'loop'")
	wantError(t, err, "machines/loop.toml is based on itself")
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}
