package scenarios

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
)

func TestAPointKnowsItsNearestFittedOne(t *testing.T) {
	const fitted = `clients = [1, 4, 64]
fit = ["workload.cpu_per_transaction"]
[[variant]]
name = "HEAD"
[[variant]]
name = "patch"
[[measured]]
variant = "HEAD"
throughput = [1, 2, 3]
fitted = [1, 64]
`
	const cpu = "workload.cpu_per_transaction="
	for name, c := range map[string]struct {
		text  string
		o     Overrides
		point int
		want  settings.Origin
	}{
		"before calibrate":           {fitted, Overrides{}, 1, settings.Origin{}},
		"still auto":                 {fitted, Overrides{Set: []string{cpu + "auto"}}, 1, settings.Origin{}},
		"after calibrate":            {fitted, Overrides{Set: []string{cpu + "30us"}}, 1, settings.Origin{CalibratedAt: 1}},
		"another variant":            {fitted, Overrides{Set: []string{cpu + "30us"}}, 5, settings.Origin{CalibratedAt: 64}},
		"without the fitted clients": {fitted, Overrides{Set: []string{cpu + "30us"}, Clients: []int{16}}, 0, settings.Origin{CalibratedAt: 64}},
		"a stated cost":              {"clients = 8\n" + cpu + "'30us'", Overrides{}, 0, settings.Origin{CalibratedAt: 1}},
		"another machine":            {"clients = 8\n" + cpu + "'30us'", Overrides{Machine: "epyc-96"}, 0, settings.Origin{}},
		"another workload":           {"clients = 8\n" + cpu + "'30us'", Overrides{Set: []string{"workload.preset=tpcb-like"}}, 0, settings.Origin{}},
		"the same workload":          {"clients = 8\n" + cpu + "'30us'", Overrides{Set: []string{"workload.preset=select-only"}}, 0, settings.Origin{CalibratedAt: 1}},
		"a changed machine":          {"clients = 8\nmachine.cores = 8", Overrides{}, 0, settings.Origin{OwnMachine: true}},
	} {
		wantEqual(t, name, parse(t, c.text, c.o).Points[c.point].Origin(), c.want)
	}
}

func TestTheEnsembleLeavesWhatTheUserSet(t *testing.T) {
	p := parse(t, `clients = 1
machine.handoff = 0.9
workload.table = [{ name = "a", rows = 10, oid = 20000, indexes = 3 }, { name = "b", rows = 10 }, { name = "c", rows = 10 }]
workload.transaction = [{ statements = [{ select = "a" }] }]`, Overrides{}).Points[0]
	var retentions, oids []int64
	for member := range 8 {
		all, err := p.Alternatives(member)
		if err != nil {
			t.Fatal(err)
		}
		other := *p.Setup
		for _, a := range all {
			a.Apply(&other)
		}
		wantEqual(t, "handoff", other.Machine.Handoff, 0.9)
		wantEqual(t, "the stated OID", other.Workload.Tables[0].OID, 20000)
		wantEqual(t, "problems", len(settings.Point{Setup: &other, Clients: 1}.Check(func(string) bool { return false })), 0)
		retentions, oids = append(retentions, int64(other.Machine.Retention)), append(oids, other.Workload.Tables[1].OID)
	}
	if slices.Min(retentions) == slices.Max(retentions) || len(slices.Compact(oids)) < 8 {
		t.Errorf("the members have the retentions %v and the OIDs %v", retentions, oids)
	}
	wantEqual(t, "the scenario's own OID", p.Workload.Tables[1].OID, 0)
}

func TestEveryMachineHasAnEnsemble(t *testing.T) {
	for _, machine := range bundled.names("machines") {
		all, err := parse(t, "clients = 1", Overrides{Machine: machine}).Points[0].Alternatives(0)
		if err != nil || len(all) < 2 {
			t.Errorf("%s has %d alternatives: %v", machine, len(all), err)
		}
	}
}

func TestAFileThatSetsNothingIsRefused(t *testing.T) {
	for _, text := range []string{"", "\n \t\r\n", "\xef\xbb\xbf", "\xff\xfe\n\x00", "# clients = 8\n"} {
		path := filepath.Join(t.TempDir(), "emptied.toml")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := Load(path, Overrides{})
		wantError(t, err, "the file is empty")
	}
	if _, err := Load(os.DevNull, Overrides{}); err != nil {
		t.Errorf("the null device stands for the defaults: %v", err)
	}
}

func TestAnImpossibleCornerCostsOnlyItsOwnPoints(t *testing.T) {
	s := parse(t, "clients = 2\n[sweep]\nmachine.ram = ['64GB', '512GB']\npostgres.shared_buffers = ['1GB', '128GB']", Overrides{})
	var impossible []bool
	for _, p := range s.Points {
		impossible = append(impossible, strings.Contains(p.Impossible, "leaves no page cache"))
	}
	wantEqual(t, "the impossible points", impossible, []bool{false, true, false, false})
	wantEqual(t, "warnings", len(s.Warnings), 1)

	s = parse(t, "clients = [2, 100]\n[sweep]\npostgres.shared_buffers = ['1MB', '1GB']", Overrides{})
	wantEqual(t, "few and many clients on a small pool", []bool{s.Points[0].Impossible != "", s.Points[1].Impossible != ""}, []bool{false, true})

	for text, want := range map[string]string{
		"[sweep]\npostgres.shared_buffers = ['100GB', '128GB']":                                                                      "leaves no page cache",
		"[sweep]\npostgres.num_buffer_partitions = [16, 100]":                                                                        "power of two",
		"[sweep]\nmachine.ram = ['8GB', '16GB']\n[[variant]]\nname = 'a'\n[[variant]]\nname = 'b'\npostgres.shared_buffers = '32GB'": "leaves no page cache",
	} {
		_, err := Parse("test.toml", []byte(text), Overrides{})
		wantError(t, err, want)
	}
}
