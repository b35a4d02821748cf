// Package basis records what the simulator's figures rest on. Each is declared
// where it is used, as a package-level variable on one line:
//
//	var pinWork = basis.Estimated(10*sim.Nanosecond, "the private bookkeeping of a pin or an unpin")
//
// A figure that must stay a constant is declared beside itself:
//
//	const HashWork = 12 * sim.Nanosecond
//	var _ = basis.Estimated(HashWork, "BufTableHashCode")
//
// docs/reference/constants.md is written from these declarations. Exact facts of
// PostgreSQL's layout, enumerations and mere limits are plain constants.
package basis

import (
	"runtime"
	"slices"
	"strings"
)

// Origin is how a figure was arrived at.
type Origin string

// The origins.
const (
	ByEstimate Origin = "estimated"
	ByFit      Origin = "fitted"
	BySource   Origin = "sourced"
)

// Figure is one declaration.
type Figure struct {
	Value        any
	Origin       Origin
	What, Source string
	File         string // from the module's root
	Line         int
}

var declared []Figure

// Estimated declares a figure that was chosen by judgement, and returns it.
func Estimated[T any](value T, what string) T {
	declare(Figure{Value: value, Origin: ByEstimate, What: what})
	return value
}

// Fitted declares a figure that was chosen to match a measurement, and returns it.
func Fitted[T any](value T, what string) T {
	declare(Figure{Value: value, Origin: ByFit, What: what})
	return value
}

// Sourced declares a figure that was measured or read in a source, and returns it.
func Sourced[T any](value T, what, source string) T {
	declare(Figure{Value: value, Origin: BySource, What: what, Source: source})
	return value
}

func declare(f Figure) {
	_, thisFile, _, _ := runtime.Caller(0)
	_, f.File, f.Line, _ = runtime.Caller(2)
	f.File = strings.TrimPrefix(f.File, strings.TrimSuffix(thisFile, "internal/basis/basis.go"))
	declared = append(declared, f)
}

// All returns the figures of every package in the program.
func All() []Figure { return slices.Clone(declared) }
