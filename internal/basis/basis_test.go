package basis

import (
	"runtime"
	"slices"
	"testing"
)

func TestADeclarationRecordsItsValueAndItsPlace(t *testing.T) {
	_, _, line, _ := runtime.Caller(0)
	a, b, c := Estimated(3, "a"), Fitted(0.5, "b"), Sourced(int64(7), "c", "a manual")
	if a != 3 || b != 0.5 || c != 7 {
		t.Errorf("the values came back as %v, %v and %v", a, b, c)
	}
	const file = "internal/basis/basis_test.go"
	want := []Figure{{3, ByEstimate, "a", "", file, line + 1}, {0.5, ByFit, "b", "", file, line + 1}, {int64(7), BySource, "c", "a manual", file, line + 1}}
	if all := All(); !slices.Equal(all[len(all)-len(want):], want) {
		t.Errorf("got %v, want %v", all, want)
	}
}
