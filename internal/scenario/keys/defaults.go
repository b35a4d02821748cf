package keys

import (
	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// tagDefault returns the value of a key's default tag. An empty one is the zero value.
func (r *Reader) tagDefault(k *Key) Setting {
	if known, ok := r.tagDefaults[k]; ok {
		return known
	}
	s := k.Zero()
	if *k.fallback != "" {
		s.Value, _ = r.value(k, document.Loose(remark.Place{Source: "default tag"}, *k.fallback, isList(k.typ)))
	}
	r.tagDefaults[k] = s
	return s
}
