package sim_test

import (
	"slices"
	"testing"

	"github.com/bufsim/bufsim/sim"
)

func TestProbeLooksBetweenTimersAndIsNoStep(t *testing.T) {
	var loop sim.Loop
	var timer sim.Timer
	timer = loop.NewTimer(sim.HandlerFunc(func() { loop.Set(timer, loop.Now()+10) }))
	loop.Set(timer, 10)
	var looks [][2]int64
	loop.Probe(func() sim.Time {
		looks = append(looks, [2]int64{int64(loop.Now()), loop.Steps()})
		return 7
	})

	if loop.Run(100, 2) || loop.Now() != 20 {
		t.Errorf("two steps ended at %d, want 20", loop.Now())
	}
	loop.Run(29, 100)
	loop.Probe(nil)
	loop.Run(100, 100)
	if want := [][2]int64{{0, 0}, {7, 0}, {14, 1}, {21, 2}, {28, 2}}; !slices.Equal(looks, want) {
		t.Errorf("the probe saw the times and steps %v, want %v", looks, want)
	}
}
