package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

// repeater returns the command that simulates p alone, given the values of its swept keys.
type repeater func(p *results.Point, swept []string) string

// failures returns an error that describes each way in which points failed, or nil. repeat may be nil.
func failures(r *results.Results, repeat repeater) error {
	failed := r.Failures()
	if len(failed) == 0 {
		return nil
	}
	text := fmt.Sprintf("%d of %s failed", len(failed), results.Count(len(r.Points), "point"))
	for _, group := range report.FailureGroups(r) {
		p := group.First
		text += "\n\n" + report.Printable(group.Where) + ":"
		for _, line := range strings.Split(strings.TrimSpace(p.Error), "\n") {
			text += "\n  " + report.Printable(line)
		}
		if repeat != nil {
			text += "\n  to repeat it: " + repeat(p, r.Settings(p))
		}
	}
	return errors.New(text)
}

// repeatCommand names a folder of its own, so that the repeat does not replace the whole run's results.
func repeatCommand(scenario string, o *scenarios.Overrides, folder string) repeater {
	return func(p *results.Point, swept []string) string {
		words := []string{"bufsim", "run", scenario}
		if o.Machine != "" {
			words = append(words, "--machine", o.Machine)
		}
		for _, setting := range o.Set {
			key, _, _ := strings.Cut(setting, "=")
			if _, isSwept := p.Where[strings.ToLower(strings.Trim(key, ` "`))]; !isSwept {
				words = append(words, "--set", setting)
			}
		}
		for _, setting := range swept {
			words = append(words, "--set", setting)
		}
		if o.Seed != nil {
			words = append(words, "--seed", strconv.FormatInt(*o.Seed, 10))
		}
		return shellLine(slices.Concat(words, []string{
			"--variant", p.Variant, "--clients", strconv.Itoa(p.Clients), "--out", filepath.Join(folder, "repeat"),
		}))
	}
}

var plainWord = regexp.MustCompile(`^[\w./][\w./=,:@+-]*$|^--\w+$`)

func shellLine(words []string) string {
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
