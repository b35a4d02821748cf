package cli

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
)

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	overview := mustInvoke(t, "--help").stdout
	for _, c := range commands() {
		expectIn(t, overview, c.name)
		help := mustInvoke(t, c.name, "--help").stdout
		expectIn(t, help, "Usage: bufsim "+c.name)
		_, examples, _ := strings.Cut(help, "Examples:")
		expectIn(t, examples, "bufsim "+c.name)
	}
	expectIn(t, mustInvoke(t, "--version").stdout, "bufsim ")
}

func TestMistakesAreNamedBeforeSimulating(t *testing.T) {
	model := formulaModel
	model.Measure = func(context.Context, settings.Point) (results.Figures, error) {
		t.Error("a point was simulated")
		return results.Figures{}, nil
	}
	file := writeTestFile(t, filepath.Join(t.TempDir(), "bare.toml"), "clients = [1]\n")
	for line, message := range map[string]string{
		"":                                "Usage:",
		"rnu":                             "did you mean run?",
		"lit":                             "did you mean list?",
		"run":                             "name one scenario",
		"run PATCH --jobs 0":              "1 or more",
		"run PATCH --format xml":          "choose from table, markdown, csv, json",
		"run PATCH --clients 1,,2":        "whole numbers",
		"run PATCH --shard 3/2":           "I from 1 to N",
		"run PATCH --x cores":             "swept keys: workload.scale",
		"run PATCH --variant nope":        "nope",
		"run PATCH --out FILE":            "cannot write to the output folder",
		"run PATCH --colour":              "bufsim run --help",
		"list fruit":                      "choose from",
		"plot FILE":                       "bare.toml:1: not a whole results.json",
		"merge":                           "name the results.json",
		"calibrate FILE":                  "nothing to fit",
		"reproduce PATCH FILE":            "[[measured]]",
		"completion csh":                  "bash, zsh or fish",
		"check PATCH --set machine.cors=": "cores",
	} {
		args := strings.Fields(line)
		for i, arg := range args {
			args[i] = strings.NewReplacer("PATCH", patchScenario, "FILE", file).Replace(arg)
		}
		t.Run(line, func(t *testing.T) { invokeWith(t.Context(), model, args...).expect(t, exitBadInput, message) })
	}
}

func TestMemoryRefusesPointsAndLimitsJobs(t *testing.T) {
	model, host := formulaModel, experiment.HostMemory()
	model.Memory = func(settings.Point) settings.Bytes { return host + 1 }
	for _, name := range []string{"run", "check", "reproduce", "calibrate"} {
		invokeWith(t.Context(), model, name, patchScenario).expect(t, exitBadInput, "this host has")
	}
	model.Memory = func(settings.Point) settings.Bytes { return host / 3 }
	invokeWith(t.Context(), model, "run", patchScenario, "--jobs", "8", "--out", t.TempDir()).expect(t, exitDone, "running 2 jobs, not 8")
}

func TestCheckListAndShow(t *testing.T) {
	expectIn(t, mustInvoke(t, "check", patchScenario).stdout, "1 socket, 1 NUMA node, 8 cores", "16 hardware threads", "12 points", "100 MB")
	expectIn(t, mustInvoke(t, "check", patchScenario, "--format", "json").stdout, `"points": 12`)
	if policies := mustInvoke(t, "list", "policies").stdout; !strings.Contains(policies, "clock-sweep") || strings.Contains(policies, "x86-16") {
		t.Errorf("list policies printed:\n%s", policies)
	}
	shown := writeTestFile(t, filepath.Join(t.TempDir(), "patch.toml"), mustInvoke(t, "show", patchScenario).stdout)
	expectGolden(t, "run.csv", mustInvoke(t, "run", shown, "--format", "csv", "--out", t.TempDir()).stdout)
}
