package cgroup

import (
	"math"
	"testing"
	"testing/fstest"
)

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }

func TestTheTightestGroupCounts(t *testing.T) {
	for version, root := range map[int]fstest.MapFS{
		1: {
			"proc/self/cgroup": file("3:cpu,cpuacct:/a\n2:memory:/job\n"),
			"sys/fs/cgroup/memory/job/memory.limit_in_bytes": file("4096\n"),
			"sys/fs/cgroup/memory/job/memory.usage_in_bytes": file("4000\n"),
			"sys/fs/cgroup/memory/job/memory.stat":           file("active_file 1\ntotal_inactive_file 2000\ntotal_active_file 1000\n"),
			"sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us":   file("150000\n"),
			"sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_period_us":  file("100000\n"),
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us":     file("-1\n"),
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us":    file("100000\n"),
		},
		2: {
			"proc/self/cgroup":                  file("0::/job/step\n"),
			"sys/fs/cgroup/job/step/memory.max": file("max\n"),
			"sys/fs/cgroup/job/step/cpu.max":    file("max 100000\n"),
			"sys/fs/cgroup/job/memory.max":      file("4096\n"),
			"sys/fs/cgroup/job/memory.current":  file("4000\n"),
			"sys/fs/cgroup/job/memory.stat":     file("anon 1000\ninactive_file 2000\nactive_file 1000\n"),
			"sys/fs/cgroup/job/cpu.max":         file("75000 50000\n"),
			"sys/fs/cgroup/memory.max":          file("8192\n"),
			"sys/fs/cgroup/cpu.max":             file("400000 100000\n"),
		},
	} {
		if limit, room, cpus := MemoryLimit(root), MemoryRoom(root), CPUQuota(root); limit != 4096 || room != 3096 || cpus != 1.5 {
			t.Errorf("version %d: a limit of %d with room for %d, and %g CPUs", version, limit, room, cpus)
		}
	}
}

func TestWithoutGroupsThereIsNoLimit(t *testing.T) {
	root := fstest.MapFS{}
	if limit, room, cpus := MemoryLimit(root), MemoryRoom(root), CPUQuota(root); limit != Unlimited || room != Unlimited || !math.IsInf(cpus, 1) {
		t.Errorf("a limit of %d with room for %d, and %g CPUs", limit, room, cpus)
	}
}
