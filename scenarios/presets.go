package scenarios

import (
	"embed"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/bufsim/bufsim/internal/savedtext"
	"github.com/bufsim/bufsim/internal/settings"
)

//go:embed defaults.toml */*.toml
var bundledFiles embed.FS

var bundled = &library{keys: newKeyTable("", reflect.TypeFor[settings.Setup]()), files: bundledFiles}

// library is a table of keys with the files that hold their defaults.
type library struct {
	keys  *keyTable
	files fs.FS

	folders sync.Map // the names in each folder that has been listed
	presets sync.Map // each file that has been read, by its path and prefix
}

// preset is a bundled file of defaults.
type preset struct {
	description string
	settings    layer // those of the files that it builds on come first
	clients     []int
}

// choices returns the words that a key allows, or nil if it allows any.
func (l *library) choices(k *key) []string {
	if k.presets != "" {
		return append([]string{}, l.names(k.presets)...)
	}
	if k.choices == nil {
		return nil
	}
	return k.choices()
}

// defaults returns the settings that hold when nothing else gives a value.
func (l *library) defaults() (*preset, error) { return l.read("defaults.toml", "", nil) }

// chosen returns the defaults that the setting of a preset's name stands for.
func (l *library) chosen(name setting) (layer, error) {
	prefix := ""
	if name.key.choosesPart() {
		prefix = strings.TrimSuffix(name.key.name, "preset") // a part's file has no table headers
	}
	if name.value.IsZero() { // a word such as "none"
		var zeros layer
		for _, k := range l.keys.keys {
			if prefix != "" && strings.HasPrefix(k.name, prefix) {
				zeros = append(zeros, setting{key: k, value: reflect.Zero(k.typ)})
			}
		}
		return zeros, nil
	}
	file, err := l.read(name.key.presets+"/"+name.value.String()+".toml", prefix, nil)
	if err != nil {
		return nil, err
	}
	return file.settings, nil
}

// withParts puts the defaults of each part that a layer names, such as a disk,
// under the layer's own settings.
func (l *library) withParts(own layer) (layer, error) {
	var parts layer
	for _, s := range own {
		if s.key.choosesPart() && s.value.IsValid() {
			part, err := l.chosen(s)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part...)
		}
	}
	return append(parts, own...), nil
}

// read loads a file of defaults. users are the files being read that build on it.
func (l *library) read(path, prefix string, users []string) (*preset, error) {
	if known, ok := l.presets.Load(prefix + path); ok {
		return known.(*preset), nil
	}
	if slices.Contains(users, path) {
		return nil, fmt.Errorf("%s is based on itself", path)
	}
	text, err := fs.ReadFile(l.files, path)
	if err != nil {
		return nil, err
	}
	r := newReader(l)
	root := parseDocument(path, savedtext.Decode(text), &r.mistakes)
	if root == nil {
		return nil, r.mistakes.err()
	}
	own, entries := r.separate(root, "description", "based_on", "clients")
	p := &preset{description: r.text("description", own["description"]), clients: r.clients(own["clients"])}
	p.settings, _ = r.layer(l.keys, prefix, entries)
	if err := r.mistakes.err(); err != nil {
		return nil, err
	}
	if p.settings, err = l.withParts(p.settings); err != nil {
		return nil, err
	}
	if base := own["based_on"]; base != nil {
		folder, _, _ := strings.Cut(path, "/")
		parent, err := l.read(folder+"/"+base.text+".toml", prefix, append(users, path))
		if err != nil {
			return nil, fmt.Errorf("%s: based_on: %w", base.at, err)
		}
		p.settings = slices.Concat(parent.settings, p.settings)
	}
	l.presets.Store(prefix+path, p)
	return p, nil
}

// under returns all the defaults beneath a user's settings, lowest first: the
// general ones, then the kernel's, the machine's, the release's, the workload's, and those of
// any part that the user named.
func (l *library) under(user layer) (layer, error) {
	general, err := l.defaults()
	if err != nil {
		return nil, err
	}
	var wholes, parts layer
	for _, k := range l.keys.keys {
		if k.presets == "" {
			continue
		}
		name := user.find(k.name)
		if (name == nil || !name.value.IsValid()) && !k.choosesPart() {
			name = general.settings.find(k.name)
		}
		if name == nil || !name.value.IsValid() {
			continue
		}
		supplied, err := l.chosen(*name)
		if err != nil {
			return nil, err
		}
		if k.choosesPart() {
			parts = append(parts, supplied...)
		} else {
			wholes = append(wholes, supplied...)
		}
	}
	era, err := l.kernelEra(slices.Concat(wholes, user).find(kernelKey))
	return slices.Concat(general.settings, era, wholes, parts), err
}

const (
	kernelKey    = "machine.kernel"
	kernelFolder = "kernels"
)

// kernelEra returns the defaults of the last era that began by a Linux release, or else of the first.
func (l *library) kernelEra(release *setting) (layer, error) {
	eras := l.names(kernelFolder)
	if len(eras) == 0 {
		return nil, nil
	}
	last := len(eras) - 1
	if release != nil && release.value.IsValid() {
		for last > 0 && settings.LinuxRelease(release.value.String()).Before(settings.LinuxRelease(eras[last])) {
			last--
		}
	}
	era, err := l.read(kernelFolder+"/"+eras[last]+".toml", "", nil)
	if err != nil {
		return nil, err
	}
	return era.settings, nil
}
