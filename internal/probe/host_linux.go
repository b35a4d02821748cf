package probe

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/settings"
)

// mostCPUs is Linux's largest NR_CPUS.
const mostCPUs = 8192

// ThisHost returns the part of this machine that the process may use.
func ThisHost() (*Host, error) {
	var names unix.Utsname
	if err := unix.Uname(&names); err != nil {
		return nil, fmt.Errorf("uname: %w", err)
	}
	mask := unix.NewCPUSet(mostCPUs)
	if err := unix.SchedGetaffinityDynamic(0, mask); err != nil {
		return nil, fmt.Errorf("cannot tell which CPUs this process may use: %w", err)
	}
	h := &Host{
		root:         os.DirFS("/"),
		unameMachine: unix.ByteSliceToString(names.Machine[:]),
		release:      unix.ByteSliceToString(names.Release[:]),
		pageSize:     settings.Bytes(os.Getpagesize()),
		ownLimit:     experiment.HostMemory(),
	}
	for cpu := range mostCPUs {
		if mask.IsSet(cpu) {
			h.allowed = append(h.allowed, cpu)
		}
	}
	h.stopwatch = &realStopwatch{allowed: h.allowed}
	return h, nil
}
