package scenario

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/savedtext"
	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/plan"
	"github.com/bufsim/bufsim/internal/scenario/presets"
	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// Load reads the file nameOrPath or, if there is none, the bundled scenario of that name.
func Load(library *presets.Library, nameOrPath string, o plan.Overrides) (*Scenario, error) {
	text, err := readFile(nameOrPath)
	if err == nil && nameOrPath != os.DevNull && setsNothing(text) {
		return nil, fmt.Errorf("%s: the file is empty, or has only comments; a scenario needs at least a line such as clients = 8", nameOrPath)
	} else if err == nil {
		return Parse(library, nameOrPath, text, o)
	}
	var known []string
	for _, folder := range scenarioFolders {
		names := library.Names(folder)
		if i := remark.IndexFold(names, strings.TrimSuffix(nameOrPath, ".toml")); i >= 0 && !errors.Is(err, fs.ErrPermission) {
			if text, err = library.Text(folder, names[i]); err != nil {
				return nil, err
			}
			return Parse(library, names[i]+".toml", text, o)
		}
		known = append(known, names...)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	guess := remark.Nearest(nameOrPath, known)
	if _, err := os.Stat(nameOrPath + ".toml"); err == nil {
		guess = nameOrPath + ".toml"
	}
	if guess != "" {
		return nil, fmt.Errorf("%s: no such file or bundled scenario (did you mean %s?)", nameOrPath, guess)
	}
	return nil, fmt.Errorf("%s: no such file or bundled scenario; bufsim list names the bundled ones", nameOrPath)
}

// setsNothing catches a file that a shell has emptied, as with bufsim show x.toml > x.toml.
func setsNothing(text []byte) bool {
	for line := range strings.Lines(savedtext.Decode(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return false
		}
	}
	return len(text) <= document.MaxFileSize
}

// readFile reads no more than is needed to see that a file is too large.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, document.MaxFileSize+1))
}

// Parse reads a scenario's text, which messages call fileName. The error has one line for each mistake.
func Parse(library *presets.Library, fileName string, text []byte, o plan.Overrides) (*Scenario, error) {
	if len(text) > document.MaxFileSize {
		return nil, fmt.Errorf("%s: the scenario is larger than the limit of 1 MB", fileName)
	}
	defaults, err := library.Defaults()
	if err != nil {
		return nil, fmt.Errorf("a bundled file is faulty: %w", err)
	}
	s := &Scenario{Name: scenarioName(fileName), text: savedtext.Decode(text), overrides: o, library: library}
	r := library.Reader()
	root := document.Parse(fileName, s.text, &r.Mistakes)
	if root == nil {
		return nil, r.Mistakes.Err()
	}
	p := plan.Read(r, root, defaults, o)
	s.Points = spread(p, library, r)
	if err := r.Mistakes.Err(); err != nil {
		return nil, err
	}
	s.Warnings = r.Warnings.Lines()
	s.describe(p)
	return s, nil
}

func scenarioName(fileName string) string {
	name := filepath.Base(fileName)
	if extension := filepath.Ext(name); strings.EqualFold(extension, ".toml") && extension != name {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

func (s *Scenario) describe(p *plan.Plan) {
	s.plan = p
	s.Title, s.Description, s.Source = p.Title, p.Description, p.Source
	s.Clients, s.Fit = p.Clients, p.Fit
	for _, v := range p.Variants {
		s.Variants = append(s.Variants, Variant{v.Name, v.Description})
	}
	for _, a := range p.Sweep {
		s.Sweep = append(s.Sweep, Axis{a.Key.Name, slices.Clone(a.Labels)})
	}
}
