// Package lockcurves runs contention microbenchmarks on the model of caches and
// locks, beside what real machines measured. The machines' contention constants
// are fitted to some of these points.
//
// Transfer times are published ping-pong figures, but POWER5's are estimates. The other constants come from a random search over the
// fitted points, and the mechanisms were chosen with those in view. The predicted points lie on the same curves, so they test a curve's
// shape and not a new machine. Threads are taken to be spread over the sockets, and a lock to lie on another line than its counter.
//
// These points are missed by over 40%:
//
//   - Read locks and reference counts on skylake-224 are up to 212% off. They were measured in a guest, whose threads may lie on few
//     sockets.
//   - A spinlock without a pause and with few waiters is up to 65% off, as its holder takes it again too easily.
//   - A ticket lock with one thread more than the cores is far too slow. PostgreSQL has no such lock.
package lockcurves

import (
	_ "embed" // for measured.csv
	"encoding/csv"
	"fmt"
	"math"
	"strings"

	"github.com/bufsim/bufsim/sim"
)

//go:embed measured.csv
var measuredCSV string

// Trial is one run of a microbenchmark.
type Trial struct {
	Benchmark string
	Threads   int
	Hold      sim.Time // between acquire and release, where a benchmark has both
}

// Point is a trial on a real machine.
type Point struct {
	Machine string // the preset that describes it
	Trial
	Nanoseconds float64 // of one operation, for the whole machine
	Fitted      bool
}

// Tolerance is the relative error beyond which a simulated point is a miss.
const Tolerance = 0.4

// Error returns a simulated time's error, as a share of the measured one.
func (p Point) Error(simulated float64) float64 { return simulated/p.Nanoseconds - 1 }

// Misses reports whether a simulated time is outside the tolerance, as NaN is.
func (p Point) Misses(simulated float64) bool { return !(math.Abs(p.Error(simulated)) <= Tolerance) }

// Measured returns the published points.
func Measured() ([]Point, error) {
	reader := csv.NewReader(strings.NewReader(measuredCSV))
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("measured.csv: %w", err)
	}
	points := make([]Point, len(rows)-1)
	for i, row := range rows[1:] {
		p := &points[i]
		if _, err := fmt.Sscan(strings.Join(row, " "), &p.Machine, &p.Benchmark, &p.Threads, &p.Hold, &p.Nanoseconds, &p.Fitted); err != nil {
			return nil, fmt.Errorf("measured.csv: %v: %w", row, err)
		}
		p.Hold *= sim.Nanosecond
	}
	return points, nil
}
