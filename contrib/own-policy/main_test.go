package main

import (
	"os"
	"testing"

	"github.com/bufsim/bufsim"
)

func TestMoreDrawsKeepMoreOfTheIndex(t *testing.T) {
	bufsim.RegisterPolicy(design)
	s, err := bufsim.Load(os.DevNull, "clients=4", "workload.scale=2", "postgres.shared_buffers=8MB", "run.min_transactions=3000",
		"postgres.policy=random", "postgres.policy_options.draws=[1,8]")
	if err != nil {
		t.Fatal(err)
	}
	r, err := bufsim.Run(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	const index = "pgbench_accounts_pkey"
	if one, eight := r.Points[0].Relations[index].HitRatio, r.Points[1].Relations[index].HitRatio; eight < one+0.02 {
		t.Errorf("one draw finds %.3f of the index's pages, and eight find %.3f", one, eight)
	}
}
