package scenarios

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

// key is one setting, as the tags of its field describe it.
type key struct {
	name  string // in full, such as "postgres.shared_buffers"
	help  string
	typ   reflect.Type
	index []int // the path to its field; nil for a preset's name that no field keeps

	limits    string // the range as the tag spells it
	low, high float64
	choices   func() []string // nil if any word will do. Policies can be registered after the keys are made
	unit      string
	zeroWords []string // stand for the zero value; the first is the proper one
	fallback  *string  // the default tag, in an entry of a list of tables

	presets string          // the folder of bundled files that this key chooses from
	entry   *keyTable       // the keys of each entry, in a list of tables
	partAt  []int           // the path to the struct that holds it, if a word such as "same" can stand for that whole struct
	members func() []string // the names that a table of options allows
	member  string          // one of those, in the key of a single option
}

// keyTable holds the keys of one struct, with those of the structs within it.
type keyTable struct {
	prefix string // of every name
	keys   []*key // in the order of the fields
	byName map[string]*key
	groups map[string]bool // the names of the tables that hold the keys
}

// presetFolders names the keys that choose a file of defaults for a whole setup.
var presetFolders = map[string]string{
	"machine.preset":   "machines",
	"postgres.release": "releases",
	"workload.preset":  "workloads",
}

// Keys returns the full name of every setting.
func Keys() []string { return bundled.keys.names() }

func newKeyTable(prefix string, typ reflect.Type) *keyTable {
	t := &keyTable{prefix: prefix, byName: map[string]*key{}, groups: map[string]bool{}}
	t.addFields(prefix, typ, nil)
	return t
}

func (t *keyTable) addFields(prefix string, typ reflect.Type, index []int) {
	for field := range typ.Fields() {
		path := slices.Concat(index, field.Index)
		name, tagged := field.Tag.Lookup("key")
		switch {
		case !tagged && field.Anonymous:
			t.addFields(prefix, field.Type, path)
		case tagged && isTable(field.Type):
			t.addGroup(prefix+name, field, path)
		case tagged:
			t.add(newKey(prefix+name, field.Type, field.Tag, path))
		}
	}
}

// addGroup adds a struct's keys. One tagged with a folder of presets also gets
// the key "preset", whether or not it has a field to keep the name in.
func (t *keyTable) addGroup(name string, field reflect.StructField, index []int) {
	t.groups[name] = true
	folder := field.Tag.Get("preset")
	if folder != "" {
		chooser := newKey(name+".preset", reflect.TypeFor[string](), field.Tag, nil)
		chooser.presets = folder
		t.add(chooser)
	}
	first := len(t.keys)
	t.addFields(name+".", field.Type, index)
	if folder != "" && field.Tag.Get("or") != "" {
		for _, k := range t.keys[first:] {
			k.partAt = index
		}
	}
}

func (t *keyTable) add(k *key) {
	if first := t.byName[k.name]; first != nil {
		if first.index != nil {
			panic("two fields have the key " + k.name)
		}
		first.index = k.index
		return
	}
	if k.typ.Kind() == reflect.Map {
		t.groups[k.name] = true
	}
	t.keys = append(t.keys, k)
	t.byName[k.name] = k
}

// newKey panics on a faulty tag, which is a mistake in the program.
func newKey(name string, typ reflect.Type, tag reflect.StructTag, index []int) *key {
	k := &key{
		name: name, typ: typ, index: index, presets: presetFolders[name],
		help: tag.Get("help"), unit: tag.Get("unit"), limits: tag.Get("range"),
		zeroWords: words(tag.Get("or")),
		low:       -maxExact, high: maxExact,
	}
	if text, tagged := tag.Lookup("default"); tagged {
		k.fallback = &text
	}
	if choices := words(tag.Get("choices")); choices != nil {
		k.choices = func() []string { return choices }
	}
	switch name {
	case "postgres.policy":
		k.choices = simulatedPolicies
	case policyOptionsKey:
		k.members = optionNames
	}
	if typ.Kind() == reflect.Slice && isTable(typ.Elem()) {
		k.entry = newKeyTable(name+".", typ.Elem())
	}
	if k.limits != "" {
		low, high, _ := strings.Cut(k.limits, "..")
		var lowOK, highOK bool
		k.low, lowOK = k.quantity(low)
		k.high, highOK = k.quantity(high)
		if !lowOK || !highOK {
			panic(fmt.Sprintf("key %s has the faulty range %q", name, k.limits))
		}
	}
	return k
}

// maxExact is the largest number up to which a float64 holds every integer.
const maxExact = float64(1<<53 - 1)

func words(tag string) []string {
	if tag == "" {
		return nil
	}
	return strings.Split(tag, "|")
}

func isText(typ reflect.Type) bool {
	return reflect.PointerTo(typ).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func isTable(typ reflect.Type) bool { return typ.Kind() == reflect.Struct && !isText(typ) }

func isList(typ reflect.Type) bool { return typ.Kind() == reflect.Slice && !isText(typ) }

func isNumber(typ reflect.Type) bool {
	zero := reflect.Zero(typ)
	return !isText(typ) && (zero.CanInt() || zero.CanFloat())
}

// find returns the key of a name in lower case, or nil.
func (t *keyTable) find(name string) *key {
	if k := t.byName[name]; k != nil {
		return k
	}
	if k := t.byName[name+".preset"]; k != nil && k.choosesPart() {
		return k
	}
	group, member := splitName(name)
	if options := t.byName[group]; options != nil && options.members != nil && slices.Contains(options.members(), member) {
		return options.withMember(member)
	}
	return nil
}

func (t *keyTable) names() []string {
	names := make([]string, len(t.keys))
	for i, k := range t.keys {
		names[i] = k.name
	}
	return names
}

// splitName cuts "a.b.c" into "a.b" and "c".
func splitName(name string) (group, last string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

// topTable returns "postgres" for "postgres.shared_buffers".
func topTable(name string) string {
	table, _, _ := strings.Cut(name, ".")
	return table
}

// withMember returns the key of one name in a table of options.
func (k *key) withMember(member string) *key {
	entry := *k
	entry.name, entry.member, entry.typ = k.name+"."+member, member, k.typ.Elem()
	return &entry
}

// choosesPart tells a preset for one part, such as a disk, from one for a whole setup.
func (k *key) choosesPart() bool { return k.presets != "" && presetFolders[k.name] == "" }

// isAbsent tells whether the key belongs to a part that a setup does without.
func (k *key) isAbsent(from reflect.Value) bool {
	return k.partAt != nil && from.FieldByIndex(k.partAt).IsZero()
}

// itemType returns the type of the single values in a list or a table of options.
func (k *key) itemType() reflect.Type {
	typ := k.typ
	for isList(typ) || typ.Kind() == reflect.Map {
		typ = typ.Elem()
	}
	return typ
}

// get reads the key from the struct that its table describes.
func (k *key) get(from reflect.Value) reflect.Value {
	if k.index == nil {
		return reflect.Zero(k.typ)
	}
	field := from.FieldByIndex(k.index)
	if k.member == "" {
		return field
	}
	if value := field.MapIndex(reflect.ValueOf(k.member)); value.IsValid() {
		return value
	}
	return reflect.Zero(k.typ)
}

// of reads the key from a setup.
func (k *key) of(setup *settings.Setup) reflect.Value { return k.get(fieldsOf(setup)) }

func fieldsOf(setup *settings.Setup) reflect.Value { return reflect.ValueOf(setup).Elem() }

func (k *key) set(in, value reflect.Value) {
	if k.index == nil {
		return
	}
	field := in.FieldByIndex(k.index)
	if k.member == "" {
		field.Set(value)
		return
	}
	options := reflect.MakeMap(field.Type()) // a copy, since other setups share the old one
	for name, old := range field.Seq2() {
		options.SetMapIndex(name, old)
	}
	options.SetMapIndex(reflect.ValueOf(k.member), value)
	field.Set(options)
}

// number returns an integer or a float as a float64.
func number(value reflect.Value) float64 {
	if value.CanInt() {
		return float64(value.Int())
	}
	return value.Float()
}

func isWhole(x float64) bool { return x == math.Trunc(x) }
