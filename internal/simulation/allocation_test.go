package simulation

import "testing"

func TestStepsOfReadsAllocateNothing(t *testing.T) {
	const steps, growth = 200_000, 10 // a queue may still outgrow its longest so far
	for _, release := range []string{"8.0", "9.4", "18"} {
		p := smallPoint(t, "postgres.release="+release, "run.min_transactions=2000", "run.precision=1", "machine.cores=2", "machine.threads_per_core=1")
		_, err := new(Simulator).Observe(t.Context(), p, Observer{Counted: func(w *World) {
			if n := testing.AllocsPerRun(2, func() { w.Machine.Run(forever, steps) }); n > growth {
				t.Errorf("release %s: %d steps allocate %v times", release, steps, n)
			}
		}})
		if err != nil {
			t.Fatal(err)
		}
	}
}
