package pgscript

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Value is what a variable holds, and where that came from.
type Value struct {
	data   any // nil, bool, int64, float64 or string
	Source Source
	// fromScale says that :scale went into it.
	fromScale bool
}

// Text returns a value as -D or a query's result gives it.
func Text(text string) Value { return Value{data: text} }

// IsNull reports whether v is NULL.
func (v Value) IsNull() bool { return v.data == nil }

// String writes v as pgbench sends it.
func (v Value) String() string {
	switch data := v.data.(type) {
	case bool:
		return strconv.FormatBool(data)
	case int64:
		return strconv.FormatInt(data, 10)
	case float64:
		return strconv.FormatFloat(data, 'g', 15, 64)
	case string:
		return data
	}
	return "NULL"
}

// typed is makeVariableValue: it reads text as a number or a Boolean, for use in an expression.
func (v Value) typed() (Value, bool) {
	text, isText := v.data.(string)
	if !isText {
		return v, true
	}
	text = strings.ToLower(strings.TrimSpace(text))
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		v.data = whole
	} else if fraction, err := strconv.ParseFloat(text, 64); err == nil {
		v.data = fraction
	} else if named, isNamed := namedValues[text]; isNamed {
		v.data = named
	} else {
		return v, false
	}
	return v, true
}

var namedValues = map[string]any{
	"null": nil, "true": true, "t": true, "yes": true, "on": true, "false": false, "f": false, "no": false, "off": false,
}

func (v Value) isTrue() bool { return v.data == true || v.isNumber() && v.float() != 0 }

func (v Value) isWhole() bool {
	_, is := v.data.(int64)
	return is
}

func (v Value) isNumber() bool {
	_, isFraction := v.data.(float64)
	return isFraction || v.isWhole()
}

func (v Value) float() float64 {
	if whole, is := v.data.(int64); is {
		return float64(whole)
	}
	fraction, _ := v.data.(float64)
	return fraction
}

var errOutOfRange = errors.New("a number is out of range")

func (v Value) whole() (int64, error) {
	if whole, is := v.data.(int64); is {
		return whole, nil
	}
	if rounded := math.RoundToEven(v.float()); math.Abs(rounded) < math.MaxInt64 {
		return int64(rounded), nil
	}
	return 0, errOutOfRange
}
