package scenario

import (
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/scenario/plan"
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
		o     plan.Overrides
		point int
		want  settings.Origin
	}{
		"before calibrate":           {fitted, plan.Overrides{}, 1, settings.Origin{}},
		"still auto":                 {fitted, plan.Overrides{Set: []string{cpu + "auto"}}, 1, settings.Origin{}},
		"after calibrate":            {fitted, plan.Overrides{Set: []string{cpu + "30us"}}, 1, settings.Origin{CalibratedAt: 1}},
		"another variant":            {fitted, plan.Overrides{Set: []string{cpu + "30us"}}, 5, settings.Origin{CalibratedAt: 64}},
		"without the fitted clients": {fitted, plan.Overrides{Set: []string{cpu + "30us"}, Clients: []int{16}}, 0, settings.Origin{CalibratedAt: 64}},
		"a stated cost":              {"clients = 8\n" + cpu + "'30us'", plan.Overrides{}, 0, settings.Origin{CalibratedAt: 1}},
		"another machine":            {"clients = 8\n" + cpu + "'30us'", plan.Overrides{Machine: "epyc-96"}, 0, settings.Origin{}},
		"another workload":           {"clients = 8\n" + cpu + "'30us'", plan.Overrides{Set: []string{"workload.preset=tpcb-like"}}, 0, settings.Origin{}},
		"the same workload":          {"clients = 8\n" + cpu + "'30us'", plan.Overrides{Set: []string{"workload.preset=select-only"}}, 0, settings.Origin{CalibratedAt: 1}},
		"a changed machine":          {"clients = 8\nmachine.cores = 8", plan.Overrides{}, 0, settings.Origin{OwnMachine: true}},
	} {
		p := parse(t, c.text, c.o).Points[c.point]
		wantEqual(t, name, p.Cell.Origin(p.Point, p.Variant), c.want)
	}
}

func TestTheEnsembleLeavesWhatTheUserSet(t *testing.T) {
	p := parse(t, `clients = 1
machine.handoff = 0.9
workload.table = [{ name = "a", rows = 10, oid = 20000, indexes = 3 }, { name = "b", rows = 10 }, { name = "c", rows = 10 }]
workload.transaction = [{ statements = [{ select = "a" }] }]`, plan.Overrides{}).Points[0]
	var retentions, oids []int64
	for member := range 8 {
		all, err := p.Alternatives(bundled, member)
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
