// Package cgroup reads the limits of this process's control group, as in a container or a Slurm job.
// It knows versions 1 and 2, and finds no limit where there is no Linux.
package cgroup

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

// Unlimited is the memory of a group that has no limit.
const Unlimited settings.Bytes = math.MaxInt64

// MemoryLimit returns the tightest limit on the group and its parents.
func MemoryLimit(root fs.FS) settings.Bytes {
	tightest := Unlimited
	for _, g := range groups(root, "memory") {
		tightest = min(tightest, g.memoryLimit())
	}
	return tightest
}

// MemoryRoom returns what can still be taken before a process of the group is killed.
// Cached files count as free, since the kernel drops them first.
func MemoryRoom(root fs.FS) settings.Bytes {
	tightest := Unlimited
	for _, g := range groups(root, "memory") {
		if limit := g.memoryLimit(); limit != Unlimited {
			used, _ := number(g.words("memory.current", "memory.usage_in_bytes"), 0)
			unfreeable := max(settings.Bytes(used)-g.cachedFiles(), 0)
			tightest = min(tightest, max(limit-unfreeable, 0))
		}
	}
	return tightest
}

// CPUQuota returns how many CPUs' time the group may use, or infinity.
func CPUQuota(root fs.FS) float64 {
	tightest := math.Inf(1)
	for _, g := range groups(root, "cpu") {
		words := g.words("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
		quota, _ := number(words, 0)
		period, _ := number(words, 1)
		if quota > 0 && period > 0 {
			tightest = min(tightest, float64(quota)/float64(period))
		}
	}
	return tightest
}

type group struct {
	root   fs.FS
	folder string
}

// groups returns this process's group for a controller, and all its parents.
func groups(root fs.FS, controller string) (all []group) {
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(memberships)) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, name, _ := strings.Cut(rest, ":") // version 2 names no controller
		if controllers != "" && !slices.Contains(strings.Split(controllers, ","), controller) {
			continue
		}
		for name = path.Clean("/" + name); ; name = path.Dir(name) {
			all = append(all, group{root, path.Join("sys/fs/cgroup", controllers, name)})
			if name == "/" {
				break
			}
		}
	}
	return all
}

func (g group) memoryLimit() settings.Bytes {
	if limit, ok := number(g.words("memory.max", "memory.limit_in_bytes"), 0); ok {
		return settings.Bytes(limit)
	}
	return Unlimited
}

func (g group) cachedFiles() settings.Bytes {
	stat := g.words("memory.stat")
	counted := func(name string) settings.Bytes {
		bytes, _ := number(stat, slices.Index(stat, name)+1)
		return settings.Bytes(bytes)
	}
	// Version 1 counts the groups below only in its totals.
	return max(counted("active_file")+counted("inactive_file"), counted("total_active_file")+counted("total_inactive_file"))
}

// words joins those of the files that exist; each version has its own names.
func (g group) words(files ...string) (words []string) {
	for _, file := range files {
		text, _ := fs.ReadFile(g.root, path.Join(g.folder, file))
		words = append(words, strings.Fields(string(text))...)
	}
	return words
}

func number(words []string, i int) (n int64, ok bool) {
	if i >= len(words) {
		return 0, false
	}
	n, err := strconv.ParseInt(words[i], 10, 64)
	return n, err == nil
}
