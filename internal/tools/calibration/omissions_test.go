package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEachOmissionAppliesToACurve(t *testing.T) {
	omissions, err := parseOmissions(omissionsText)
	if err != nil || len(omissions) == 0 {
		t.Fatal(len(omissions), err)
	}
	curves, err := project{root: "../../..", only: regexp.MustCompile("")}.curves(inCalibration)
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range omissions {
		i := slices.IndexFunc(curves, func(c *curve) bool { return o.Scenarios.MatchString(c.name) })
		if i < 0 {
			t.Errorf("%s: no scenario with calibration points matches %s", o.Name, o.Scenarios)
		} else if _, err := curves[i].with([]string{o.Set}); err != nil {
			t.Errorf("%s: %v", o.Name, err)
		}
	}
}

func TestAFaultyOmissionIsRefused(t *testing.T) {
	for last, want := range map[string]string{"": "needs name", "scenario = 'a'": "unknown key", "scenarios = '('": "missing closing"} {
		if _, err := parseOmissions("[[omission]]\nname = 'a'\nset = 'b=1'\n" + last); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %q the error is %v, want %q", last, err, want)
		}
	}
}
