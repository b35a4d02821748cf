package sim

import "reflect"

// State lists the variables that outlast a warm-up. A model registers them as
// it is built; a Snapshot then carries them to another model built the same way.
type State struct {
	savers    []func() any
	restorers []func(any)
}

// Snapshot is a copy of a State's variables. Any number of models may restore it.
//
// Deprecated: It is for bufsim's own use, and will keep working.
type Snapshot []any

// Keep registers a plain variable, or a map or a slice of plain values. A plain value holds no pointers, slices or maps.
func Keep[T any](s *State, variable *T) { KeepWith(s, variable, shallowCopy) }

func shallowCopy[T any](value T) T {
	switch v := reflect.ValueOf(&value).Elem(); {
	case v.Kind() == reflect.Slice && !v.IsNil():
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
	case v.Kind() == reflect.Map && !v.IsNil():
		clone := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, element := range v.Seq2() {
			clone.SetMapIndex(key, element)
		}
		v.Set(clone)
	}
	return value
}

// KeepSlice registers a slice whose elements hold no pointers, slices or maps.
func KeepSlice[T any](s *State, variable *[]T) {
	s.savers = append(s.savers, func() any { return append(Large[T](len(*variable))[:0], *variable...) })
	s.restorers = append(s.restorers, func(saved any) { *variable = append((*variable)[:0], saved.([]T)...) })
}

// KeepWith registers any variable, given a function that copies it in depth, such as maps.Clone.
func KeepWith[T any](s *State, variable *T, clone func(T) T) {
	s.savers = append(s.savers, func() any { return clone(*variable) })
	s.restorers = append(s.restorers, func(saved any) { *variable = clone(saved.(T)) })
}

// Save copies the variables.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (s *State) Save() Snapshot {
	snapshot := make(Snapshot, len(s.savers))
	for i, save := range s.savers {
		snapshot[i] = save()
	}
	return snapshot
}

// Restore sets the variables from a snapshot.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (s *State) Restore(snapshot Snapshot) {
	if len(snapshot) != len(s.restorers) {
		Fail("a snapshot of %d variables does not fit a model with %d; what is kept must not depend on the clients, or on a setting with a warm tag", len(snapshot), len(s.restorers))
	}
	for i, restore := range s.restorers {
		restore(snapshot[i])
	}
}
