package scenarios

import (
	"encoding"
	"reflect"
	"slices"
	"strings"
)

// value converts and checks what was written for a key.
func (r *reader) value(k *key, n *node) (reflect.Value, bool) {
	value := reflect.New(k.typ).Elem()
	return value, r.convert(k, n, value)
}

func (r *reader) convert(k *key, n *node, into reflect.Value) bool {
	switch typ := into.Type(); {
	case n.scalar != nil && indexFold(k.zeroWords, strings.TrimSpace(n.text)) >= 0:
		return true
	case isList(typ):
		return r.convertList(k, n, into)
	case isTable(typ) && n.isTable():
		return r.convertEntry(k, n, into)
	case n.scalar == nil || isTable(typ) || typ.Kind() == reflect.Map:
		return r.refuse(k, n)
	case isText(typ):
		err := into.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(excerpt(n.text)))
		if err != nil {
			r.mistakes.add(n.at, "%s: %v", k.name, err)
		}
		return err == nil
	case typ.Kind() == reflect.String:
		return r.convertWord(k, n, into)
	case typ.Kind() == reflect.Bool:
		truth, ok := parseBool(n.text)
		into.SetBool(truth)
		return ok || r.refuse(k, n)
	}
	return r.convertNumber(k, n, into)
}

// refuse says what would be right, and returns false.
func (r *reader) refuse(k *key, n *node) bool {
	r.mistakes.add(n.at, "%s must be %s, not %s", k.name, k.expected(), n)
	return false
}

func (r *reader) convertList(k *key, n *node, into reflect.Value) bool {
	items, ok := n.items(), true
	if len(items) > 0 {
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	}
	for i, item := range items {
		ok = r.convert(k, item, into.Index(i)) && ok
	}
	return ok
}

// convertEntry fills one entry of a list of tables.
func (r *reader) convertEntry(k *key, n *node, into reflect.Value) bool {
	given, ok := r.layer(k.entry, k.entry.prefix, n.children)
	for _, field := range k.entry.keys {
		switch {
		case given.mentions(field.name), field.typ.Kind() == reflect.Map:
		case field.fallback != nil:
			field.set(into, r.tagDefault(field).value)
		default:
			_, name := splitName(field.name)
			r.mistakes.add(n.at, "this %s needs the key %s", k.name, name)
			ok = false
		}
	}
	given.applyTo(into)
	return ok
}

// tagDefault returns the value of a key's default tag. An empty one is the zero value.
func (r *reader) tagDefault(k *key) setting {
	if known, ok := r.tagDefaults[k]; ok {
		return known
	}
	s := setting{key: k, value: reflect.Zero(k.typ)}
	if *k.fallback != "" {
		s.value, _ = r.value(k, looseValue(place{source: "default tag"}, *k.fallback, isList(k.typ)))
	}
	r.tagDefaults[k] = s
	return s
}

func (r *reader) convertWord(k *key, n *node, into reflect.Value) bool {
	choices := r.library.choices(k)
	if choices == nil {
		into.SetString(n.text)
		return true
	}
	word := strings.TrimSpace(n.text)
	chosen := indexFold(choices, word)
	if chosen < 0 {
		chosen = indexFold(choices, strings.TrimSuffix(word, ".0")) // release 18.0
	}
	if truth, isBool := parseBool(word); chosen < 0 && isBool { // huge_pages = true, as PostgreSQL allows
		chosen = slices.Index(choices, map[bool]string{true: "on", false: "off"}[truth])
	}
	if chosen >= 0 {
		into.SetString(choices[chosen])
		return true
	}
	if r.mistakes.full() {
		return r.refuse(k, n) // it will not be shown, so spare the search
	}
	r.mistakes.add(n.at, "%s cannot be %s%s", k.name, n, alternatives(word, choices))
	return false
}

func (r *reader) convertNumber(k *key, n *node, into reflect.Value) bool {
	var amount float64
	var ok bool
	switch written := n.scalar.(type) {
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
func (k *key) expected() string {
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
	case k.presets != "":
		kind = "the name of one of the bundled " + k.presets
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
		kind += " or " + quote(k.zeroWords[0])
	}
	return kind
}

func (k *key) unitHint() string {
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

// looseValue reads a value from outside a TOML file, where text needs no quotes
// and, if a list is wanted, a list needs no brackets.
func looseValue(at place, text string, wantList bool) *node {
	text = strings.TrimSpace(text)
	var faults remarks
	if root := parseDocument(at.source, "value = "+text, &faults); len(faults.list) == 0 && len(root.children) == 1 {
		root.relocate(at)
		return root.children[0]
	}
	inner, opened := strings.CutPrefix(text, "[")
	inner, closed := strings.CutSuffix(inner, "]")
	if bracketed := opened && closed; !bracketed && !wantList {
		return &node{at: at, scalar: text, text: text}
	}
	list := &node{at: at}
	for item := range strings.SplitSeq(inner, ",") {
		if item = strings.Trim(item, ` "'`); item != "" {
			list.children = append(list.children, &node{at: at, scalar: item, text: item})
		}
	}
	return list
}

func (n *node) relocate(at place) {
	n.at = at
	for _, child := range n.children {
		child.relocate(at)
	}
}
