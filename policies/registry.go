// Package policies decides which buffer to evict, and how that choice is locked.
package policies

// Design describes a replacement policy.
type Design struct {
	Name    string
	Summary string
}

// All returns every policy, in the order that `bufsim list` shows.
func All() []Design {
	return []Design{{Name: "clock-sweep"}, {Name: "lru"}, {Name: "arc-8.0"}, {Name: "2q-8.0"}}
}
