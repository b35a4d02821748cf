package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestConstantsAreFoundByTheirComments(t *testing.T) {
	inTOML := must(presetConstants("m.toml", `
a = "1ns"  # a manual
b = "2ns"  # the same
c = 0.5    # fitted to a curve
d = [1, 2] # the same
e = 3      # estimate: a guess
f = 4      # other-8's
`))(t)
	inGo := must(goConstants("m.go", `package m
// The layout, and estimates of the work.
const (
	size = 40
	searchWork = 15 * sim.Nanosecond / 10
)
// It was measured.
const readWork = 3 * sim.Microsecond
const bare, count = sim.Millisecond, 7
// overlap is how many misses overlap. It is an estimate.
const overlap = 16
var layouts = map[kind]layout{dense: {4, 2 * sim.Nanosecond}}
`))(t)
	var got []string
	for _, c := range slices.Concat(inTOML, inGo) {
		got = append(got, fmt.Sprintf("%s = %s, %s: %s", c.name, c.value, c.origin, c.note))
	}
	want := []string{
		"c = 0.5, fitted: fitted to a curve",
		"d = [1, 2], fitted: fitted to a curve",
		"e = 3, estimated: a guess",
		"f = 4, estimated: other-8's",
		"searchWork = 1.5ns, estimated: The layout, and estimates of the work.",
		"bare = 1ms, estimated: ",
		"overlap = 16, estimated: how many misses overlap.",
		"layouts, dense = 2ns, estimated: ",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
