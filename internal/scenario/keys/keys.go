// Package keys is the table of settings that the struct tags of internal/settings describe.
// It checks what is written for each key, with its range and units, and spells the value again.
package keys

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

// Key is one setting, as the tags of its field describe it.
type Key struct {
	Name  string // in full, such as "postgres.shared_buffers"
	help  string
	typ   reflect.Type
	index []int // the path to its field; nil for a preset's name that no field keeps

	limits    string // the range as the tag spells it
	low, high float64
	choices   func() []string // nil if any word will do. Policies can be registered after the keys are made
	unit      string
	zeroWords []string // stand for the zero value; the first is the proper one
	fallback  *string  // the default tag

	Presets string          // the folder of bundled files that this key chooses from
	entry   *Table          // the keys of each entry, in a list of tables
	partAt  []int           // the path to the struct that holds it, if a word such as "same" can stand for that whole struct
	members func() []string // the names that a table of options allows
	member  string          // one of those, in the key of a single option
}

// Table holds the keys of one struct, with those of the structs within it.
type Table struct {
	prefix string // of every name
	keys   []*Key // in the order of the fields
	byName map[string]*Key
	groups map[string]bool // the names of the tables that hold the keys
}

// presetFolders names the keys that choose a file of defaults for a whole setup.
var presetFolders = map[string]string{
	"machine.preset":   "machines",
	"postgres.release": "releases",
	"workload.preset":  "workloads",
}

// TableOf returns the keys of the struct T. It panics on a faulty tag.
func TableOf[T any]() *Table { return newKeyTable("", reflect.TypeFor[T]()) }

// All returns the keys in the order of their fields.
func (t *Table) All() []*Key { return t.keys }

func newKeyTable(prefix string, typ reflect.Type) *Table {
	t := &Table{prefix: prefix, byName: map[string]*Key{}, groups: map[string]bool{}}
	t.addFields(prefix, typ, nil)
	return t
}

func (t *Table) addFields(prefix string, typ reflect.Type, index []int) {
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
func (t *Table) addGroup(name string, field reflect.StructField, index []int) {
	t.groups[name] = true
	folder := field.Tag.Get("preset")
	if folder != "" {
		chooser := newKey(name+".preset", reflect.TypeFor[string](), field.Tag, nil)
		chooser.Presets = folder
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

func (t *Table) add(k *Key) {
	if first := t.byName[k.Name]; first != nil {
		if first.index != nil {
			panic("two fields have the key " + k.Name)
		}
		first.index = k.index
		return
	}
	if k.typ.Kind() == reflect.Map {
		t.groups[k.Name] = true
	}
	t.keys = append(t.keys, k)
	t.byName[k.Name] = k
}

// newKey panics on a faulty tag, which is a mistake in the program.
func newKey(name string, typ reflect.Type, tag reflect.StructTag, index []int) *Key {
	k := &Key{
		Name: name, typ: typ, index: index, Presets: presetFolders[name],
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
	case PolicyOptions:
		k.members = OptionNames
	}
	if typ.Kind() == reflect.Slice && isTable(typ.Elem()) {
		k.entry = newKeyTable(name+".", typ.Elem())
	} else if isTable(typ) {
		k.entry = newKeyTable(name+".", typ)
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

// Find returns the key of a name in lower case, or nil.
func (t *Table) Find(name string) *Key {
	if k := t.byName[name]; k != nil {
		return k
	}
	if k := t.byName[name+".preset"]; k != nil && k.ChoosesPart() {
		return k
	}
	group, member := SplitName(name)
	if options := t.byName[group]; options != nil && options.members != nil && slices.Contains(options.members(), member) {
		return options.withMember(member)
	}
	return nil
}

// Names returns the full name of every key.
func (t *Table) Names() []string {
	names := make([]string, len(t.keys))
	for i, k := range t.keys {
		names[i] = k.Name
	}
	return names
}

// SplitName cuts "a.b.c" into "a.b" and "c".
func SplitName(name string) (group, last string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

// TopTable returns "postgres" for "postgres.shared_buffers".
func TopTable(name string) string {
	table, _, _ := strings.Cut(name, ".")
	return table
}

// withMember returns the key of one name in a table of options.
func (k *Key) withMember(member string) *Key {
	entry := *k
	entry.Name, entry.member, entry.typ = k.Name+"."+member, member, k.typ.Elem()
	return &entry
}

// ChoosesPart tells a preset for one part, such as a disk, from one for a whole setup.
func (k *Key) ChoosesPart() bool { return k.Presets != "" && presetFolders[k.Name] == "" }

// IsAbsent tells whether the key belongs to a part that a setup does without.
func (k *Key) IsAbsent(from reflect.Value) bool {
	return k.partAt != nil && from.FieldByIndex(k.partAt).IsZero()
}

// HasField is false for a preset's name that the setup does not keep.
func (k *Key) HasField() bool { return k.index != nil }

// ZeroWord returns the word that stands for the key's zero value, such as "auto", or "" if it has none.
func (k *Key) ZeroWord() string {
	if k.zeroWords == nil {
		return ""
	}
	return k.zeroWords[0]
}

// TakesList tells whether the key's value is a list.
func (k *Key) TakesList() bool { return isList(k.typ) }

// TakesTables tells whether the key's value is a list of tables.
func (k *Key) TakesTables() bool { return k.entry != nil }

// TakesNumber tells whether the key's value is a number, a size or a time.
func (k *Key) TakesNumber() bool { return isNumber(k.typ) }

// itemType returns the type of the single values in a list or a table of options.
func (k *Key) itemType() reflect.Type {
	typ := k.typ
	for isList(typ) || typ.Kind() == reflect.Map {
		typ = typ.Elem()
	}
	return typ
}

// get reads the key from the struct that its table describes.
func (k *Key) get(from reflect.Value) reflect.Value {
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

// Of reads the key from a setup.
func (k *Key) Of(setup *settings.Setup) reflect.Value { return k.get(FieldsOf(setup)) }

// FieldsOf returns a setup in the form in which keys read and write it.
func FieldsOf(setup *settings.Setup) reflect.Value { return reflect.ValueOf(setup).Elem() }

func (k *Key) set(in, value reflect.Value) {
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

// Setup has the keys of settings.Setup.
var Setup = TableOf[settings.Setup]()

// TopTables returns the names of the tables that lie in no other.
func (t *Table) TopTables() []string {
	return slices.DeleteFunc(t.groupNames(), func(name string) bool { return name != TopTable(name) })
}

// groupNames returns the names of the tables, in a fixed order.
func (t *Table) groupNames() []string {
	var names []string
	for _, k := range t.keys {
		if group, _ := SplitName(k.Name); t.groups[group] && !slices.Contains(names, group) {
			names = append(names, group)
		}
	}
	return names
}
