package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/bufsim/bufsim/internal/experiment"
)

// protectFromRun is protect for all that run writes. tracePath may be empty.
func (env *environment) protectFromRun(inputs []string, folder, tracePath string) error {
	written := experiment.PathsWritten(folder, sweepFiles...)
	if tracePath == "" {
		return env.protect(inputs, written...)
	}
	if err := env.protect(inputs, append(written, tracePath)...); err != nil {
		return err
	}
	for _, path := range written {
		if samePlace(path, tracePath) {
			return badInput(fmt.Errorf("--trace %s: the run writes %s too; give the trace another name", tracePath, path))
		}
	}
	return nil
}

// samePlace compares the paths of files that need not exist yet.
func samePlace(a, b string) bool {
	if folder, err := os.Stat(filepath.Dir(a)); err == nil {
		return filepath.Base(a) == filepath.Base(b) && leadsTo(filepath.Dir(b), folder)
	}
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// protectFromReproduce is protect for all that reproduce writes.
func (env *environment) protectFromReproduce(inputs []string, folder string, trials []*trial) error {
	names, stems := []string{scorecardStem + ".csv", scorecardStem + ".md"}, []string{scorecardStem}
	for _, t := range trials {
		stems = append(stems, t.stem)
	}
	for _, stem := range stems {
		names = append(names, stem+".json", stem+".svg", stem+".png")
	}
	return env.protect(inputs, experiment.PathsWritten(folder, names...)...)
}
