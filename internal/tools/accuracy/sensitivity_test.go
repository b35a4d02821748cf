package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
)

func TestEveryPointOfTheStudyLoads(t *testing.T) {
	must(newPlan(must(parseStudy(studyText))(t)))(t)
}

func TestMovingAGroup(t *testing.T) {
	p := bundled.Point(t, 1, "machine.atomic=10ns", "machine.pause=0ns", "machine.speed=1.5", "machine.smt_throughput=[1,1.5]")
	g := group{Keys: []string{"machine.atomic", "machine.pause", smtKey}, Inverse: []string{"machine.speed"}}
	want := []string{"machine.atomic=12ns", smtKey + "=[1.0000,1.6000]", "machine.speed=1.25"}
	if got := must(g.moved(p, 1.2))(t); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := (group{Held: []string{cpuKey}}).moved(p, 1.2); err == nil {
		t.Error("a key left at auto counts as held")
	}
}

func TestSeedsAndMovesThatFlipAConclusionAreShown(t *testing.T) {
	p := scratch(t, func(p settings.Point) float64 {
		if p.Clients == 1 {
			return 100
		}
		return 110*p.Machine.Speed - 4*float64(p.Run.Seed-1)
	})
	if err := p.write("s.toml", []byte("[machine]\nspeed = 1.0\n[[variant]]\nname = 'a'")); err != nil {
		t.Fatal(err)
	}
	work := must(newPlan(must(parseStudy(fmt.Sprintf(`
		move = 0.2
		seeds = [1, 2, 3, 4, 5]
		group.speed.keys = ["machine.speed"]
		group.atomics.keys = ["machine.atomic"]
		[[conclusion]]
		name = "scales"
		claim = "gain"
		scenario = %q
		from = { variant = "a", clients = 1 }
		to = { variant = "a", clients = 2 }
		groups = ["speed", "atomics"]`, p.path("s.toml"))))(t)))(t)
	if err := p.simulate(t.Context(), work.trials); err != nil {
		t.Fatal(err)
	}
	sections := work.sections()
	got := fmt.Sprintf("%q", slices.Concat(sections[0].Table.Rows, sections[1].Table.Rows))
	want := `[["scales" "gain" "+10.0%" "-6.0% to +10.0%" "holds on 3 of 5" "speed"] ["speed" "flips: -12.0%" "+32.0%"] ["atomics" "+10.0%" "+10.0%"]]`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
