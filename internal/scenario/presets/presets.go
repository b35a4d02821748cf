// Package presets reads the files of defaults, such as machines and releases, and says which lie under a scenario.
package presets

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/bufsim/bufsim/internal/savedtext"
	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/settings"
)

// Library is a table of keys with the files that hold their defaults.
type Library struct {
	keys  *keys.Table
	files fs.FS

	folders sync.Map // the names in each folder that has been listed
	presets sync.Map // each file that has been read, by its path and prefix

	// Each of these is read once.
	defaults func() (*Preset, error)
	ensemble func() ([][]string, error)
}

// Preset is a bundled file of defaults.
type Preset struct {
	description string
	Settings    keys.Layer // those of the files that it builds on come first
	Clients     []int
}

// New returns the library of some files, which it reads when they are first needed.
func New(table *keys.Table, files fs.FS) *Library {
	l := &Library{keys: table, files: files}
	l.defaults, l.ensemble = sync.OnceValues(l.readDefaults), sync.OnceValues(l.readEnsemble)
	return l
}

// Reader returns a new reader, which accepts the names of the library's presets.
func (l *Library) Reader() *keys.Reader { return keys.NewReader(l.keys, l.Names) }

// Defaults returns the settings that hold when nothing else gives a value: those of the default tags, then the file's.
func (l *Library) Defaults() (*Preset, error) { return l.defaults() }

func (l *Library) readDefaults() (*Preset, error) {
	tagged, err := l.tagDefaults("")
	if err != nil {
		return nil, err
	}
	parts, err := l.partsOf(tagged)
	if err != nil {
		return nil, err
	}
	file, err := l.read("defaults.toml", "", nil)
	if err != nil {
		return nil, err
	}
	return &Preset{Settings: slices.Concat(tagged, parts, file.Settings), Clients: file.Clients}, nil
}

func (l *Library) tagDefaults(prefix string) (keys.Layer, error) {
	r := l.Reader()
	tagged := r.TagDefaults(prefix)
	return tagged, r.Mistakes.Err()
}

// chosen returns the defaults that the setting of a preset's name stands for.
func (l *Library) chosen(name keys.Setting) (keys.Layer, error) {
	prefix := ""
	if name.Key.ChoosesPart() {
		prefix = strings.TrimSuffix(name.Key.Name, "preset") // a part's file has no table headers
	}
	if name.Value.IsZero() { // a word such as "none"
		var zeros keys.Layer
		for _, k := range l.keys.All() {
			if prefix != "" && strings.HasPrefix(k.Name, prefix) {
				zeros = append(zeros, k.Zero())
			}
		}
		return zeros, nil
	}
	file, err := l.read(name.Key.Presets+"/"+name.Value.String()+".toml", prefix, nil)
	if err != nil {
		return nil, err
	}
	if prefix == "" {
		return file.Settings, nil
	}
	// A part starts afresh, so that nothing is left of the one that it replaces.
	tagged, err := l.tagDefaults(prefix)
	tagged = slices.DeleteFunc(tagged, func(s keys.Setting) bool { return s.Key == name.Key })
	return append(tagged, file.Settings...), err
}

// partsOf returns the defaults of each part that a layer names, such as a disk.
func (l *Library) partsOf(own keys.Layer) (keys.Layer, error) {
	var parts keys.Layer
	for _, s := range own {
		if s.Key.ChoosesPart() && s.Value.IsValid() {
			part, err := l.chosen(s)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part...)
		}
	}
	return parts, nil
}

// read loads a file of defaults. users are the files being read that build on it.
func (l *Library) read(path, prefix string, users []string) (*Preset, error) {
	if known, ok := l.presets.Load(prefix + path); ok {
		return known.(*Preset), nil
	}
	if slices.Contains(users, path) {
		return nil, fmt.Errorf("%s is based on itself", path)
	}
	text, err := fs.ReadFile(l.files, path)
	if err != nil {
		return nil, err
	}
	r := l.Reader()
	root := document.Parse(path, savedtext.Decode(text), &r.Mistakes)
	if root == nil {
		return nil, r.Mistakes.Err()
	}
	own, entries := r.Separate(root, "description", "based_on", "clients")
	p := &Preset{description: r.Text("description", own["description"]), Clients: r.Clients(own["clients"])}
	p.Settings, _ = r.Layer(prefix, entries)
	if err := r.Mistakes.Err(); err != nil {
		return nil, err
	}
	parts, err := l.partsOf(p.Settings)
	if err != nil {
		return nil, err
	}
	p.Settings = append(parts, p.Settings...)
	if base := own["based_on"]; base != nil {
		folder, _, _ := strings.Cut(path, "/")
		parent, err := l.read(folder+"/"+base.Text+".toml", prefix, append(users, path))
		if err != nil {
			return nil, fmt.Errorf("%s: based_on: %w", base.At, err)
		}
		p.Settings = slices.Concat(parent.Settings, p.Settings)
	}
	l.presets.Store(prefix+path, p)
	return p, nil
}

// Under returns all the defaults beneath a user's settings, lowest first: the
// general ones, then the kernel's, the machine's, the release's, the workload's, and those of
// any part that the user named.
func (l *Library) Under(user keys.Layer) (keys.Layer, error) {
	general, err := l.Defaults()
	if err != nil {
		return nil, err
	}
	var wholes, parts keys.Layer
	for _, k := range l.keys.All() {
		if k.Presets == "" {
			continue
		}
		name := user.Find(k.Name)
		if (name == nil || !name.Value.IsValid()) && !k.ChoosesPart() {
			name = general.Settings.Find(k.Name)
		}
		if name == nil || !name.Value.IsValid() {
			continue
		}
		supplied, err := l.chosen(*name)
		if err != nil {
			return nil, err
		}
		if k.ChoosesPart() {
			parts = append(parts, supplied...)
		} else {
			wholes = append(wholes, supplied...)
		}
	}
	era, err := l.kernelEra(slices.Concat(wholes, user).Find(kernelKey))
	return slices.Concat(general.Settings, era, wholes, parts), err
}

const (
	kernelKey    = "machine.kernel"
	kernelFolder = "kernels"
)

// ChoosesFile tells whether a key's value decides which files lie under a user's settings.
func ChoosesFile(k *keys.Key) bool { return k.Presets != "" || k.Name == kernelKey }

// kernelEra returns the defaults of the last era that began by a Linux release, or else of the first.
func (l *Library) kernelEra(release *keys.Setting) (keys.Layer, error) {
	eras := l.Names(kernelFolder)
	if len(eras) == 0 {
		return nil, nil
	}
	last := len(eras) - 1
	if release != nil && release.Value.IsValid() {
		for last > 0 && settings.LinuxRelease(release.Value.String()).Before(settings.LinuxRelease(eras[last])) {
			last--
		}
	}
	era, err := l.read(kernelFolder+"/"+eras[last]+".toml", "", nil)
	if err != nil {
		return nil, err
	}
	return era.Settings, nil
}
