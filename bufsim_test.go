package bufsim

import (
	"os"
	"strings"
	"testing"
)

func TestAFailedPointIsAnErrorBesideTheOtherResults(t *testing.T) {
	s, err := Load(os.DevNull, "clients=1", "workload.scale=1", "run.min_transactions=300", "postgres.shared_buffers=[32MB,128GB]")
	if err != nil || len(s.Warnings) != 1 {
		t.Fatal(s, err)
	}
	r, err := Run(t.Context(), s)
	if err == nil || !strings.Contains(err.Error(), "128GB") {
		t.Errorf("the error is %v", err)
	}
	if done, failed := r.Points[0], r.Points[1]; done.Throughput <= done.Range90[0] || done.Range90[0] <= 0 || failed.Error == "" || failed.Throughput != 0 {
		t.Errorf("the points are %+v and %+v", done, failed)
	}
}

func TestRunNeedsALoadedScenario(t *testing.T) {
	if _, err := Run(t.Context(), new(Scenario)); err == nil {
		t.Error("an empty scenario ran")
	}
}
