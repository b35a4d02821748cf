package settings

import (
	"fmt"
	"strconv"
	"strings"
)

// Distribution is one of pgbench's ways to draw a key.
type Distribution struct {
	Shape     Shape
	Parameter float64
}

// Shape is the family of a Distribution.
type Shape string

// The shapes that pgbench and sysbench offer, and TPC-C's.
const (
	Uniform     Shape = "uniform"
	Zipfian     Shape = "zipfian"
	Gaussian    Shape = "gaussian"
	Exponential Shape = "exponential"
	NURand      Shape = "nurand"
	Special     Shape = "special"
	Pareto      Shape = "pareto"
)

// parameterRanges has pgbench's own lower limits, but sysbench's for zipfian.
var parameterRanges = map[Shape][2]float64{
	Zipfian:     {0.001, 1000},
	Pareto:      {0.001, 0.999},
	Gaussian:    {2, 1000},
	Exponential: {0.001, 1000},
	NURand:      {1, 1 << 40},
}

// defaultParameters has the shapes that need no parameter. Pareto's is sysbench's default.
var defaultParameters = map[Shape]float64{Uniform: 0, Special: 0, Pareto: 0.2}

// Skewed reports whether d is given, and is not uniform.
func (d Distribution) Skewed() bool { return d.Shape != "" && d.Shape != Uniform }

// MarshalText writes d as a scenario spells it.
func (d Distribution) MarshalText() ([]byte, error) {
	if d.Parameter == 0 {
		return []byte(d.Shape), nil
	}
	return fmt.Appendf(nil, "%s(%s)", d.Shape, strconv.FormatFloat(d.Parameter, 'f', -1, 64)), nil
}

// UnmarshalText reads "uniform" or a shape with its parameter, such as "zipfian(1.1)".
func (d *Distribution) UnmarshalText(text []byte) error {
	spelling := strings.ToLower(strings.Join(strings.Fields(string(text)), ""))
	name, rest, _ := strings.Cut(strings.TrimPrefix(spelling, "random_"), "(")
	shape := Shape(name)
	if parameter, optional := defaultParameters[shape]; optional && (rest == "" || rest == ")") {
		*d = Distribution{shape, parameter}
		return nil
	}
	limits, known := parameterRanges[shape]
	number, closed := strings.CutSuffix(rest, ")")
	parameter, err := strconv.ParseFloat(number, 64)
	if !known || !closed || err != nil {
		return fmt.Errorf("%q is not a key distribution; write uniform, zipfian(1.1), gaussian(5), exponential(5), special or pareto(0.2)", text)
	}
	if inRange := parameter >= limits[0] && parameter <= limits[1]; !inRange {
		return fmt.Errorf("the parameter of %s must be between %v and %v", shape, limits[0], limits[1])
	}
	*d = Distribution{shape, parameter}
	return nil
}
