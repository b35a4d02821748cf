package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/scenarios"
)

const maxMembers = 100

func ensembleFlag(flags *pflag.FlagSet) *int {
	members := 0
	flags.Func("ensemble", "repeat each comparison on `N` machines whose constants are as plausible, and give it a verdict", func(text string) (err error) {
		if members, err = strconv.Atoi(text); err != nil || members < 1 || members > maxMembers {
			return fmt.Errorf("write a whole number from 1 to %d; 8 is usually enough", maxMembers)
		}
		return nil
	})
	return &members
}

// ensembleComparisons returns what --ensemble repeats. x is the key that --x names, if any.
func ensembleComparisons(s *scenarios.Scenario, x string, members int) ([]experiment.Comparison, error) {
	if members == 0 {
		return nil, nil
	}
	if i := slices.IndexFunc(s.Sweep, func(a scenarios.Axis) bool { return len(a.Values) > 1 }); i >= 0 && x == "" && len(s.Clients) == 1 {
		x = s.Sweep[i].Key // as the table is laid out
	}
	comparisons := experiment.Comparisons(s, x)
	if len(comparisons) == 0 {
		return nil, badInput(errors.New("--ensemble judges changes, and there are none: that takes two variants, or a swept key as --x"))
	}
	return comparisons, nil
}
