package scenarios

import (
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bufsim/bufsim/internal/settings"
)

// plain returns a key's value as JSON holds it: int64, float64, bool, a string
// in its one proper spelling, or lists and maps of those.
func (k *key) plain(value reflect.Value) any {
	switch typ := value.Type(); {
	case k.zeroWords != nil && value.IsZero():
		return k.zeroWords[0]
	case isList(typ):
		items := make([]any, value.Len())
		for i := range items {
			items[i] = k.plain(value.Index(i))
		}
		return items
	case isTable(typ):
		return k.entry.plain(value)
	case typ.Kind() == reflect.Map:
		options := map[string]any{}
		for name, option := range value.Seq2() {
			options[name.String()] = k.plain(option)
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
		return spellBytes(v)
	case settings.Pages:
		return spellBytes(v.Bytes())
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

// plain returns every key of a struct as nested maps. It leaves out a zero that
// stands for an empty default tag, since that may lie outside the key's range.
func (t *keyTable) plain(from reflect.Value) map[string]any {
	values := map[string]any{}
	for _, k := range t.keys {
		if unset := k.fallback != nil && *k.fallback == "" && k.get(from).IsZero(); !unset && k.index != nil {
			t.store(values, k, from)
		}
	}
	return values
}

// store puts a key's value into nested maps. An absent part becomes its word.
func (t *keyTable) store(values map[string]any, k *key, from reflect.Value) {
	name, value := k.name, k.plain(k.get(from))
	if k.isAbsent(from) {
		name, _ = splitName(k.name)
		value = t.find(name).zeroWords[0]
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

// spell writes a key's value as TOML.
func (k *key) spell(value reflect.Value) string { return spellTOML(k.plain(value)) }

func spellTOML(plain any) string {
	var parts []string
	switch value := plain.(type) {
	case string:
		return quote(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, spellName(name)+" = "+spellTOML(value[name]))
		}
		if parts == nil {
			return "{}"
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	list := reflect.ValueOf(plain)
	if list.Kind() != reflect.Slice {
		return fmt.Sprint(plain)
	}
	for _, item := range list.Seq2() {
		parts = append(parts, spellTOML(item.Interface()))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// quote writes a TOML string. Go's own escapes, such as \a, are not TOML's.
func quote(text string) string {
	var quoted strings.Builder
	for _, letter := range text {
		switch {
		case letter == '"' || letter == '\\':
			quoted.WriteString(`\` + string(letter))
		case letter == '\n':
			quoted.WriteString(`\n`)
		case unicode.IsControl(letter):
			fmt.Fprintf(&quoted, `\u%04x`, letter)
		default:
			quoted.WriteRune(letter)
		}
	}
	return `"` + quoted.String() + `"`
}

var bareName = regexp.MustCompile(`^[\w-]+$`)

// spellName writes one part of a key.
func spellName(name string) string {
	if bareName.MatchString(name) {
		return name
	}
	return quote(name)
}

// spellPath writes a dotted key.
func spellPath(name string) string {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		parts[i] = spellName(part)
	}
	return strings.Join(parts, ".")
}
