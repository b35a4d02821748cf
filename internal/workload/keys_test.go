package workload

import (
	"flag"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// The shares follow from pgbench's manual.
func TestKeysFollowTheirDistributions(t *testing.T) {
	const rows, draws = 10, 200_000
	normal := func(z float64) float64 { return (1 + math.Erf(z/math.Sqrt2)) / 2 }
	for d, weight := range map[settings.Distribution]func(row float64) float64{
		{Shape: settings.Uniform}:                   func(float64) float64 { return 1 },
		{Shape: settings.Zipfian, Parameter: 1.001}: func(row float64) float64 { return math.Pow(row+1, -1.001) },
		{Shape: settings.Zipfian, Parameter: 2.5}:   func(row float64) float64 { return math.Pow(row+1, -2.5) },
		{Shape: settings.Exponential, Parameter: 5}: func(row float64) float64 { return math.Exp(-5 * row / rows) },
		{Shape: settings.Gaussian, Parameter: 2.5}: func(row float64) float64 {
			return normal(5*(row+1)/rows-2.5) - normal(5*row/rows-2.5)
		},
	} {
		k, random := newKeys(d, rows, false), sim.Seed(1).Stream()
		var counts [rows]float64
		for range draws {
			counts[k.draw(&random)]++
		}
		sum := 0.0
		for row := range rows {
			sum += weight(float64(row))
		}
		for row, count := range counts {
			if got, want := count/draws, weight(float64(row))/sum; !(math.Abs(got-want) < 0.004) {
				t.Errorf("%v: row %d has %.4f of the draws, want %.4f", d, row, got, want)
			}
		}
	}
}

// binned is counts of keys. A bin starts at the end of the one before, and the last ends with the table.
type binned struct {
	ends   []int64
	counts []float64
}

func drawInto(d settings.Distribution, ends []int64) binned {
	const draws = 200_000
	b := binned{ends, make([]float64, len(ends))}
	k, random := newKeys(d, ends[len(ends)-1], false), sim.Seed(1).Stream()
	for range draws {
		bin, _ := slices.BinarySearch(ends, k.draw(&random)+1)
		b.counts[bin]++
	}
	return b
}

// follows checks that each bin has its share of some weights, within four standard deviations.
func (b binned) follows(t *testing.T, what any, weights []float64) {
	t.Helper()
	var draws, total float64
	for i := range b.counts {
		draws, total = draws+b.counts[i], total+weights[i]
	}
	for i, count := range b.counts {
		share := weights[i] / total
		if want := share * draws; !(math.Abs(count-want) <= 4*math.Sqrt(want*(1-share))) {
			t.Errorf("%v: %v keys in the bin that ends at %d, want %.0f", what, count, b.ends[i], want)
		}
	}
}

// The special keys' bins part at the edges of the hot rows, 4975 and 5051.
var (
	specialEnds = []int64{3000, 4000, 4500, 4950, 4974, 4975, 5000, 5025, 5050, 5051, 5500, 6000, 7000, 10_000}
	skewedEnds  = []int64{1, 2, 10, 100, 1000, 2000, 5000, 9000, 10_000}
)

func TestSysbenchKeysFollowTheory(t *testing.T) {
	const rows = 10_000
	zipfian := func(s float64) func(float64) float64 {
		return func(end float64) (sum float64) {
			for key := 1.0; key <= end; key++ {
				sum += math.Pow(key, -s)
			}
			return sum
		}
	}
	// A share 1-h of the keys lies in the first h of the rows, and so on within those.
	pareto := func(h float64) func(float64) float64 {
		return func(end float64) float64 { return math.Pow(end/rows, math.Log(1-h)/math.Log(h)) }
	}
	special := func(end float64) float64 {
		const span = rows - 1.0
		hot := (end - 0.495*span) / (span/100 + 1)
		return irwinHall12(12*end/span)/4 + min(max(hot-0.25, 0), 0.75)
	}
	for d, weightBelow := range map[settings.Distribution]func(end float64) float64{
		{Shape: settings.Zipfian, Parameter: 0.001}:  zipfian(0.001),
		{Shape: settings.Zipfian, Parameter: 0.8}:    zipfian(0.8),
		{Shape: settings.Zipfian, Parameter: 1}:      zipfian(1),
		{Shape: settings.Zipfian, Parameter: 1.0005}: zipfian(1.0005),
		{Shape: settings.Pareto, Parameter: 0.2}:     pareto(0.2),
		{Shape: settings.Pareto, Parameter: 0.4}:     pareto(0.4),
		{Shape: settings.Special}:                    special,
	} {
		ends := skewedEnds
		if d.Shape == settings.Special {
			ends = specialEnds
		}
		weights, before := make([]float64, len(ends)), 0.0
		for i, end := range ends {
			below := weightBelow(float64(end))
			weights[i], before = below-before, below
		}
		drawInto(d, ends).follows(t, d, weights)
	}
}

// irwinHall12 is the chance that the sum of twelve uniform numbers is below x.
func irwinHall12(x float64) (chance float64) {
	for k := 0.0; k <= min(x, 12); k++ {
		chance += math.Pow(-1, k) * math.Pow(x-k, 12) / math.Gamma(k+1) / math.Gamma(13-k)
	}
	return chance
}

var runSysbench = flag.Bool("sysbench", false, "have sysbench draw its histograms again")

// The counts are from testdata/histogram.lua on sysbench 1.0.20, which has no zipfian keys.
func TestKeysMatchRealSysbench(t *testing.T) {
	for d, real := range map[settings.Distribution]binned{
		{Shape: settings.Special}: {specialEnds, []float64{
			7646, 109424, 160899, 199488, 11377, 10274, 1003244, 1001079, 1001384, 19973, 198613, 160082, 108964, 7553,
		}},
		{Shape: settings.Pareto, Parameter: 0.2}: {skewedEnds, []float64{
			1116514, 112090, 306419, 578026, 794600, 293148, 433317, 308065, 57821,
		}},
	} {
		t.Run(string(d.Shape), func(t *testing.T) {
			if *runSysbench {
				real.counts = drawBySysbench(t, d.Shape, real.ends)
			}
			drawInto(d, real.ends).follows(t, d, real.counts)
		})
	}
}

func drawBySysbench(t *testing.T, shape settings.Shape, ends []int64) []float64 {
	program, err := exec.LookPath("sysbench")
	if err != nil {
		t.Skip(err)
	}
	output, err := exec.CommandContext(t.Context(), program, "testdata/histogram.lua", "--events=1", "--verbosity=0", "--rand-seed=1",
		"--rand-type="+string(shape), "--ends="+strings.ReplaceAll(strings.Trim(fmt.Sprint(ends), "[]"), " ", ","), "run").CombinedOutput()
	t.Logf("sysbench printed %s", output)
	if err != nil {
		t.Fatal(err)
	}
	counts, text := make([]float64, len(ends)), strings.NewReader(string(output))
	for i := range counts {
		if _, err := fmt.Fscan(text, &counts[i]); err != nil {
			t.Fatal(err)
		}
	}
	return counts
}

func TestSysbenchKeysStayInSmallTables(t *testing.T) {
	for _, d := range []settings.Distribution{
		{Shape: settings.Special}, {Shape: settings.Pareto, Parameter: 0.999}, {Shape: settings.Zipfian, Parameter: 0.8}, {Shape: settings.Zipfian, Parameter: 1},
	} {
		for _, rows := range []int64{1, 2, 3, 100} {
			k, random := newKeys(d, rows, false), sim.Seed(1).Stream()
			for range 2000 {
				if row := k.draw(&random); row < 0 || row >= rows {
					t.Fatalf("%v drew row %d of %d", d, row, rows)
				}
			}
		}
	}
}

func TestScatteringIsOneToOne(t *testing.T) {
	for n := int64(1); n <= 300; n++ {
		seen := make([]bool, n)
		for x := range n {
			seen[permute(x, n)] = true
		}
		if slices.Contains(seen, false) {
			t.Fatalf("two of %d rows go to one place", n)
		}
	}
}
