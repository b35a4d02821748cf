package importers

import (
	"math/big"
	"math/bits"
	"regexp"
	"strings"
)

// cpuSet has a bit for each CPU's number. Its zero value is the empty set.
type cpuSet struct{ big.Int }

// mostCPUs is twice Linux's largest NR_CPUS.
const mostCPUs = 1 << 14

var (
	cpuRange = regexp.MustCompile(`^(\d+)(?:[-–](\d+)(?::([1-9]\d*))?)?$`)
	cpuMask  = regexp.MustCompile(`^0x[0-9a-f,]+$`)
)

// readCPUs takes a list such as "0-7,16-30:2", in which ":2" is a stride, or the mask of lscpu -x.
func readCPUs(text string) (set *cpuSet, ok bool) {
	set = &cpuSet{}
	if cpuMask.MatchString(text) {
		_, ok = set.SetString(strings.ReplaceAll(text[2:], ",", ""), 16)
		return set, ok
	}
	listed := 0
	for _, part := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) {
		m := cpuRange.FindStringSubmatch(strings.TrimSpace(part))
		if m == nil {
			return &cpuSet{}, false
		}
		first, last := count(m[1]), count(m[2])
		if m[2] == "" {
			last = first
		}
		if listed += last - first + 1; last < first || max(last, listed) > mostCPUs {
			return &cpuSet{}, false
		}
		for cpu := first; cpu <= last; cpu += max(1, count(m[3])) {
			set.SetBit(&set.Int, cpu, 1)
		}
	}
	return set, true
}

// cpusIn returns how many CPUs a list or mask has, or 0 if the text is neither.
func cpusIn(text string) int {
	set, _ := readCPUs(text)
	return set.size()
}

func (set *cpuSet) size() (cpus int) {
	for _, word := range set.Bits() {
		cpus += bits.OnesCount(uint(word))
	}
	return cpus
}

func (set *cpuSet) sharedWith(other *cpuSet) *cpuSet {
	var shared cpuSet
	shared.And(&set.Int, &other.Int)
	return &shared
}
