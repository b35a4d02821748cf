package probe

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/bufsim/bufsim/internal/settings"
)

func TestTwoSocketsOfChiplets(t *testing.T) {
	got := newFake(twoEpycs).probe(t)
	got.hasTopology(2, 2, 192, 8, 2)
	got.has(`preset = "epyc-192" # borrowed`, `l3_size = "32MB" # measured`, `l2_size = "1MB" # measured`, `line_size = "64B" # measured`,
		`ram = "257735MB" # measured`, `kernel = "6.8.0-41-generic" # measured`, `virtual = false # measured`)
	got.warns()
}

func TestOnlyTheCPUsInTheMaskCountOrAreUsed(t *testing.T) {
	f := newFake(twoEpycs)
	f.allowed = f.online(func(cpu int) bool { return cpu >= 96 && cpu < 112 }) // two chiplets of the second socket, without their siblings
	got := f.probe(t)
	got.hasTopology(1, 1, 16, 8, 1)
	got.has("cores = 16 # measured: read from /sys; this process may use 16 of the 384 CPUs", `l3_size = "32MB"`,
		`transfer_socket = "112ns" # measured`, `transfer_remote = "197ns" # borrowed: only one socket`)
	got.warns()
	for cpu := range f.usedCPUs {
		if !slices.Contains(f.allowed, cpu) {
			t.Errorf("CPU %d was used", cpu)
		}
	}
}

func TestOfflineCPUsAreLeftOut(t *testing.T) {
	s := shape{sockets: 2, nodes: 2, caches: 2, cores: 16, threadsPerCore: 2}
	s.offline = func(cpu int) bool { return cpu >= 16 }
	newFake(s).probe(t).hasTopology(2, 2, 16, 8, 1)
	s.offline = func(cpu int) bool { return cpu%16 >= 8 }
	newFake(s).probe(t).hasTopology(1, 1, 8, 8, 2)

	s.offline = func(cpu int) bool { return cpu%16 >= 12 }
	uneven := newFake(s).probe(t)
	uneven.hasTopology(2, 2, 12, 6, 2)
	uneven.warns("24 usable CPUs are spread unevenly")
}

func TestEveryMaskGivesATableThatRuns(t *testing.T) {
	s := shape{sockets: 2, nodes: 4, caches: 4, cores: 12, threadsPerCore: 2}
	for cpus := 1; cpus <= 24; cpus++ {
		f := newFake(s)
		f.allowed = f.allowed[:cpus]
		if got := f.probe(t); got.machine.Threads() != cpus && len(got.Warnings) == 0 {
			t.Errorf("%d CPUs became %d without a warning", cpus, got.machine.Threads())
		}
	}
}

func TestAGuestWithASocketForEachCPUHasOne(t *testing.T) {
	f := newFake(shape{sockets: 4, nodes: 1, caches: 4, cores: 4, threadsPerCore: 1})
	got := f.probe(t)
	got.hasTopology(1, 1, 4, 1, 1)
	got.has(`transfer_socket = "251ns" # measured`, `transfer_remote = "251ns" # borrowed: only one socket`)
}

func TestPOWER8PairsItsChipsAndSharesItsCaches(t *testing.T) {
	f := newFake(shape{sockets: 4, nodes: 4, caches: 24, cores: 24, threadsPerCore: 8})
	f.unameMachine = "ppc64le"
	f.write("proc/cpuinfo", "cpu\t\t: POWER8E (raw), altivec supported\nplatform\t: PowerNV")
	f.replace("index3/size", "8192K")
	got := f.probe(t)
	got.hasTopology(2, 4, 24, 6, 8)
	// The fake's caches are the cores', and its sockets the chips.
	got.has(`preset = "power8-24"`, `l3_size = "48MB" # measured`, `transfer_l3 = "112ns" # measured`, `transfer_socket = "251ns" # measured`)
}

func TestWhatSysLacksIsBorrowed(t *testing.T) {
	f := newFake(desktop)
	f.replace("/cache/", "")
	got := f.probe(t)
	got.hasTopology(1, 1, 8, 8, 2)
	got.has("cores_per_l3 = 8 # borrowed", `line_size = "64B" # borrowed: the kernel does not say`, `transfer_l3 = "31ns" # measured`)
	got.warns()

	f.replace(".", "")
	got = f.probe(t)
	got.hasTopology(1, 1, 16, 16, 1)
	got.has("sockets = 1 # borrowed", "threads_per_core = 1 # borrowed")
	got.warns("/sys shows no topology")
}

func TestWhatTheModelCannotTakeIsBorrowed(t *testing.T) {
	f := newFake(desktop)
	f.unameMachine, f.release = "riscv64", "custom"
	f.replace("coherency_line_size", "96")
	f.write("proc/cpuinfo", "model name: odd\x1b[2J\x00name\xff")
	got := f.probe(t)
	got.has(`architecture = "x86-64" # borrowed`, `line_size = "64B" # borrowed`)
	got.warns(`kernel borrowed: "custom" is not a Linux release`, "riscv64", "line_size borrowed")

	huge := newFake(shape{sockets: 65, nodes: 65, caches: 65, cores: 130, threadsPerCore: 1}).probe(t)
	huge.warns("the model cannot hold 130 threads in 65 sockets")
}

func TestTheControlGroupLimitsRAMAndTheProbe(t *testing.T) {
	limitedTo := func(bytes string) *fake {
		f := newFake(desktop)
		f.write("proc/self/cgroup", "0::/job")
		f.write("sys/fs/cgroup/job/memory.max", bytes)
		return f
	}
	f := limitedTo("1073741824")
	f.write("sys/fs/cgroup/job/memory.current", "536870912")
	f.write("sys/fs/cgroup/job/cpu.max", "250000 100000")
	got := f.probe(t)
	got.has(`ram = "1GB" # measured: the control group's limit`, `memory_local = "100ns" # measured`)
	got.warns("the time of 2.5 of the 16 CPUs")
	if f.filled > 384*settings.MB {
		t.Errorf("the probe took %d MB of the 512 that were free", f.filled/settings.MB)
	}

	f = limitedTo("104857600")
	f.probe(t).warns(`ram borrowed: the default scenario does not run with this host's "100MB"`, "memory_local borrowed: it needs 128 MB", "read_call borrowed: it needs 16 MB")
	if f.filled > 0 {
		t.Errorf("the probe took %d MB", f.filled/settings.MB)
	}
}

func TestMemoryIsPutOnANodeThatMayBeUsed(t *testing.T) {
	f := newFake(shape{sockets: 2, nodes: 2, caches: 2, cores: 8, threadsPerCore: 1})
	f.write("proc/self/status", "Name:\tbufsim\nMems_allowed_list:\t1")
	if f.probe(t); f.home.node != 1 {
		t.Errorf("it is on node %d", f.home.node)
	}
	f.allowed = f.allowed[:4]
	f.probe(t).warns("memory_local borrowed: no usable CPU has usable memory")
}

func TestGuestsAreToldFromMachines(t *testing.T) {
	const info, vendor, product = "proc/cpuinfo", "sys/class/dmi/id/sys_vendor", "sys/class/dmi/id/product_name"
	for _, c := range []struct {
		isGuest bool
		files   map[string]string
	}{
		{true, map[string]string{info: "flags : fpu hypervisor sse2"}},
		{false, map[string]string{info: "flags : fpu sse2", vendor: "Amazon EC2"}},
		{true, map[string]string{vendor: "Amazon EC2", product: "c7g.4xlarge"}},
		{false, map[string]string{vendor: "Amazon EC2", product: "c7g.metal"}},
		{true, map[string]string{"sys/firmware/devicetree/base/compatible": "linux,dummy-virt\x00"}},
		{true, map[string]string{"sys/hypervisor/type": "xen"}},
		{true, map[string]string{info: "platform : pSeries"}},
		{false, map[string]string{info: "platform : PowerNV"}},
	} {
		f := &fake{files: fstest.MapFS{}}
		for name, text := range c.files {
			f.write(name, text)
		}
		if sign := hypervisorSign(f.files); (sign != "") != c.isGuest {
			t.Errorf("%v gives the sign %q", c.files, sign)
		}
	}
}
