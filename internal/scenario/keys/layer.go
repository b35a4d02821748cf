package keys

import (
	"reflect"

	"github.com/bufsim/bufsim/internal/scenario/document"
)

// Setting is a key with a checked value.
type Setting struct {
	Key     *Key
	Value   reflect.Value // not valid if what was written was refused
	Written *document.Node
}

// Layer is the settings from one source, such as a preset or a variant.
type Layer []Setting

// Find returns the last setting of a key, which is the one that holds.
func (l Layer) Find(name string) *Setting {
	for i := len(l) - 1; i >= 0; i-- {
		if l[i].Key.Name == name {
			return &l[i]
		}
	}
	return nil
}

func (l Layer) Mentions(name string) bool { return l.Find(name) != nil }

// ApplyTo writes the settings into the struct that their table describes.
func (l Layer) ApplyTo(target reflect.Value) {
	for _, s := range l {
		if s.Value.IsValid() {
			s.Key.set(target, s.Value)
		}
	}
}

// Zero sets the key to its type's zero value.
func (k *Key) Zero() Setting { return Setting{Key: k, Value: reflect.Zero(k.typ)} }
