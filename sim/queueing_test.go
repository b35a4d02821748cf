package sim_test

import (
	"testing"

	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/sim"
)

// singleServer runs a first-come queue with Poisson arrivals. It returns the mean
// stay, the mean number present, and the arrivals in one tick.
func singleServer(meanGap sim.Time, service func() sim.Time) (stay, present, rate float64) {
	var loop sim.Loop
	var arrival, departure sim.Timer
	var arrived []sim.Time
	var served, stays, area, lastChange sim.Time
	random := sim.Seed(1).Derive("arrivals", 0).Stream()
	observe := func() {
		area += sim.Time(len(arrived)) * (loop.Now() - lastChange)
		lastChange = loop.Now()
	}
	arrival = loop.NewTimer(sim.HandlerFunc(func() {
		observe()
		if arrived = append(arrived, loop.Now()); len(arrived) == 1 {
			loop.Set(departure, loop.Now()+service())
		}
		loop.Set(arrival, loop.Now()+random.Exponential(meanGap))
	}))
	departure = loop.NewTimer(sim.HandlerFunc(func() {
		observe()
		served, stays, arrived = served+1, stays+loop.Now()-arrived[0], arrived[1:]
		if len(arrived) > 0 {
			loop.Set(departure, loop.Now()+service())
		}
	}))
	loop.Set(arrival, 0)
	loop.Run(sim.Horizon, 2_000_000)
	length := float64(loop.Now())
	return float64(stays) / float64(served), float64(area) / length, float64(served) / length
}

func TestSingleServerQueuesMatchPollaczekKhinchine(t *testing.T) {
	const service, load = 7 * sim.Microsecond, 0.7
	random := sim.Seed(1).Derive("service", 0).Stream()
	for _, queue := range []struct {
		name     string
		service  func() sim.Time
		variance float64 // of the service time, over its mean squared
	}{
		{"M/M/1", func() sim.Time { return random.Exponential(service) }, 1},
		{"M/D/1", func() sim.Time { return service }, 0},
	} {
		stay, present, rate := singleServer(service.Times(1/load), queue.service)
		want := float64(service) * (1 + load*(1+queue.variance)/(2*(1-load)))
		simtest.Near(t, queue.name+": the mean stay", stay, want, 0.02)
		simtest.Near(t, queue.name+": the number present, by Little's law,", present, rate*stay, 0.001)
	}
}
