package main

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/settings"
)

func TestSimulationsKeepWithinMemory(t *testing.T) {
	for _, task := range []string{"score", "scenarios"} {
		var running atomic.Int32
		p := scratch(t, func(p settings.Point) float64 {
			if running.Add(1) > 1 {
				t.Errorf("%s ran two points at once, with memory for one", task)
			}
			defer running.Add(-1)
			time.Sleep(5 * time.Millisecond)
			return boundByCPU(p)
		})
		for _, name := range []string{"made-up-1", "made-up-2"} {
			if err := p.write("scenarios/curves/"+name+".toml", strings.NewReplacer("[1, 2]", "[1, 2, 3]", "2000]", "2000, 3000]").Replace(fittedCurve)); err != nil {
				t.Fatal(err)
			}
		}
		args := []string{task, "--only", "made-up"}
		p.model.Memory = func(settings.Point) settings.Bytes { return experiment.UsableMemory() }
		if err := p.run(t.Context(), args); err != nil {
			t.Errorf("%s: %v", task, err)
		}
		p.model.Memory = func(settings.Point) settings.Bytes { return experiment.HostMemory() + 1 }
		if err := p.run(t.Context(), args); err == nil || !strings.Contains(err.Error(), "of memory") {
			t.Errorf("%s with too little memory: %v", task, err)
		}
	}
}
