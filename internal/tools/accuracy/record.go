package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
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
	range90 *[2]float64
	details map[quantity]string
}

func indexOf(points []recordedPoint, label string) int {
	return slices.IndexFunc(points, func(p recordedPoint) bool { return p.label == label })
}

var recordColumns = []string{"scenario", "point", "converged", "throughput", "ci95_low", "ci95_high", "range90", "states", "repeats", "batches", "details"}

// cells writes the figures in full, so that equal cells mean equal bits.
func (p recordedPoint) cells() []string {
	cells := []string{p.label}
	for _, field := range p.fields() {
		text, _ := json.Marshal(field) // a run's figures are finite
		cells = append(cells, string(text))
	}
	return cells
}

// fields returns where the columns after the label are kept.
func (p *recordedPoint) fields() []any {
	return []any{&p.Converged, &p.Throughput, &p.CI95[0], &p.CI95[1], &p.range90, &p.States, &p.Repeats, &p.Batches, &p.details}
}

func parseRecordedPoint(cells []string) (point recordedPoint, err error) {
	point = recordedPoint{label: cells[0], Figures: new(results.Figures)}
	for i, field := range point.fields() {
		err = errors.Join(err, json.Unmarshal([]byte(cells[1+i]), field))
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
		points = append(points, recordedPoint{label, figures, r.Points[i].Range90, detailsShown(r.Name, label, figures)})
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
		r.Points[i].Figures, r.Points[i].Range90 = point.Figures, point.range90
	}
	r.FillChanges()
	return r, nil
}
