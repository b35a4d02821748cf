package cli

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/scenarios"
)

// overrideFlags declares the flags that change a scenario.
func overrideFlags(flags *pflag.FlagSet) *scenarios.Overrides {
	o := new(scenarios.Overrides)
	flags.StringArrayVar(&o.Set, "set", nil, "change a setting, as `key=value`; repeatable")
	flags.Func("clients", "client `counts` in place of the scenario's, as 1,8,64", func(list string) error {
		for _, count := range strings.Split(list, ",") {
			n, err := strconv.Atoi(strings.TrimSpace(count))
			if err != nil {
				return errors.New("write whole numbers with commas between them, as 1,8,64")
			}
			o.Clients = append(o.Clients, n)
		}
		return nil
	})
	flags.StringArrayVar(&o.Variants, "variant", nil, "keep only the variant with this `name`; repeatable")
	flags.StringVar(&o.Machine, "machine", "", "move the scenario to the bundled machine with this `name`")
	flags.Func("seed", "`seed` of every random stream, in place of run.seed", func(text string) error {
		seed, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return errors.New("write a whole number")
		}
		o.Seed = &seed
		return nil
	})
	return o
}

func formatFlag(flags *pflag.FlagSet) *report.Format {
	return choiceFlag(flags, "format", "how to print the results", report.Text, report.Markdown, report.CSV, report.JSON)
}

func quietFlag(flags *pflag.FlagSet) *bool {
	return flags.BoolP("quiet", "q", false, "print no progress or notes; warnings and errors still show")
}

func jobsFlag(flags *pflag.FlagSet) *int {
	jobs := runtime.GOMAXPROCS(0)
	usage := "simulate up to `N` points at once, memory permitting (default one for each CPU)"
	flags.FuncP("jobs", "j", usage, func(text string) (err error) {
		if jobs, err = strconv.Atoi(text); err != nil || jobs < 1 {
			return errors.New("write a whole number, 1 or more")
		}
		return nil
	})
	return &jobs
}

// choiceFlag declares a flag that takes one of a few words; the first is the default.
func choiceFlag[Word ~string](flags *pflag.FlagSet, name, usage string, words ...Word) *Word {
	var choices []string
	for _, word := range words {
		choices = append(choices, string(word))
	}
	chosen, list := words[0], strings.Join(choices, ", ")
	flags.Func(name, fmt.Sprintf("%s, a `word` from: %s (default %s)", usage, list, chosen), func(text string) error {
		chosen = Word(strings.ToLower(text))
		if !slices.Contains(words, chosen) {
			return fmt.Errorf("choose from %s", list)
		}
		return nil
	})
	flags.Lookup(name).Annotations = map[string][]string{choicesAnnotation: choices}
	return &chosen
}

// choicesAnnotation is where shell completion finds the words that a flag takes.
const choicesAnnotation = "choices"
