package experiment

import (
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/bufsim/bufsim/internal/settings"
)

// ulimit is the memory that a limit on this process leaves for simulating.
type ulimit struct {
	flag string // as the shell's ulimit takes it; empty if there is no limit
	room settings.Bytes
}

// ulimitAtStart looks only once, since what the simulations take later is part of the room.
var ulimitAtStart = sync.OnceValue(func() ulimit { return tightestUlimit(os.DirFS("/")) })

// tightestUlimit subtracts what the process has mapped already, because Go
// reserves more than a gigabyte of addresses before it does anything.
func tightestUlimit(root fs.FS) ulimit {
	limits, _ := fs.ReadFile(root, "proc/self/limits") // only Linux has them
	status, _ := fs.ReadFile(root, "proc/self/status")
	tightest := ulimit{room: math.MaxInt64}
	for _, kind := range []struct{ flag, limit, used string }{
		{"-v", "Max address space", "VmSize:"},
		{"-d", "Max data size", "VmData:"},
	} {
		limit, isLimited := numberAfter(kind.limit, limits)
		usedKB, _ := numberAfter(kind.used, status)
		if room := max(limit-usedKB*settings.KB, 0); isLimited && room < tightest.room {
			tightest = ulimit{kind.flag, room}
		}
	}
	return tightest
}

func numberAfter(label string, text []byte) (settings.Bytes, bool) {
	_, rest, _ := strings.Cut(string(text), label)
	word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	number, err := strconv.ParseInt(word, 10, 64)
	return settings.Bytes(number), err == nil
}
