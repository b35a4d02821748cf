package plots

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// scale places an axis's values between 0 and 1. gonum only ever sees those
// places, because it panics or hangs on some limits, such as a lone 1 on a log axis.
type scale struct {
	Axis
	low, high float64 // after warp
}

// scales returns the axes of f, fitted to its points.
func (f Figure) scales() (x, y scale) {
	x, y = scale{f.X, math.Inf(1), math.Inf(-1)}, scale{f.Y, math.Inf(1), math.Inf(-1)}
	for _, panel := range f.Panels {
		for _, guide := range panel.Guides {
			if guide.Slope == 0 {
				y.include(0)
			}
		}
		for _, series := range panel.Series {
			for _, p := range series.Points {
				if !x.shows(p.X) || !y.shows(p.Y) {
					continue
				}
				x.include(p.X)
				y.include(p.Y)
				if series.Kind == Bars || series.Kind == Cells {
					x.include(p.X-0.5, p.X+0.5)
				}
				if series.Kind == Cells {
					y.include(p.Y-0.5, p.Y+0.5)
				}
				if p.Low < p.High {
					y.include(p.Low, p.High)
				}
				if p.hasBand() {
					y.include(p.Band[:]...)
				}
			}
		}
	}
	if f.hasCells() && x.low < x.high && y.low < y.high {
		return x, y // cells fill their panel
	}
	x.pad()
	y.pad()
	return x, y
}

func (s *scale) shows(v float64) bool {
	return math.Abs(v) < 1e100 && (!s.Log || v > 1e-100)
}

func (s *scale) warp(v float64) float64 {
	if s.Log {
		return math.Log2(v)
	}
	return v
}

func (s *scale) unwarp(v float64) float64 {
	if s.Log {
		return math.Exp2(v)
	}
	return v
}

func (s *scale) include(values ...float64) {
	for _, v := range values {
		if s.shows(v) {
			s.low, s.high = min(s.low, s.warp(v)), max(s.high, s.warp(v))
		}
	}
}

// pad leaves room for markers at the ends, and gives a lone value a range.
func (s *scale) pad() {
	if s.low > s.high {
		s.low, s.high = 0, 1
	}
	fromZero := s.FromZero && !s.Log
	if fromZero {
		s.low, s.high = min(s.low, 0), max(s.high, 0)
	}
	margin := (s.high - s.low) / 25
	if size := max(math.Abs(s.high), 1); margin < size*1e-12 {
		margin = max(size/10, 1)
	}
	s.high += margin
	if !fromZero || s.low < 0 {
		s.low -= margin
	}
}

func (s *scale) place(v float64) float64 { return (s.warp(v) - s.low) / (s.high - s.low) }

func (s *scale) contains(v float64) bool { return s.shows(v) && s.place(v) >= 0 && s.place(v) <= 1 }

// ticks returns the ticks at their places. room says how much of the axis a label needs.
func (s *scale) ticks(room func(label string) float64) plot.ConstantTicks {
	wanted := slices.Clone(s.Ticks)
	if wanted == nil {
		for _, v := range s.roundValues() {
			wanted = append(wanted, Tick{v, shortNumber(v) + s.Suffix})
		}
	}
	slices.SortStableFunc(wanted, func(a, b Tick) int { return cmp.Compare(a.Value, b.Value) })
	var ticks plot.ConstantTicks
	free := math.Inf(-1)
	for _, tick := range wanted {
		if !s.contains(tick.Value) {
			continue
		}
		place, label := s.place(tick.Value), clip(tick.Label, tickStyle, widestTickLabel)
		if half := room(label) / 2; place-half >= free {
			free = place + half
		} else {
			label = ""
		}
		ticks = append(ticks, plot.Tick{Value: place, Label: label})
	}
	return ticks
}

const widestTickLabel = 90

// roomForWords returns how much wider than a number the widest of an axis's own labels is.
func (s *scale) roomForWords() (room vg.Length) {
	for _, tick := range s.Ticks {
		room = max(room, tickStyle.Width(clip(tick.Label, tickStyle, widestTickLabel))-tickStyle.Width("100k"))
	}
	return room
}

// roundValues returns a handful of round numbers that cover the scale.
func (s *scale) roundValues() []float64 {
	low, high := s.unwarp(s.low), s.unwarp(s.high)
	var values []float64
	if s.Log && high > 10*low {
		digits := []float64{1, 2, 5}
		if high > 1000*low {
			digits = digits[:1]
		}
		for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
			for _, digit := range digits {
				values = append(values, digit*math.Pow10(power))
			}
		}
		return values
	}
	const mostSteps = 7
	step := math.Pow10(int(math.Floor(math.Log10((high - low) / mostSteps))))
	for _, multiple := range []float64{1, 2, 5, 10} {
		if (high-low)/(step*multiple) <= mostSteps {
			step *= multiple
			break
		}
	}
	for i := range mostSteps + 1 {
		values = append(values, (math.Ceil(low/step)+float64(i))*step)
	}
	return values
}

// shortNumber writes 250000 as 250k.
func shortNumber(v float64) string {
	suffix := ""
	switch size := math.Abs(v); {
	case size >= 1e6 && size < 1e12:
		v, suffix = v/1e6, "M"
	case size >= 1e3 && size < 1e6:
		v, suffix = v/1e3, "k"
	}
	return strconv.FormatFloat(v, 'g', 6, 64) + suffix
}
