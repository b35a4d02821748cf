package main

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/basis"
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
	// guessed is a figure that is assumed, or taken over from another machine, as in "skylake-224's".
	guessed    = regexp.MustCompile(`^(assumed|[a-z0-9]+-\d+'s)\b`)
	originWord = regexp.MustCompile(`(?i)\b(fitted|estimate[sd]?)\b`)
	bareOrigin = regexp.MustCompile(`^(estimate|fitted)($|[:;,] )`)
	fittedNote = regexp.MustCompile(`(?m)^# Fitted: (.*(\n#  .*)*)`)
)

// inTOML lists what read finds in each file under some roots.
func inTOML(read func(file, text string) ([]constant, error), roots ...string) constantLister {
	return func(checkout fs.FS) (all []constant, _ error) {
		visit := func(file string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(file) != ".toml" {
				return err
			}
			text, err := fs.ReadFile(checkout, file)
			if err != nil {
				return err
			}
			found, err := read(file, string(text))
			all = append(all, found...)
			return err
		}
		for _, root := range roots {
			if err := fs.WalkDir(checkout, root, visit); err != nil {
				return nil, err
			}
		}
		return all, nil
	}
}

// originIn returns what a comment first calls its figure, or "".
func originIn(comment string) basis.Origin {
	switch strings.ToLower(originWord.FindString(comment)) {
	case "":
		return ""
	case string(basis.ByFit):
		return basis.ByFit
	}
	return basis.ByEstimate
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func stem(file string) string { return strings.TrimSuffix(path.Base(file), ".toml") }

func uncommented(block string) string { return oneLine(strings.ReplaceAll("\n"+block, "\n#", " ")) }

// needsNoOrigin has the keys that name a preset, or give a part's counts and sizes.
var needsNoOrigin = []string{"based_on", "sockets", "numa_nodes", "cores", "cores_per_l3", "threads_per_core", "ram", "line_size", "l2_size", "l3_size"}

// hardwareConstants is presetConstants for a file in which each figure must say where it comes from.
func hardwareConstants(file, text string) ([]constant, error) {
	found, err := presetConstants(file, text)
	for i, line := range strings.Split(text, "\n") {
		match := figureLine.FindStringSubmatch(strings.TrimSpace(line))
		if match == nil || match[3] != "" || slices.Contains(needsNoOrigin, match[1]) {
			continue
		}
		if !slices.ContainsFunc(found, func(c constant) bool { return c.name == match[1] }) {
			return nil, fmt.Errorf(`%s:%d: %s needs a comment with its source, "estimate" or "fitted"`, file, i+1, match[1])
		}
	}
	return found, err
}

// presetConstants also lists a comment that calls something an estimate without standing beside a figure.
func presetConstants(file, text string) (found []constant, _ error) {
	var unmarked basis.Origin
	for _, block := range commentBlock.FindAllString(text, -1) {
		if note := uncommented(block); blanket.MatchString(note) {
			unmarked = basis.ByEstimate
		} else if originIn(note) != "" {
			found = append(found, constant{stem(file), "several", "", originIn(note), note})
		}
	}
	return append(found, markedFigures(file, text, unmarked)...), nil
}

// markedFigures returns the figures whose comments give an origin, and the others too if unmarked is one.
func markedFigures(file, text string, unmarked basis.Origin) (found []constant) {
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
		if from == "" && (unmarked != "" || guessed.MatchString(comment)) {
			from = basis.ByEstimate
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
		found = append(found, constant{stem(file), key, scenarios.Spell(key, value), basis.ByFit, note})
	}
	if len(s.Fit) == 0 && note != "" {
		found = append(found, constant{stem(file), "listed below", "", basis.ByFit, note})
	}
	if cpu := s.Points[0].Workload.CPUPerTransaction; cpu > 0 && experiment.IsMeasured(s) && !slices.Contains(s.Fit, cpuKey) {
		found = append(found, constant{stem(file), cpuKey, cpu.String(), basis.ByEstimate, "not fitted to the scenario's own points"})
	}
	for _, c := range markedFigures(file, text, "") {
		if !slices.ContainsFunc(found, func(listed constant) bool { return strings.HasSuffix("."+listed.name, "."+c.name) }) {
			found = append(found, c)
		}
	}
	return found, nil
}
