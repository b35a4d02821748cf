package scenarios

import (
	"reflect"
	"strings"
)

// reader turns documents into checked values, and collects what is wrong with them.
type reader struct {
	library     *library
	mistakes    remarks
	warnings    remarks
	tagDefaults map[*key]setting

	// doubtful holds the keys, and whole tables, whose values were refused.
	// Complaints about combinations with them would only mislead.
	doubtful map[string]bool
}

func newReader(l *library) *reader {
	return &reader{library: l, tagDefaults: map[*key]setting{}, doubtful: map[string]bool{}}
}

// setting is a key with a checked value.
type setting struct {
	key     *key
	value   reflect.Value // not valid if what was written was refused
	written *node
}

// layer is the settings from one source, such as a preset or a variant.
type layer []setting

// find returns the last setting of a key, which is the one that holds.
func (l layer) find(name string) *setting {
	for i := len(l) - 1; i >= 0; i-- {
		if l[i].key.name == name {
			return &l[i]
		}
	}
	return nil
}

func (l layer) mentions(name string) bool { return l.find(name) != nil }

func (l layer) applyTo(target reflect.Value) {
	for _, s := range l {
		if s.value.IsValid() {
			s.key.set(target, s.value)
		}
	}
}

// layer reads the entries of a table whose keys all start with prefix.
func (r *reader) layer(keys *keyTable, prefix string, entries []*node) (l layer, ok bool) {
	ok = true
	known := r.eachKey(keys, prefix, entries, func(k *key, n *node) {
		s := r.setting(k, n)
		ok = ok && s.value.IsValid()
		l = append(l, s)
	})
	return l, ok && known
}

func (r *reader) setting(k *key, n *node) setting {
	value, ok := r.value(k, n)
	if ok {
		return setting{k, value, n}
	}
	r.doubtful[k.name] = true
	if k.presets != "" || k.entry != nil {
		r.doubtful[topTable(k.name)] = true
	}
	return setting{key: k, written: n}
}

// eachKey calls visit for each key among the entries, whether it is written as
// a.b, as "a.b" or as b in a table a. It tells whether all were sound.
func (r *reader) eachKey(keys *keyTable, prefix string, entries []*node, visit func(*key, *node)) bool {
	seen, sound := map[string]*node{}, true
	var walk func(prefix string, entries []*node)
	walk = func(prefix string, entries []*node) {
		for _, n := range entries {
			name := prefix + strings.ToLower(n.name)
			k := keys.find(name)
			switch {
			case n.isTable() && keys.groups[name]:
				walk(name+".", n.children)
			case k == nil:
				sound = r.unknownKey(keys, name, n) && sound
			case seen[k.name] != nil:
				r.mistakes.add(n.at, "%s is already set on line %d", excerpt(k.name), seen[k.name].at.line)
				sound = false
			default:
				seen[k.name] = n
				visit(k, n)
			}
		}
	}
	walk(prefix, entries)
	return sound
}
