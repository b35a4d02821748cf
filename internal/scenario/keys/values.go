package keys

import (
	"encoding"
	"reflect"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// value converts and checks what was written for a key.
func (r *Reader) value(k *Key, n *document.Node) (reflect.Value, bool) {
	value := reflect.New(k.typ).Elem()
	return value, r.convert(k, n, value)
}

func (r *Reader) convert(k *Key, n *document.Node, into reflect.Value) bool {
	switch typ := into.Type(); {
	case n.Scalar != nil && remark.IndexFold(k.zeroWords, strings.TrimSpace(n.Text)) >= 0:
		return true
	case isList(typ):
		return r.convertList(k, n, into)
	case isTable(typ) && n.IsTable():
		return r.convertEntry(k, n, into)
	case n.Scalar == nil || isTable(typ) || typ.Kind() == reflect.Map:
		return r.refuse(k, n)
	case isText(typ):
		err := into.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(remark.Excerpt(n.Text)))
		if err != nil {
			r.Mistakes.Add(n.At, "%s: %v", k.Name, err)
		}
		return err == nil
	case typ.Kind() == reflect.String:
		return r.convertWord(k, n, into)
	case typ.Kind() == reflect.Bool:
		truth, ok := parseBool(n.Text)
		into.SetBool(truth)
		return ok || r.refuse(k, n)
	}
	return r.convertNumber(k, n, into)
}

// refuse says what would be right, and returns false.
func (r *Reader) refuse(k *Key, n *document.Node) bool {
	r.Mistakes.Add(n.At, "%s must be %s, not %s", k.Name, k.expected(), n)
	return false
}

func (r *Reader) convertList(k *Key, n *document.Node, into reflect.Value) bool {
	items, ok := n.Items(), true
	if len(items) > 0 {
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	}
	for i, item := range items {
		ok = r.convert(k, item, into.Index(i)) && ok
	}
	return ok
}

// convertEntry fills one entry of a list of tables.
func (r *Reader) convertEntry(k *Key, n *document.Node, into reflect.Value) bool {
	given, ok := r.layerOf(k.entry, k.entry.prefix, n.Children)
	for _, field := range k.entry.keys {
		switch {
		case given.Mentions(field.Name), field.typ.Kind() == reflect.Map:
		case field.fallback != nil:
			field.set(into, r.tagDefault(field).Value)
		default:
			_, name := SplitName(field.Name)
			r.Mistakes.Add(n.At, "this %s needs the key %s", k.Name, name)
			ok = false
		}
	}
	given.ApplyTo(into)
	return ok
}

func (r *Reader) convertWord(k *Key, n *document.Node, into reflect.Value) bool {
	choices := r.Choices(k)
	if choices == nil {
		into.SetString(n.Text)
		return true
	}
	word := strings.TrimSpace(n.Text)
	chosen := remark.IndexFold(choices, word)
	if chosen < 0 {
		chosen = remark.IndexFold(choices, strings.TrimSuffix(word, ".0")) // release 18.0
	}
	if truth, isBool := parseBool(word); chosen < 0 && isBool { // huge_pages = true, as PostgreSQL allows
		chosen = slices.Index(choices, map[bool]string{true: "on", false: "off"}[truth])
	}
	if chosen >= 0 {
		into.SetString(choices[chosen])
		return true
	}
	if r.Mistakes.Full() {
		return r.refuse(k, n) // it will not be shown, so spare the search
	}
	r.Mistakes.Add(n.At, "%s cannot be %s%s", k.Name, n, remark.Alternatives(word, choices))
	return false
}

func (r *Reader) convertNumber(k *Key, n *document.Node, into reflect.Value) bool {
	var amount float64
	var ok bool
	switch written := n.Scalar.(type) {
	case int64:
		amount, ok = k.inUnit(float64(written), "")
	case float64:
		amount, ok = k.inUnit(written, "")
	case string:
		amount, ok = k.quantity(written)
	}
	inRange := amount >= k.low && amount <= k.high // false for NaN
	if !ok || !inRange {
		return r.refuse(k, n)
	}
	into.Set(reflect.ValueOf(amount + 0).Convert(into.Type())) // adding 0 turns -0 into 0
	fits := into.CanFloat() || (isWhole(amount) && number(into) == amount)
	return fits || r.refuse(k, n)
}

// expected describes one value that the key allows.
func (k *Key) expected() string {
	typ := k.itemType()
	limits := ""
	if k.limits != "" {
		limits = " from " + strings.Replace(k.limits, "..", " to ", 1)
	}
	var kind string
	switch {
	case isTable(typ):
		kind = "a table"
	case k.typ.Kind() == reflect.Map:
		kind = "a table of names and numbers" + limits
	case k.choices != nil:
		kind = "one of " + strings.Join(k.choices(), ", ")
	case k.Presets != "":
		kind = "the name of one of the bundled " + k.Presets
	case typ.Kind() == reflect.Bool:
		kind = "true or false"
	case !isNumber(typ):
		kind = "text"
	case typ == timeType:
		kind = "a time" + limits + " (" + k.unitHint() + ")"
	case typ == bytesType || typ == pagesType:
		kind = "a size" + limits + " (" + k.unitHint() + ")"
	case reflect.Zero(typ).CanFloat():
		kind = "a number" + limits
	default:
		kind = "a whole number" + limits
	}
	if k.zeroWords != nil {
		kind += " or " + document.Quote(k.ZeroWord())
	}
	return kind
}

func (k *Key) unitHint() string {
	units, _ := unitsOf(k.itemType())
	names := make([]string, len(units))
	for i, u := range units {
		names[i] = u.name
	}
	hint := "units " + strings.Join(names, ", ")
	if k.unit != "" {
		return hint + "; a bare number is " + k.unit
	} else if k.itemType() == pagesType {
		return hint + "; a bare number is 8kB pages"
	}
	return hint
}

// Choices returns the words that a key allows, or nil if it allows any.
func (r *Reader) Choices(k *Key) []string {
	if k.Presets != "" {
		return append([]string{}, r.presetNames(k.Presets)...)
	}
	if k.choices == nil {
		return nil
	}
	return k.choices()
}
