package explain

import (
	"cmp"
	"maps"
	"slices"
)

// sortLargestFirst keeps equal items in their order.
func sortLargestFirst[T any, Size cmp.Ordered](items []T, size func(T) Size) {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(size(b), size(a)) })
}

// largestFirst returns a map's keys in the order of their values, and then of their names.
func largestFirst[Size cmp.Ordered](sizes map[string]Size) []string {
	keys := slices.Sorted(maps.Keys(sizes))
	sortLargestFirst(keys, func(key string) Size { return sizes[key] })
	return keys
}

// fraction is part over whole, or 0 if there is no whole.
func fraction[Part, Whole ~int64 | ~float64](part Part, whole Whole) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
