package keys

import (
	"strings"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// TagDefaults returns what the default tags give to the keys whose names start with prefix.
func (r *Reader) TagDefaults(prefix string) Layer {
	var defaults Layer
	for _, k := range r.Keys.keys {
		if k.fallback != nil && strings.HasPrefix(k.Name, prefix) {
			defaults = append(defaults, r.tagDefault(k))
		}
	}
	return defaults
}

// tagDefault returns the value of a key's default tag. An empty one is the zero value.
func (r *Reader) tagDefault(k *Key) Setting {
	if known, ok := r.tagDefaults[k]; ok {
		return known
	}
	s := k.Zero()
	s.Written = document.Loose(remark.Place{Source: "default tag"}, *k.fallback, isList(k.typ))
	if *k.fallback != "" {
		s.Value, _ = r.value(k, s.Written)
	}
	r.tagDefaults[k] = s
	return s
}
