package settings

import (
	"fmt"
	"reflect"
	"strconv"
)

// WithStandIns returns s with the value of its warm tag in each key that has one. Setups
// that are then equal can share a warm-up. A key without the tag always counts.
func (s Setup) WithStandIns() Setup {
	setStandIns(reflect.ValueOf(&s).Elem())
	return s
}

func setStandIns(v reflect.Value) {
	switch {
	case v.Kind() == reflect.Slice && v.Len() > 0 && v.Type().Elem().Kind() == reflect.Struct:
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v)) // the original is shared
		for i := range v.Len() {
			setStandIns(v.Index(i))
		}
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if text, declared := field.Tag.Lookup("warm"); declared {
				setStandIn(value, text)
			} else if field.IsExported() {
				setStandIns(value)
			}
		}
	}
}

// setStandIn panics on a faulty tag, which is a mistake in the program.
func setStandIn(v reflect.Value, text string) {
	number, err := strconv.ParseInt(text, 10, 64)
	switch {
	case text == "":
		v.SetZero()
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Bool && text == "true":
		v.SetBool(true)
	case v.CanInt() && err == nil:
		v.SetInt(number)
	default:
		panic(fmt.Sprintf("a %v cannot have the warm tag %q", v.Type(), text))
	}
}
