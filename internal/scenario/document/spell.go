package document

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Spell writes a string, a number or a bool, or lists and maps of those, as TOML on one line.
func Spell(plain any) string {
	var parts []string
	switch value := plain.(type) {
	case string:
		return Quote(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, spellName(name)+" = "+Spell(value[name]))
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
		parts = append(parts, Spell(item.Interface()))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// Quote writes a TOML string. Go's own escapes, such as \a, are not TOML's.
func Quote(text string) string {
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
	return Quote(name)
}

// SpellPath writes a dotted key.
func SpellPath(name string) string {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		parts[i] = spellName(part)
	}
	return strings.Join(parts, ".")
}
