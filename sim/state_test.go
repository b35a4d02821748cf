package sim

import "testing"

func TestAKeptMapOrSliceIsCopied(t *testing.T) {
	var s State
	seen, order := map[int]int{1: 1}, []int{1}
	Keep(&s, &seen)
	Keep(&s, &order)
	snapshot := s.Save()
	for range 2 { // neither the original nor a restored one may share the snapshot's memory
		seen[1], order[0] = 2, 2
		if s.Restore(snapshot); seen[1] != 1 || order[0] != 1 {
			t.Fatalf("restored %v and %v", seen, order)
		}
	}
}
