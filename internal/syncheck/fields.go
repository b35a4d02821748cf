package syncheck

import (
	"reflect"
	"slices"
)

// ShareFields declares all that a struct holds as shared state, so that its author need declare nothing.
// It leaves out the types of the simulator itself, which look after their own.
func (c *Checker) ShareFields(name string, pointer any, isSimulator func(reflect.Type) bool) *State {
	if c == nil {
		return nil
	}
	w := walk{c.newState(), isSimulator, map[uintptr]bool{}}
	w.follow(name, reflect.ValueOf(pointer))
	return w.state
}

type walk struct {
	state       *State
	isSimulator func(reflect.Type) bool
	followed    map[uintptr]bool
}

func (w walk) follow(name string, pointer reflect.Value) {
	if !w.followed[pointer.Pointer()] {
		w.followed[pointer.Pointer()] = true
		w.add(name, pointer.Elem())
	}
}

func (w walk) add(name string, v reflect.Value) {
	t := v.Type()
	if w.leadsToSimulator(t) {
		return
	}
	switch t.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			w.add(name+"."+field.Name, value)
		}
	case reflect.Pointer:
		if !v.IsNil() && w.canQueueSteps(t.Elem()) {
			w.follow(name, v) // calling such a helper is allowed, and touching its data is not
		} else {
			w.state.addReference(name, v)
		}
	case reflect.Interface:
		if held := v.Elem(); held.Kind() == reflect.Pointer && !held.IsNil() && !w.leadsToSimulator(held.Type()) {
			w.follow(name, held)
		}
	case reflect.Slice, reflect.Map:
		w.state.addReference(name, v)
	default:
		if isPlain(t) {
			w.state.numbers = append(w.state.numbers, newNumber(name, v))
		} else if t.Kind() == reflect.Array {
			for i := range v.Len() {
				w.add(name, v.Index(i))
			}
		}
	}
}

func (w walk) leadsToSimulator(t reflect.Type) bool {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return w.isSimulator(t)
}

func (w walk) canQueueSteps(t reflect.Type) bool {
	return t.Kind() == reflect.Struct &&
		slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return w.leadsToSimulator(f.Type) })
}

// isPlain reports whether a type is a boolean, a number or an array of those.
func isPlain(t reflect.Type) bool {
	if t.Kind() == reflect.Array {
		return isPlain(t.Elem())
	}
	return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Complex128
}
