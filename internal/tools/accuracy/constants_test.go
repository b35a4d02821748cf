package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestConstantsAreFoundByTheirComments(t *testing.T) {
	found := must(presetConstants("m.toml", `
a = "1ns"  # a manual
b = "2ns"  # the same
c = 0.5    # fitted to a curve
d = [1, 2] # the same
e = 3      # estimate: a guess
f = 4      # other-8's
g = 5      # assumed
`))(t)
	var got []string
	for _, c := range found {
		got = append(got, fmt.Sprintf("%s = %s, %s: %s", c.name, c.value, c.origin, c.note))
	}
	want := []string{
		"c = 0.5, fitted: fitted to a curve",
		"d = [1, 2], fitted: fitted to a curve",
		"e = 3, estimated: a guess",
		"f = 4, estimated: other-8's",
		"g = 5, estimated: assumed",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestAFigureOfHardwareNeedsAnOrigin(t *testing.T) {
	const text = "cores = 8\npause = \"3ns\"\n"
	if _, err := hardwareConstants("m.toml", text); err == nil || !strings.HasPrefix(err.Error(), "m.toml:2: pause needs") {
		t.Errorf("got the error %v", err)
	}
	if found := must(hardwareConstants("m.toml", "# All are estimates.\n"+text))(t); len(found) != 2 {
		t.Errorf("under a comment for all, got %v", found)
	}
}
