package main

import (
	"encoding/csv"
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/trust"
)

// observationsFile keeps the left-out errors, so that the ranges can be fitted and checked without simulating.
const observationsFile = "internal/tools/calibration/left-out.csv"

// observation is a published figure against its prediction.
type observation struct {
	machine string
	subject subject
	miss    float64    // the logarithm of real over simulated
	least   [2]float64 // how far below and above the simulated figure its interval and its states reach, likewise
	signals trust.Signals
}

type subject string

const ofPoint, ofChange subject = "point", "change"

var observationColumns = []string{"machine", "of", "miss", "least_below", "least_above"}

func signalNames(seen []observation) []string {
	all := trust.Signals{}
	for _, o := range seen {
		maps.Copy(all, o.signals)
	}
	return slices.Sorted(maps.Keys(all))
}

func (p project) writeObservations(seen []observation) error {
	names := signalNames(seen)
	rows := [][]string{slices.Concat(observationColumns, names)}
	for _, o := range seen {
		numbers := []float64{o.miss, o.least[0], o.least[1]}
		for _, name := range names {
			numbers = append(numbers, o.signals[name])
		}
		row := []string{o.machine, string(o.subject)}
		for _, number := range numbers {
			row = append(row, strings.TrimSuffix(strconv.FormatFloat(number, 'f', 3, 64), ".000"))
		}
		rows = append(rows, row)
	}
	var text strings.Builder
	return errors.Join(csv.NewWriter(&text).WriteAll(rows), p.write(observationsFile, text.String()))
}

func (p project) readObservations() (seen []observation, err error) {
	file, err := os.Open(p.path(observationsFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 2 || len(rows[0]) < len(observationColumns) {
		return nil, errors.Join(err, errors.New(observationsFile+" is damaged; run: "+command+" doubts"))
	}
	for _, row := range rows[1:] {
		numbers := trust.Signals{}
		for i, cell := range row[2:] {
			if numbers[rows[0][2+i]], err = strconv.ParseFloat(cell, 64); err != nil {
				return nil, err
			}
		}
		o := observation{row[0], subject(row[1]), numbers["miss"], [2]float64{numbers["least_below"], numbers["least_above"]}, numbers}
		maps.DeleteFunc(o.signals, func(name string, value float64) bool { return value == 0 || slices.Contains(observationColumns, name) })
		seen = append(seen, o)
	}
	return seen, nil
}
