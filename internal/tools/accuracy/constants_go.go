package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/settings"
	_ "github.com/bufsim/bufsim/internal/simulation" // it imports every package that declares figures
)

// declaredName is the variable that a line declares, or the constant that it stands beside.
var declaredName = regexp.MustCompile(`\b_ += basis\.\w+\((\w+)|(\w+) += basis\.`)

// goConstants returns the declared figures of some origins. Only their names come from the
// source, since a running program does not know those.
func goConstants(origins ...basis.Origin) constantLister {
	return func(checkout fs.FS) (found []constant, _ error) {
		figures := basis.All()
		slices.SortFunc(figures, func(a, b basis.Figure) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
		for _, f := range figures {
			if !slices.Contains(origins, f.Origin) {
				continue
			}
			text, err := fs.ReadFile(checkout, f.File)
			if err != nil {
				return nil, err
			}
			var name []string
			if lines := strings.Split(string(text), "\n"); f.Line <= len(lines) {
				name = declaredName.FindStringSubmatch(lines[f.Line-1])
			}
			if name == nil {
				return nil, fmt.Errorf("%s:%d: the line does not name the figure that this program was built with", f.File, f.Line)
			}
			c := constant{f.File, name[1] + name[2], fmt.Sprint(f.Value), f.Origin, f.What}
			if size, ok := f.Value.(settings.Bytes); ok {
				c.value = keys.SpellBytes(size, settings.TB)
			}
			if f.Source != "" {
				c.note += " (" + f.Source + ")"
			}
			found = append(found, c)
		}
		return found, nil
	}
}
