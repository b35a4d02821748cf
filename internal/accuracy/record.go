package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

const recordFile = figuresFolder + "points.csv"

// record holds the committed figures by scenario: all that the scorecard and the excerpts need of each point.
type record map[string][]recordedPoint

type recordedPoint struct {
	label string
	*results.Figures
	details map[quantity]string
}

func indexOf(points []recordedPoint, label string) int {
	return slices.IndexFunc(points, func(p recordedPoint) bool { return p.label == label })
}

var recordColumns = []string{"scenario", "point", "converged", "throughput", "ci95_low", "ci95_high", "repeats", "details"}

// cells writes the figures in full, so that equal cells mean equal bits.
func (p recordedPoint) cells() []string {
	var numbers []string
	for _, v := range slices.Concat([]float64{p.Throughput}, p.CI95[:], p.Repeats) {
		numbers = append(numbers, strconv.FormatFloat(v, 'f', -1, 64))
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(p.details)) {
		pairs = append(pairs, string(name)+"="+p.details[name])
	}
	return []string{
		p.label, strconv.FormatBool(p.Converged), numbers[0], numbers[1], numbers[2], strings.Join(numbers[3:], " "), strings.Join(pairs, " "),
	}
}

func parseRecordedPoint(cells []string) (recordedPoint, error) {
	converged, err := strconv.ParseBool(cells[1])
	var numbers []float64
	for _, text := range slices.Concat(cells[2:5], strings.Fields(cells[5])) {
		v, numberErr := strconv.ParseFloat(text, 64)
		numbers, err = append(numbers, v), errors.Join(err, numberErr)
	}
	figures := &results.Figures{Converged: converged, Throughput: numbers[0], CI95: [2]float64(numbers[1:3]), Repeats: numbers[3:]}
	point := recordedPoint{cells[0], figures, map[quantity]string{}}
	for _, pair := range strings.Fields(cells[6]) {
		name, text, _ := strings.Cut(pair, "=")
		point.details[quantity(name)] = text
	}
	return point, err
}

// readRecord returns an empty record if there is no file yet.
func (p project) readRecord() (record, error) {
	rec := record{}
	data, err := os.ReadFile(p.path(recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		return rec, nil
	} else if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", recordFile, err)
	}
	if len(rows) == 0 || !slices.Equal(rows[0], recordColumns) {
		return nil, fmt.Errorf("%s: its columns must be %s", recordFile, strings.Join(recordColumns, ","))
	}
	for i, row := range rows[1:] {
		point, err := parseRecordedPoint(row[1:])
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", recordFile, i+2, err)
		}
		rec[row[0]] = append(rec[row[0]], point)
	}
	return rec, nil
}

func (p project) writeRecord(rec record) error {
	rows := [][]string{recordColumns}
	for _, name := range slices.Sorted(maps.Keys(rec)) {
		for _, point := range rec[name] {
			rows = append(rows, append([]string{name}, point.cells()...))
		}
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		return err
	}
	return p.write(recordFile, text.Bytes())
}

func recordedPoints(r *results.Results) (points []recordedPoint) {
	for i := range r.Points {
		label, figures := r.Label(&r.Points[i]), r.Points[i].Figures
		points = append(points, recordedPoint{label, figures, detailsShown(r.Name, label, figures)})
	}
	return points
}

// outline returns the results of s with every figure left at zero.
func outline(ctx context.Context, s *scenarios.Scenario) (*results.Results, error) {
	nothing := func(context.Context, settings.Point) (results.Figures, error) { return results.Figures{}, nil }
	return experiment.Runner{Model: experiment.Model{Measure: nothing}}.RunAll(ctx, s)
}

// recall returns the results of s with the recorded figures in place of simulated ones.
func (rec record) recall(ctx context.Context, s *scenarios.Scenario) (*results.Results, error) {
	r, err := outline(ctx, s)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(recordedPoints(r), rec[s.Name], func(a, b recordedPoint) bool { return a.label == b.label }) {
		return nil, fmt.Errorf("%s does not hold the points that %s has now; run: %s figures %[2]s", recordFile, s.Name, command)
	}
	for i, point := range rec[s.Name] {
		r.Points[i].Figures = point.Figures
	}
	r.FillChanges()
	return r, nil
}
