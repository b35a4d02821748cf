package experiment

import (
	"fmt"
	"math"
	"testing"
	"testing/fstest"

	"github.com/bufsim/bufsim/internal/settings"
)

func TestAUlimitLeavesWhatIsNotMappedYet(t *testing.T) {
	const limits = "Limit             Soft Limit  Hard Limit  Units\n" +
		"Max data size     %s   unlimited   bytes\nMax address space %s   unlimited   bytes\n"
	const status = "VmPeak:\t 9999999 kB\nVmSize:\t 1048576 kB\nVmData:\t  102400 kB\n"
	for soft, want := range map[[2]string]ulimit{
		{"unlimited", "unlimited"}:  {"", math.MaxInt64},
		{"unlimited", "3221225472"}: {"-v", 2 * settings.GB},
		{"524288000", "3221225472"}: {"-d", 400 * settings.MB},
		{"unlimited", "4096"}:       {"-v", 0},
	} {
		root := fstest.MapFS{"proc/self/limits": {Data: fmt.Appendf(nil, limits, soft[0], soft[1])}, "proc/self/status": {Data: []byte(status)}}
		if got := tightestUlimit(root); got != want {
			t.Errorf("%v: got %v, want %v", soft, got, want)
		}
	}
	if got := tightestUlimit(fstest.MapFS{}); got.room != math.MaxInt64 {
		t.Errorf("without /proc, got %v", got)
	}
}
