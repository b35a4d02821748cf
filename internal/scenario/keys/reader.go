package keys

import (
	"strings"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// Reader turns documents into checked values, and collects what is wrong with them.
type Reader struct {
	Keys     *Table
	Mistakes remark.List
	Warnings remark.List

	presetNames func(folder string) []string
	tagDefaults map[*Key]Setting
	doubtful    map[string]bool
}

// NewReader returns a reader of a table's keys. presetNames lists the files that a preset's key can name.
func NewReader(table *Table, presetNames func(folder string) []string) *Reader {
	return &Reader{Keys: table, presetNames: presetNames, tagDefaults: map[*Key]Setting{}, doubtful: map[string]bool{}}
}

// Doubt notes that a value of a key, or of a whole table at the top, was refused.
func (r *Reader) Doubt(name string) { r.doubtful[name] = true }

// IsDoubtful tells that complaints about combinations with a key would only mislead.
func (r *Reader) IsDoubtful(name string) bool { return r.doubtful[name] || r.doubtful[TopTable(name)] }

// Layer reads the entries of a table whose keys all start with prefix.
func (r *Reader) Layer(prefix string, entries []*document.Node) (l Layer, ok bool) {
	return r.layerOf(r.Keys, prefix, entries)
}

func (r *Reader) layerOf(keys *Table, prefix string, entries []*document.Node) (l Layer, ok bool) {
	ok = true
	known := r.eachKeyOf(keys, prefix, entries, func(k *Key, n *document.Node) {
		s := r.Setting(k, n)
		ok = ok && s.Value.IsValid()
		l = append(l, s)
	})
	return l, ok && known
}

// Setting checks what was written for a key.
func (r *Reader) Setting(k *Key, n *document.Node) Setting {
	value, ok := r.value(k, n)
	if ok {
		return Setting{k, value, n}
	}
	r.Doubt(k.Name)
	if k.Presets != "" || k.entry != nil {
		r.Doubt(TopTable(k.Name))
	}
	return Setting{Key: k, Written: n}
}

// EachKey calls visit for each key among the entries, whether it is written as
// a.b, as "a.b" or as b in a table a. It tells whether all were sound.
func (r *Reader) EachKey(entries []*document.Node, visit func(*Key, *document.Node)) bool {
	return r.eachKeyOf(r.Keys, "", entries, visit)
}

func (r *Reader) eachKeyOf(keys *Table, prefix string, entries []*document.Node, visit func(*Key, *document.Node)) bool {
	seen, sound := map[string]*document.Node{}, true
	var walk func(prefix string, entries []*document.Node)
	walk = func(prefix string, entries []*document.Node) {
		for _, n := range entries {
			name := prefix + strings.ToLower(n.Name)
			k := keys.Find(name)
			switch {
			case n.IsTable() && keys.groups[name]:
				walk(name+".", n.Children)
			case k == nil:
				sound = r.unknownKey(keys, name, n) && sound
			case seen[k.Name] != nil:
				r.Mistakes.Add(n.At, "%s is already set on line %d", remark.Excerpt(k.Name), seen[k.Name].At.Line)
				sound = false
			default:
				seen[k.Name] = n
				visit(k, n)
			}
		}
	}
	walk(prefix, entries)
	return sound
}
