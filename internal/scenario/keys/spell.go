package keys

import (
	"encoding"
	"fmt"
	"reflect"
	"strings"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/settings"
)

// Plain returns a key's value as JSON holds it: int64, float64, bool, a string
// in its one proper spelling, or lists and maps of those.
func (k *Key) Plain(value reflect.Value) any {
	switch typ := value.Type(); {
	case k.zeroWords != nil && value.IsZero():
		return k.ZeroWord()
	case isList(typ):
		items := make([]any, value.Len())
		for i := range items {
			items[i] = k.Plain(value.Index(i))
		}
		return items
	case isTable(typ):
		return k.entry.Plain(value)
	case typ.Kind() == reflect.Map:
		options := map[string]any{}
		for name, option := range value.Seq2() {
			options[name.String()] = k.Plain(option)
		}
		return options
	}
	return plainScalar(value)
}

func plainScalar(value reflect.Value) any {
	switch v := value.Interface().(type) {
	case encoding.TextMarshaler:
		text, _ := v.MarshalText() // a value that was read from text can be written
		return string(text)
	case settings.Bytes:
		return SpellBytes(v, settings.TB)
	case settings.Pages:
		return SpellBytes(v.Bytes(), settings.TB)
	}
	switch {
	case value.Type() == timeType || isText(value.Type()):
		return fmt.Sprint(value.Interface())
	case value.Kind() == reflect.Bool:
		return value.Bool()
	case value.Kind() == reflect.String:
		return value.String()
	case value.CanFloat():
		return value.Float()
	}
	return int64(number(value))
}

// Plain returns every key of a struct as nested maps. From an entry of a list it leaves out
// a zero that stands for an empty default tag, since that may lie outside the key's range.
func (t *Table) Plain(from reflect.Value) map[string]any {
	values := map[string]any{}
	for _, k := range t.keys {
		if unset := t.prefix != "" && k.fallback != nil && *k.fallback == "" && k.get(from).IsZero(); !unset && k.index != nil {
			t.store(values, k, from)
		}
	}
	return values
}

// store puts a key's value into nested maps. An absent part becomes its word.
func (t *Table) store(values map[string]any, k *Key, from reflect.Value) {
	name, value := k.Name, k.Plain(k.get(from))
	if k.IsAbsent(from) {
		name, _ = SplitName(k.Name)
		value = t.Find(name).ZeroWord()
	}
	nest(values, strings.TrimPrefix(name, t.prefix), value)
}

// nest stores a value under a dotted name.
func nest(table map[string]any, name string, value any) {
	group, rest, dotted := strings.Cut(name, ".")
	if !dotted {
		table[name] = value
		return
	}
	inner, exists := table[group].(map[string]any)
	if !exists {
		inner = map[string]any{}
		table[group] = inner
	}
	nest(inner, rest, value)
}

// Spell writes a key's value as TOML.
func (k *Key) Spell(value reflect.Value) string { return document.Spell(k.Plain(value)) }

// Spelling writes a setting's value as TOML, in the unit that it was given in.
func (s Setting) Spelling() string {
	proper := s.Key.Plain(s.Value)
	if _, hasUnit := proper.(string); hasUnit && s.Key.TakesNumber() {
		if given, isText := s.Written.Scalar.(string); isText {
			return document.Quote(given)
		}
	}
	return document.Spell(proper)
}

// Label returns the value as a single one of JSON: an int64, a float64, a bool or a canonical string.
func (s Setting) Label() any {
	switch plain := s.Key.Plain(s.Value); plain.(type) {
	case []any, map[string]any:
		return document.Spell(plain)
	default:
		return plain
	}
}

// Differences returns, as nested maps, the keys of one setup that have another value in an earlier one.
func Differences(from, to *settings.Setup) map[string]any {
	changes := map[string]any{}
	for _, k := range Setup.All() {
		if !reflect.DeepEqual(k.Of(to).Interface(), k.Of(from).Interface()) {
			Setup.store(changes, k, FieldsOf(to))
		}
	}
	return changes
}

// Commented writes a key's help and a value as comments. The value's line begins with start.
func (k *Key) Commented(start string, value reflect.Value) string {
	text := "# " + k.help + "\n"
	if k.choices != nil {
		text += "# Choices: " + strings.Join(k.choices(), ", ") + ".\n"
	}
	return text + start + commentedValue(k, value) + "\n"
}

// commentedValue gives each entry of a list of tables its own line.
func commentedValue(k *Key, value reflect.Value) string {
	entries, isList := k.Plain(value).([]any)
	if k.entry == nil || !isList {
		return k.Spell(value)
	}
	text := "[\n"
	for _, entry := range k.withoutDefaults(entries) {
		text += "#   " + document.Spell(entry) + ",\n"
	}
	return text + "# ]"
}

// withoutDefaults drops from a list's entries the keys that are at their defaults, which would bury the others.
func (k *Key) withoutDefaults(entries []any) []any {
	for _, entry := range entries {
		values := entry.(map[string]any)
		for _, field := range k.entry.keys {
			_, name := SplitName(field.Name)
			if inner, isList := values[name].([]any); isList && field.entry != nil {
				field.withoutDefaults(inner)
			} else if field.fallback != nil && fmt.Sprint(values[name]) == *field.fallback {
				delete(values, name)
			}
		}
	}
	return entries
}
