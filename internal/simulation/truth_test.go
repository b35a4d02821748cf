package simulation

import (
	"fmt"
	"math"
	"testing"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
)

// measure simulates the bundled defaults with some keys changed.
func measure(t testing.TB, clients int, settings ...string) results.Figures {
	t.Helper()
	figures, err := new(Simulator).Measure(t.Context(), bundled.Point(t, clients, settings...))
	if err != nil {
		t.Fatal(err)
	}
	return figures
}

// realRead is what PostgreSQL itself counted for pgbench -S, in pg_statio and
// pg_buffercache. The pool is without the buffers that catalog pages held.
type realRead struct {
	release           string
	scale, pool       int
	keys              string
	scatter           bool
	clients           int
	indexAccesses     float64
	heapHit, indexHit float64
	heapUse, indexUse [5]float64 // buffers by usage count, with 4 and 5 together
}

func TestReadsMatchRealPostgreSQL(t *testing.T) {
	for _, real := range realReads {
		t.Run(fmt.Sprint(real.release, real.keys, real.scatter, real.scale, real.pool, real.clients), func(t *testing.T) {
			t.Parallel()
			f := measure(t, real.clients, "postgres.release="+real.release,
				fmt.Sprint("postgres.shared_buffers=", real.pool), fmt.Sprint("workload.scale=", real.scale),
				"workload.keys="+real.keys, fmt.Sprint("workload.scatter=", real.scatter), "run.min_transactions=40000")
			heap, index := f.Relations["pgbench_accounts"], f.Relations["pgbench_accounts_pkey"]
			near := func(what string, got, want, tolerance float64) {
				t.Logf("%s %.4f", what, (got-want)/tolerance)
				if !(math.Abs(got-want) <= tolerance) {
					t.Errorf("%s is %.4f; PostgreSQL had %.4f", what, got, want)
				}
			}
			near("heap accesses", heap.AccessesPerTxn, 1, 0.002)
			near("index accesses", index.AccessesPerTxn, real.indexAccesses, 0.005)
			near("heap hit ratio", heap.HitRatio, real.heapHit, 0.01)
			near("index hit ratio", index.HitRatio, real.indexHit, 0.005)
			for name, use := range map[string][2][]float64{"heap": {heap.UsageCounts, real.heapUse[:]}, "index": {index.UsageCounts, real.indexUse[:]}} {
				use[0][4] += use[0][5]
				for count, want := range use[1] {
					near(fmt.Sprint(name, " buffers at usage count ", count), use[0][count], want, 0.05*float64(real.pool))
				}
			}
		})
	}
}

// Measured for this project on PostgreSQL 15.18 and 18.6.
var realReads = []realRead{
	{"15", 1, 3909, "uniform", false, 1, 2, 1.0000, 1.0000, [5]float64{0, 0, 0, 0, 1640}, [5]float64{0, 0, 0, 0, 276}},
	{"15", 10, 384, "uniform", false, 1, 3, 0.0114, 0.6892, [5]float64{94, 94, 0, 0, 0}, [5]float64{92, 91, 2, 0, 11}},
	{"15", 10, 1920, "uniform", false, 1, 3, 0.0623, 0.7743, [5]float64{500, 517, 11, 0, 0}, [5]float64{392, 430, 53, 6, 11}},
	{"15", 10, 4800, "uniform", false, 1, 3, 0.1695, 0.9046, [5]float64{1325, 1417, 78, 2, 0}, [5]float64{574, 832, 368, 135, 69}},
	{"15", 10, 9548, "uniform", false, 1, 3, 0.4107, 0.9995, [5]float64{2904, 3304, 530, 62, 7}, [5]float64{14, 58, 155, 392, 2121}},
	{"15", 10, 15236, "uniform", false, 1, 3, 0.7617, 1.0000, [5]float64{3355, 5038, 2516, 1040, 543}, [5]float64{1, 0, 0, 24, 2718}},
	{"15", 300, 16332, "uniform", false, 1, 4, 0.0163, 0.7739, [5]float64{4087, 4090, 14, 0, 0}, [5]float64{3821, 3923, 103, 2, 292}},
	{"15", 10, 4800, "uniform", false, 8, 3, 0.1702, 0.9045, [5]float64{1345, 1403, 70, 4, 0}, [5]float64{573, 845, 357, 128, 73}},
	{"18", 10, 4800, "uniform", false, 1, 3, 0.1693, 0.9045, [5]float64{1324, 1419, 78, 2, 0}, [5]float64{573, 833, 368, 135, 69}},
	{"15", 30, 1152, "zipfian(1.01)", false, 1, 3, 0.6593, 0.9229, [5]float64{269, 297, 23, 12, 44}, [5]float64{193, 209, 26, 8, 71}},
	{"15", 30, 5738, "zipfian(1.01)", false, 1, 3, 0.7846, 0.9628, [5]float64{1408, 1524, 169, 77, 341}, [5]float64{751, 877, 167, 71, 355}},
	{"15", 30, 248, "zipfian(1.5)", false, 1, 3, 0.9886, 0.9978, [5]float64{46, 64, 10, 5, 30}, [5]float64{28, 37, 6, 3, 21}},
	{"15", 30, 5760, "zipfian(1.01)", true, 1, 3, 0.5099, 0.8837, [5]float64{1333, 1437, 104, 41, 157}, [5]float64{1013, 1199, 192, 67, 218}},
	{"15", 10, 4741, "gaussian(10.0)", false, 1, 3, 0.9714, 0.9987, [5]float64{333, 474, 206, 233, 2654}, [5]float64{46, 61, 22, 26, 686}},
	{"15", 10, 4800, "exponential(5.0)", false, 1, 3, 0.4635, 0.9681, [5]float64{1314, 1575, 313, 85, 26}, [5]float64{253, 327, 136, 118, 654}},
	{"18", 30, 5760, "zipfian(1.01)", true, 1, 3, 0.5099, 0.8837, [5]float64{1333, 1437, 103, 40, 157}, [5]float64{1013, 1198, 193, 66, 219}},
	{"18", 10, 4800, "exponential(5.0)", false, 1, 3, 0.4631, 0.9681, [5]float64{1312, 1577, 312, 85, 26}, [5]float64{253, 328, 135, 119, 653}},
}
