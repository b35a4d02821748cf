package presets

import (
	"cmp"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// Folders returns the folders of presets: those for a whole setup, then those for a part, then the kernels'.
func (l *Library) Folders() []string {
	var wholes, parts []string
	for _, k := range l.keys.All() {
		if k.ChoosesPart() && !slices.Contains(parts, k.Presets) {
			parts = append(parts, k.Presets)
		} else if k.Presets != "" && !k.ChoosesPart() {
			wholes = append(wholes, k.Presets)
		}
	}
	return slices.Concat(wholes, parts, []string{kernelFolder})
}

// Text returns the file that has one of a folder's names.
func (l *Library) Text(folder, name string) ([]byte, error) {
	return fs.ReadFile(l.files, folder+"/"+name+".toml")
}

// Names lists a folder's files, with release 9.6 before 10.
func (l *Library) Names(folder string) []string {
	if known, ok := l.folders.Load(folder); ok {
		return known.([]string)
	}
	files, _ := fs.ReadDir(l.files, folder) // a missing folder is an empty one
	var names []string
	for _, file := range files {
		if name, isTOML := strings.CutSuffix(file.Name(), ".toml"); isTOML {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(padNumbers(a), padNumbers(b)) })
	l.folders.Store(folder, names)
	return names
}

var digits = regexp.MustCompile(`\d+`)

func padNumbers(name string) string {
	return digits.ReplaceAllStringFunc(name, func(number string) string {
		return strings.Repeat("0", max(8-len(number), 0)) + number
	})
}
