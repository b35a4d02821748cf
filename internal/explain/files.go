package explain

import (
	"bytes"
	"io"
	"strings"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/scenarios"
)

// FileNames returns the files that Save writes: the JSON, then each variant's profile and timeline.
func FileNames(points []scenarios.Point) []string {
	names, previous := []string{"explain.json"}, ""
	for _, p := range points {
		stem := report.FileName(p.Variant)
		if strings.EqualFold(stem, previous) { // as for the variants a|b and a&b
			stem += "-2"
		}
		names, previous = append(names, stem+".pprof", stem+".trace.json"), stem
	}
	return names
}

// Save writes the files under the names that FileNames gave.
func (e *Explanation) Save(folder *experiment.Folder, names []string) error {
	writers := []func(io.Writer) error{func(w io.Writer) error { return e.Write(w, report.JSON) }}
	for _, v := range e.Variants {
		writers = append(writers, v.writeProfile, v.writeTimeline)
	}
	for i, write := range writers {
		var content bytes.Buffer
		if err := write(&content); err != nil {
			return err
		}
		if err := folder.Write(names[i], content.Bytes()); err != nil {
			return err
		}
	}
	return nil
}
