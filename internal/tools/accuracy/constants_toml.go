package main

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/scenarios"
)

var (
	// figureLine is a key whose value is a number, a quantity or a list of numbers, and its comment.
	figureLine   = regexp.MustCompile(`^([\w.]+)\s*=\s*("?\d[\w.]*"?|\[\d[^\]]*\])\s*(?:#\s*(.*))?$`)
	commentBlock = regexp.MustCompile(`(?m)(^#.*\n)+`)
	// blanket is a comment that makes an estimate of each figure that says nothing else.
	blanket = regexp.MustCompile(`(?i)\b(all|every figure)\b[^.]*\bestimates?\b`)
	// borrowed is a figure taken over from another machine, as in "skylake-224's".
	borrowed   = regexp.MustCompile(`^[a-z0-9]+-\d+'s\b`)
	bareOrigin = regexp.MustCompile(`^(estimate|fitted)($|[:;,] )`)
	fittedNote = regexp.MustCompile(`(?m)^# Fitted: (.*(\n#  .*)*)`)
)

func stem(file string) string { return strings.TrimSuffix(path.Base(file), ".toml") }

func uncommented(block string) string { return oneLine(strings.ReplaceAll("\n"+block, "\n#", " ")) }

// presetConstants also lists a comment that calls something an estimate without standing beside a figure.
func presetConstants(file, text string) (found []constant, _ error) {
	var unmarked origin
	for _, block := range commentBlock.FindAllString(text, -1) {
		if note := uncommented(block); blanket.MatchString(note) {
			unmarked = estimated
		} else if originIn(note) != "" {
			found = append(found, constant{stem(file), "several", "", originIn(note), note})
		}
	}
	return append(found, markedFigures(file, text, unmarked)...), nil
}

// markedFigures returns the figures whose comments give an origin, and the others too if unmarked is one.
func markedFigures(file, text string, unmarked origin) (found []constant) {
	previous := ""
	for line := range strings.Lines(text) {
		match := figureLine.FindStringSubmatch(strings.TrimSpace(line))
		if match == nil {
			continue
		}
		comment := match[3]
		if comment == "the same" {
			comment = previous
		}
		previous = comment
		from := originIn(comment)
		if from == "" && (unmarked != "" || borrowed.MatchString(comment)) {
			from = estimated
		}
		if from != "" {
			found = append(found, constant{stem(file), match[1], strings.Trim(match[2], `"`), from, bareOrigin.ReplaceAllString(comment, "")})
		}
	}
	return found
}

// cpuKey is never stated by a mail, so a value for it that is not fitted is an estimate.
const cpuKey = "workload.cpu_per_transaction"

func scenarioConstants(file, text string) (found []constant, _ error) {
	s, err := scenarios.Parse(file, []byte(text), scenarios.Overrides{})
	if err != nil {
		return nil, err
	}
	note := ""
	if match := fittedNote.FindStringSubmatch(text); match != nil {
		note = uncommented(match[1])
	}
	for _, key := range s.Fit {
		value, _, _, _ := keys.Numeric(s.Points[0].Point, key)
		found = append(found, constant{stem(file), key, scenarios.Spell(key, value), fitted, note})
	}
	if len(s.Fit) == 0 && note != "" {
		found = append(found, constant{stem(file), "listed below", "", fitted, note})
	}
	if cpu := s.Points[0].Workload.CPUPerTransaction; cpu > 0 && experiment.IsMeasured(s) && !slices.Contains(s.Fit, cpuKey) {
		found = append(found, constant{stem(file), cpuKey, cpu.String(), estimated, "not fitted to the scenario's own points"})
	}
	for _, c := range markedFigures(file, text, "") {
		if !slices.ContainsFunc(found, func(listed constant) bool { return strings.HasSuffix("."+listed.name, "."+c.name) }) {
			found = append(found, c)
		}
	}
	return found, nil
}
