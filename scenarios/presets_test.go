package scenarios

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/bufsim/bufsim/sim"
)

func namesOf(kind string) []string {
	var names []string
	for _, entry := range Catalog() {
		if entry.Kind == kind {
			names = append(names, entry.Name)
		}
	}
	return names
}

func TestEveryMixOfPresetsGivesEveryKeyAValue(t *testing.T) {
	missing := map[string]string{}
	for _, machine := range namesOf("machine") {
		for _, release := range namesOf("release") {
			for _, workload := range namesOf("workload") {
				mix := []string{"machine.preset=" + machine, "postgres.release=" + release, "workload.preset=" + workload}
				defaults, err := bundled.under(parse(t, "clients = 1", Overrides{Set: mix}).plan.flags)
				if err != nil {
					t.Fatal(err)
				}
				for _, k := range bundled.keys.keys {
					if !defaults.mentions(k.name) && k.typ.Kind() != reflect.Map && !k.choosesPart() {
						missing[k.name] = fmt.Sprint(mix)
					}
				}
			}
		}
	}
	wantEqual(t, "keys with no default", missing, map[string]string{})
}

func TestBundledScenariosLoadWithoutWarnings(t *testing.T) {
	for _, name := range append(namesOf("scenario"), namesOf("curve")...) {
		s, err := Load(name, Overrides{})
		if err != nil {
			t.Error(err)
			continue
		}
		wantEqual(t, name+": warnings", s.Warnings, nil)
		wantEqual(t, "name", s.Name, name)
		wantSameAfterShow(t, s)
	}
}

func TestCatalog(t *testing.T) {
	for _, entry := range Catalog() {
		if entry.Summary == "" {
			t.Errorf("%s %s has no summary", entry.Kind, entry.Name)
		}
	}
	releases := namesOf("release")
	wantEqual(t, "the release after 9.6", releases[slices.Index(releases, "9.6")+1], "10")
}

func TestTopologyFollowsTheKeysThatAreSet(t *testing.T) {
	for set, want := range map[string]string{ // from 2 sockets, 4 nodes, 24 cores, 6 for each cache
		"sockets = 4":            "4 8 48 6",
		"sockets = 1":            "1 2 12 6",
		"cores = 48":             "2 4 48 12",
		"cores = 6":              "2 2 6 3",
		"cores = 1":              "1 1 1 1",
		"sockets = 4\ncores = 8": "4 8 8 1",
		"numa_nodes = 2":         "2 2 24 12",
		"cores_per_l3 = 12":      "2 2 24 12",
		"cores_per_l3 = 3":       "2 4 24 3",
		"threads_per_core = 1":   "2 4 24 6",
	} {
		m := setupOf(t, "[machine]\npreset = 'power8-24'\n"+set).Machine
		wantEqual(t, set, fmt.Sprint(m.Sockets, m.NUMANodes, m.Cores, m.CoresPerL3), want)
	}
}

func TestAnyCountOfCoresOrSocketsGivesASoundMachine(t *testing.T) {
	for _, machine := range namesOf("machine") {
		for key, most := range map[string]int{coresKey: 200, socketsKey: 4, threadsKey: 4} {
			s := parse(t, fmt.Sprintf("clients = 1\nmachine.preset = %q\nsweep.%s = [%s]", machine, key, repeat("%d,", most)), Overrides{})
			wantEqual(t, machine+": points", len(s.Points), most)
		}
	}
}

// A table of keys with the kinds of field that need a library of their own to test.
type (
	testDisk struct {
		Latency sim.Time `key:"latency"`
		Depth   int      `key:"depth"`
	}
	testSetup struct {
		Machine struct {
			Preset string   `key:"preset"`
			Disk   testDisk `key:"disk" preset:"disks" or:"none"`
		} `key:"machine"`
		Options map[string]float64 `key:"options" range:"0..1"`
	}
)

func resolveTestSetup(t *testing.T, text string) (testSetup, error) {
	t.Helper()
	files := fstest.MapFS{}
	for path, content := range map[string]string{
		"defaults.toml":      "machine.preset = 'old'\noptions.small = 0.1",
		"machines/old.toml":  "[machine]\ndisk = { preset = 'hdd', depth = 2 }",
		"machines/new.toml":  "based_on = 'old'\nmachine.disk = 'nvme'",
		"machines/loop.toml": "based_on = 'loop'",
		"disks/hdd.toml":     "latency = '8ms'",
		"disks/ssd.toml":     "latency = '1ms'\ndepth = 32",
		"disks/nvme.toml":    "based_on = 'ssd'\nlatency = '80us'",
	} {
		files[path] = &fstest.MapFile{Data: []byte(content)}
	}
	r := newReader(&library{keys: newKeyTable("", reflect.TypeFor[testSetup]()), files: files})
	r.library.keys.find("options").members = func() []string { return []string{"ghost", "small"} }
	user, _ := r.layer(r.library.keys, "", parseDocument("test.toml", text, &r.mistakes).children)
	defaults, err := r.library.under(user)
	if err == nil {
		err = r.mistakes.err()
	}
	var setup testSetup
	append(defaults, user...).applyTo(reflect.ValueOf(&setup).Elem())
	return setup, err
}

func TestAPartIsANameOrATable(t *testing.T) {
	for text, want := range map[string]testDisk{
		"":                       {8 * sim.Millisecond, 2},
		"machine.preset = 'new'": {80 * sim.Microsecond, 32},
		"machine.disk = 'SSD'":   {sim.Millisecond, 32},
		"machine.disk = 'none'":  {},
		"machine.disk.depth = 4": {8 * sim.Millisecond, 4},
		"machine.disk = { depth = 4, preset = 'nvme' }": {80 * sim.Microsecond, 4},
	} {
		setup, err := resolveTestSetup(t, text)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, text, setup.Machine.Disk, want)
	}
	_, err := resolveTestSetup(t, "machine.disk = 'nvem'")
	wantError(t, err, "did you mean nvme?")
}

func TestOptionsMergeByName(t *testing.T) {
	setup, err := resolveTestSetup(t, "options = { Ghost = 0.9 }")
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "options", setup.Options, map[string]float64{"small": 0.1, "ghost": 0.9})
	_, err = resolveTestSetup(t, "options.ghost = 2")
	wantError(t, err, "options.ghost must be a number from 0 to 1")
}

func TestAPresetCannotBuildOnItself(t *testing.T) {
	_, err := resolveTestSetup(t, "machine.preset = 'loop'")
	wantError(t, err, "machines/loop.toml is based on itself")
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
	moved := parse(t, mine, Overrides{Machine: "epyc-96", Clients: []int{1, 192}})
	want := setupOf(t, "", "machine.preset=epyc-96", "postgres.shared_buffers=1GB")
	wantEqual(t, "the settings", moved.Points[0].Setup, want)
	wantEqual(t, "the measurement", moved.Points[0].Measured, nil)
	wantEqual(t, "the settings that show prints", setupOf(t, moved.TOML()), want)

	_, err := Parse("mine.toml", []byte(mine), Overrides{Machine: "epic-96"})
	wantError(t, err, "epyc-96")
}
