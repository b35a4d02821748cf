package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
)

// Simulating every set of constants that an optimiser asks for would take days. So each figure's
// error is taken to be a plane near the best constants so far, and the optimiser works on the planes.

// plane is an error as a linear function of an evidence's constants.
type plane struct {
	centre []float64 // the places of all constants
	level  float64
	slopes []float64
}

// flattening draws slopes towards zero, which keeps a noisy figure from seeming to depend on everything.
const flattening = 0.5

// fitPlanes fits a plane to each figure. Samples count for less the further they lie from the centre.
func (e *evidence) fitPlanes(centre []float64, radius float64) error {
	n, rows := len(e.constants), len(e.samples)
	places, errors := mat.NewDense(rows+n, n+1, nil), mat.NewDense(rows+n, len(e.found[0]), nil)
	for row, sample := range e.samples {
		offsets := e.offsets(sample, centre)
		weight := 1 / max(1, floats.Dot(offsets, offsets)/(float64(n)*radius*radius))
		places.SetRow(row, floats.ScaleTo(make([]float64, n+1), weight, append(offsets, 1)))
		errors.SetRow(row, floats.ScaleTo(make([]float64, len(e.found[row])), weight, e.found[row]))
	}
	for i := range n {
		places.Set(rows+i, i, flattening*radius)
	}
	var solution mat.Dense
	if err := solution.Solve(places, errors); err != nil {
		return err
	}
	e.planes = nil
	for figure := range e.found[0] {
		column := mat.Col(nil, figure, &solution)
		e.planes = append(e.planes, plane{centre, column[n], column[:n]})
	}
	return nil
}

func (e *evidence) offsets(places, centre []float64) (offsets []float64) {
	for _, i := range e.constants {
		offsets = append(offsets, places[i]-centre[i])
	}
	return offsets
}

// predict returns each figure's error, by its plane.
func (e *evidence) predict(places []float64) (errors []float64) {
	offsets := e.offsets(places, e.planes[0].centre)
	for _, plane := range e.planes {
		errors = append(errors, plane.level+floats.Dot(plane.slopes, offsets))
	}
	return errors
}

// penalty grows like the square of a small error and the logarithm of a large
// one, so that a curve which lacks a mechanism cannot drag the constants far.
func penalty(logError float64) float64 {
	const usual = 0.2
	return math.Log1p(logError * logError / (usual * usual))
}

func (e *evidence) loss(errors []float64) (loss float64) {
	for _, logError := range errors {
		loss += penalty(logError)
	}
	for _, ch := range e.changes {
		loss += penalty(ch.miss(errors))
	}
	return loss
}

// middling is the loss of a constant at the end of its range. It decides those that no figure does.
const middling = 0.25

// problem is a search for the places with the least loss, within reach of a start.
type problem struct {
	evidence []*evidence
	weights  []float64 // of each evidence
	start    []float64
	guess    []float64 // where each constant goes if no figure decides it
	reach    float64
}

func newProblem(all []*evidence, start []float64, reach float64, weight func(*evidence) float64) problem {
	p := problem{evidence: all, start: start, guess: slices.Repeat([]float64{0.5}, len(start)), reach: reach}
	for _, e := range all {
		p.weights = append(p.weights, weight(e))
	}
	return p
}

func (p problem) loss(places []float64) (loss float64) {
	for n, e := range p.evidence {
		loss += p.weights[n] * e.loss(e.predict(places))
	}
	for i, place := range places {
		loss += 4 * middling * (place - p.guess[i]) * (place - p.guess[i])
	}
	return loss
}

// places squeezes an optimiser's free variables into the bounds. A constant that no evidence reaches stays at its guess.
func (p problem) places(free []float64) []float64 {
	places := slices.Clone(p.guess)
	for n, e := range p.evidence {
		for _, i := range e.constants {
			if p.weights[n] > 0 {
				low, high := max(p.start[i]-p.reach, 0), min(p.start[i]+p.reach, 1)
				places[i] = low + (high-low)*(1+math.Tanh(free[i]))/2
			}
		}
	}
	return places
}

func (p problem) solve() ([]float64, error) {
	free, err := minimize(func(free []float64) float64 { return p.loss(p.places(free)) }, make([]float64, len(p.start)))
	if err != nil {
		return nil, err
	}
	return p.places(free), nil
}

func minimize(loss func([]float64) float64, start []float64) ([]float64, error) {
	gradient := func(into, at []float64) { fd.Gradient(into, loss, at, &fd.Settings{Formula: fd.Central}) }
	result, err := optimize.Minimize(optimize.Problem{Func: loss, Grad: gradient}, start,
		&optimize.Settings{MajorIterations: 60, GradientThreshold: 1e-3}, &optimize.LBFGS{})
	if result == nil {
		return nil, err
	}
	return result.X, nil // a line search that stalls near the minimum still gives the best place so far
}
