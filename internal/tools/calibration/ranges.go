package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/bufsim/bufsim/internal/trust"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	functionsFile = "internal/trust/range90.json"
	rangesFile    = "docs/reference/figures/ranges.md"
	// tail is the share of the errors that each side of a range leaves out. It is less than
	// 5%, because a function that was fitted to a few machines holds less on the next.
	tail = 0.04
)

// ranges fits range90 to the stored left-out errors.
func (p project) ranges(context.Context) error {
	seen, err := p.readObservations()
	if err != nil {
		return err
	}
	functions := fitFunctions(seen)
	data, err := json.MarshalIndent(functions, "", "  ")
	if err != nil {
		return err
	}
	text, err := rangesPage(seen, functions)
	return errors.Join(err, p.write(functionsFile, string(data)+"\n"), p.write(rangesFile, text))
}

func fitFunctions(seen []observation) trust.Functions {
	points := where(seen, func(o observation) bool { return o.subject == ofPoint })
	point := trust.Function{Below: fitWeights(mirrored(points)), Above: fitWeights(points)}
	// Either variant could be the baseline, so a change's two sides are alike.
	changes := where(seen, func(o observation) bool { return o.subject == ofChange })
	change := fitWeights(append(mirrored(changes), changes...))
	return trust.Functions{Point: point, Change: trust.Function{Below: change, Above: change}}
}

func mirrored(seen []observation) []observation {
	seen = slices.Clone(seen)
	for i, o := range seen {
		seen[i].miss, seen[i].least = -o.miss, [2]float64{o.least[1], o.least[0]}
	}
	return seen
}

func where(seen []observation, keep func(observation) bool) []observation {
	return slices.DeleteFunc(slices.Clone(seen), func(o observation) bool { return !keep(o) })
}

// fitWeights finds the upper side of the ranges by quantile regression (Koenker and Bassett, 1978). Its loss
// charges for a range's reach and for how far it falls short, and only the true quantile makes that least.
func fitWeights(seen []observation) trust.Weights {
	const start, rounding = 0.15, 0.005 // of the loss's corner, which the optimiser needs to be smooth
	names := signalNames(seen)
	signals := make([][]float64, len(seen))
	for i, o := range seen {
		for _, name := range names {
			signals[i] = append(signals[i], o.signals[name])
		}
	}
	each := make([]float64, len(names))
	loss := func(weights []float64) (sum float64) {
		for i, o := range seen {
			reach := max(floats.Norm(floats.MulTo(each, weights, signals[i]), 2), o.least[1])
			sum += reach + (o.miss-reach+math.Hypot(o.miss-reach, rounding))/2/tail
		}
		return sum
	}
	weights := trust.Weights{}
	best, _ := minimize(loss, slices.Repeat([]float64{start}, len(names))) // it is nil only if the loss is not a number
	for i, weight := range best {
		weights[names[i]] = math.Round(100*math.Abs(weight)) / 100
	}
	return weights
}

// reach is that of the range which a run would print.
func (o observation) reach(f trust.Function) (below, above float64) {
	return max(f.Below.Reach(o.signals), o.least[0]), max(f.Above.Reach(o.signals), o.least[1])
}

func (o observation) functionIn(f trust.Functions) trust.Function {
	if o.subject == ofChange {
		return f.Change
	}
	return f.Point
}

// A point is calm if locks and cache lines take less than this share of its backends' own time.
const calmBelow = 0.2

func (o observation) isCalm() bool { return o.signals["contention"] < calmBelow }

func (o observation) isCalibratedPoint() bool {
	return o.subject == ofPoint && o.signals["uncalibrated"] == 0
}

var groups = []struct {
	name string
	has  func(observation) bool
}{
	{"Points", observation.isCalibratedPoint},
	{"Calm points", func(o observation) bool { return o.isCalibratedPoint() && o.isCalm() }},
	{"Contended points", func(o observation) bool { return o.isCalibratedPoint() && !o.isCalm() }},
	{"Points without calibrate", func(o observation) bool { return o.subject == ofPoint && !o.isCalibratedPoint() }},
	{"Changes", func(o observation) bool { return o.subject == ofChange }},
}

// coverage returns the share of some figures that their ranges hold, and the ranges' median high over low.
func coverage(seen []observation, functions func(machine string) trust.Functions) (held, width float64) {
	var widths []float64
	for _, o := range seen {
		below, above := o.reach(o.functionIn(functions(o.machine)))
		if widths = append(widths, math.Exp(below+above)); -below <= o.miss && o.miss <= above {
			held++
		}
	}
	slices.Sort(widths)
	return held / float64(len(seen)), stat.Quantile(0.5, stat.Empirical, widths, nil)
}

func rangesPage(seen []observation, fitted trust.Functions) (string, error) {
	without := map[string]trust.Functions{}
	var machines []string
	for _, o := range seen {
		if _, done := without[o.machine]; !done {
			machines = append(machines, o.machine)
			without[o.machine] = fitFunctions(where(seen, func(other observation) bool { return other.machine != o.machine }))
		}
	}
	var rows [][]string
	add := func(name string, some []observation) {
		if len(some) == 0 {
			return
		}
		held, width := coverage(some, func(string) trust.Functions { return fitted })
		heldWithout, widthWithout := coverage(some, func(machine string) trust.Functions { return without[machine] })
		rows = append(rows, []string{
			name, strconv.Itoa(len(some)), fmt.Sprintf("%.0f%%", 100*held), fmt.Sprintf("%.2f", width), fmt.Sprintf("%.0f%%", 100*heldWithout), fmt.Sprintf("%.2f", widthWithout),
		})
	}
	for _, group := range groups {
		add(group.name, where(seen, group.has))
	}
	for _, machine := range machines {
		add("Points of "+machine, where(seen, func(o observation) bool { return o.machine == machine && o.isCalibratedPoint() }))
	}
	return page("How often range90 holds",
		"Each published figure is predicted with constants that were fitted to the other machines only. Width is the median of high over\n"+
			"low. The last two columns are stricter: the range's own function was also fitted without the figure's machine. A point is calm if\n"+
			fmt.Sprintf("locks and cache lines take less than %.0f%% of its backends' own time. `%s ranges` writes this page.", 100*calmBelow, command),
		rows, "Figures", "Count", "Held", "Width", "Held, strictly", "Width, strictly")
}
