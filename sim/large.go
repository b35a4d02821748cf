package sim

import "unsafe"

// Large returns a zeroed slice for state that is big and used at random. It asks
// the host for huge pages, without which most of a simulation's time goes on TLB misses.
func Large[T any](n int) []T {
	values := make([]T, n)
	const hugePage = 2 << 20
	if size := n * int(unsafe.Sizeof(values[0])); size >= hugePage {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size))
	}
	return values
}
