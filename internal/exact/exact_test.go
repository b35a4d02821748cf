package exact

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

func agrees(got, want, share float64) bool {
	return got == want || math.Abs(got-want) <= share*math.Abs(want)
}

func TestExpLogAndPowAgreeWithMath(t *testing.T) {
	for x := -700.0; x <= 700; x += 0.0371 {
		if got, want := Exp(x), math.Exp(x); !agrees(got, want, 1e-15) {
			t.Fatalf("Exp(%v) = %v, want %v", x, got, want)
		}
		for _, y := range []float64{math.Exp(x), 1 + x/1e9} {
			if got, want := Log(y), math.Log(y); !agrees(got, want, 1e-15) {
				t.Fatalf("Log(%v) = %v, want %v", y, got, want)
			}
		}
	}
	for _, x := range []float64{1e-9, 0.5, 1, 3, 1e10} {
		for _, y := range []float64{-2.5, -1, 0, 0.99, 7} {
			if got, want := Pow(x, y), math.Pow(x, y); !agrees(got, want, 1e-13) {
				t.Errorf("Pow(%v, %v) = %v, want %v", x, y, got, want)
			}
		}
	}
}

func TestTheEndsOfTheRangeAreExact(t *testing.T) {
	got := [...]float64{Exp(0), Exp(-1000), Exp(1000), Log(1), Log(0)}
	if want := [...]float64{1, 0, math.Inf(1), 0, math.Inf(-1)}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStatisticsAgreeWithGonum(t *testing.T) {
	values := []float64{1e6}
	for n := 2; n <= 200; n++ {
		values = append(values, 1e6+float64(n*n%17))
		mean, variance := stat.MeanVariance(values, nil)
		if !agrees(Mean(values), mean, 1e-14) || !agrees(Variance(values), variance, 1e-9) {
			t.Fatalf("%d values: mean %v and variance %v, want %v and %v", n, Mean(values), Variance(values), mean, variance)
		}
		want := distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}.Quantile(0.975) * math.Sqrt(variance/float64(n))
		if got := HalfInterval95(values); !agrees(got, want, 3e-4) {
			t.Fatalf("%d values: half interval %v, want %v", n, got, want)
		}
	}
}

func TestOneValueHasNoSpread(t *testing.T) {
	if one := []float64{7}; Variance(one) != 0 || HalfInterval95(one) != 0 {
		t.Errorf("variance %v and half interval %v, want 0", Variance(one), HalfInterval95(one))
	}
}
