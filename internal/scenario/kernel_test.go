package scenario

import (
	"fmt"
	"testing"

	"github.com/bufsim/bufsim/internal/scenario/plan"
)

func TestALinuxReleasePicksItsEra(t *testing.T) {
	for release, want := range map[string]string{ // whether sleeps end at a tick, and whether semaphores share a lock
		`"2.4"`: "true true", `"2.6.18-8.el5"`: "true true", `"2.6.32"`: "false true", `"3.2"`: "false true", `3.10`: "false false", `"6.8.0-45-generic"`: "false false",
	} {
		m := setupOf(t, "machine.kernel = "+release).Machine
		wantEqual(t, release, fmt.Sprint(m.SleepsEndAtTick, m.SemaphoreSetLock), want)
	}
	_, err := Parse(bundled, "mine.toml", []byte(`machine.kernel = "linux"`), plan.Overrides{})
	wantError(t, err, "is not a Linux release")
}

func TestAMachineAndAUserOutrankTheEra(t *testing.T) {
	m := setupOf(t, "[machine]\npreset = 'power8-24'\nkernel = '6.1'\nguest_wake = '1us'").Machine
	wantEqual(t, "the tick and the guest's wake-up", fmt.Sprint(m.Tick, m.GuestWake), "10ms 1us")
}
