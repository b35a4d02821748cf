package scenarios

import (
	"strings"
	"testing"
)

func TestTheFrontPassesEverythingOn(t *testing.T) {
	const text = `title = "A title"
description = "A description"
source = "A mail"
clients = [1]
fit = ["workload.cpu_per_transaction"]
postgres.work_mem = "4MB"
variant = [{ name = "HEAD", description = "as it is" }]
sweep.workload.scale = [10, 20]
measured = [{ where.workload.scale = 20, throughput = 5, fitted = 1 }]
`
	s, err := parse(t, text, Overrides{Clients: []int{1, 2}}).With(map[string]string{"workload.cpu_per_transaction": "30us"})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "fields", []any{s.Name, s.Title, s.Description, s.Source, s.Clients, s.Fit, s.Variants, s.Sweep, len(s.Warnings)}, []any{
		"test", "A title", "A description", "A mail", []int{1, 2}, []string{"workload.cpu_per_transaction"},
		[]Variant{{"HEAD", "as it is"}}, []Axis{{"workload.scale", []any{int64(10), int64(20)}}}, 1,
	})
	p := s.Points[2]
	wantEqual(t, "a point", []any{p.Variant, p.Clients, p.Where(), p.Measured, p.Origin().CalibratedAt}, []any{
		"HEAD", 1, map[string]any{"workload.scale": int64(20)}, &Measured{Throughput: 5, Fitted: true}, 1,
	})
	wantEqual(t, "the text has the new value", strings.Contains(s.Text(), `"30us"`), true)
	wantEqual(t, "the measurement after show", parse(t, s.TOML(), Overrides{}).Points[2].Measured, p.Measured)

	s.Title = "Another title"
	wantEqual(t, "a changed field", s.Resolved()["title"], "Another title")
}
