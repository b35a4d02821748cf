package importers

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
)

const xeon = `Architecture:            x86_64
  CPU op-mode(s):        32-bit, 64-bit
CPU(s):                  48
  On-line CPU(s) list:   0-47
Vendor ID:               GenuineIntel
  Model name:            Intel(R) Xeon(R) Gold 6126 CPU @ 2.60GHz
    CPU family:          6
    Model:               85
    Thread(s) per core:  2
    Core(s) per socket:  12
    Socket(s):           2
    Stepping:            4
Caches (sum of all):
  L3:                    38.5 MiB (2 instances)
NUMA:
  NUMA node(s):          2
  NUMA node0 CPU(s):     0-11,24-35
  NUMA node1 CPU(s):     12-23,36-47
`

const xeonAsJSON = `{
  "lscpu": [
    {"field": "Architecture:", "data": "x86_64"},
    {"data": "48", "field": "CPU(s):", "children": [{"field": "On-line CPU(s) list:", "data": "0-47"}]},
    {"field": "Thread(s) per core:", "data": "2"}, {"field": "Core(s) per socket:", "data": 12},
    {"field": "Socket(s):", "data": "2"}, {"field": "NUMA node(s):", "data": "2"},
    {"field": "Caches (sum of all):", "data": null, "children": [{"field": "L3:", "data": "38.5 MiB (2 instances)"}]}
  ]
}
`

// Model 1 makes 1, 2, 64 look as much like the counts as 2, 64, 1.
const epycInFrench = `Architecture :                x86_64
Processeur(s) :               128
Liste de processeur(s) en ligne : 0-127
Identifiant constructeur :    AuthenticAMD
Nom de modèle :               AMD EPYC 7763 64-Core Processor
Famille de processeur BIOS :  107
Famille de processeur :       25
Modèle :                      1
Thread(s) par cœur :          2
Cœur(s) par socket :          64
Socket(s) :                   1
Révision :                    1
Cache L3 :                    256,0 MiB (8 instances)
Nœud(s) NUMA :                1
Nœud NUMA 0 de processeur(s) : 0-127
`

// lscpuOf prints the layout of util-linux before 2.37.
func lscpuOf(architecture, online string, threads, cores, sockets int, rest string) string {
	return fmt.Sprintf("Architecture: %s\nCPU(s): %d\nOn-line CPU(s) list: %s\nThread(s) per core: %d\nCore(s) per socket: %d\nSocket(s): %d\n%s\n",
		architecture, cpusIn(online), online, threads, cores, sockets, rest)
}

func TestLscpuGivesTheTopology(t *testing.T) {
	inChinese := strings.NewReplacer("Thread(s) per core: ", "每个核的线程数：", "NUMA node(s): ", "NUMA 节点：")
	// Each want is: architecture, sockets, nodes, cores, cores per L3, threads per core.
	for _, c := range []struct{ name, text, want, l3, remark string }{
		{"text", xeon, "x86-64 2 2 24 12 2", "19712kB", ""},
		{"JSON", xeonAsJSON, "x86-64 2 2 24 12 2", "19712kB", ""},
		{"JSON on one line", strings.ReplaceAll(xeonAsJSON, "\n", strings.Repeat(" ", 600)), "x86-64 2 2 24 12 2", "19712kB", ""},
		{"French", epycInFrench, "x86-64 1 1 64 8 2", "32MB", ""},
		{"old, Chinese", inChinese.Replace(lscpuOf("x86_64", "0-31", 2, 8, 2, "NUMA node(s): 2\nL3 cache: 20480K")), "x86-64 2 2 16 8 2", "20MB", ""},
		{"POWER's chips", lscpuOf("ppc64le", "0-191", 8, 6, 4, "NUMA node(s): 4\nL3 cache: 8192K"), "power 2 4 24 6 8", "48MB", "each chip"},
		{"POWER's own count", lscpuOf("ppc64le", "0-191", 8, 6, 4, "NUMA node(s): 4\nPhysical sockets: 4"), "power 4 4 24 6 8", "48MB", ""},
		{"POWER's large chips", lscpuOf("ppc64le", "0-127", 4, 16, 2, "NUMA node(s): 2\nL3 cache: 160 MiB (16 instances)"), "power 2 2 32 16 4", "80MB", ""},
		{"nodes without CPUs", lscpuOf("x86_64", "0-7", 1, 8, 1, "NUMA node(s): 2\nNUMA node0 CPU(s): 0-7\nNUMA node1 CPU(s):\nL3 cache: 8192K"), "x86-64 1 1 8 8 1", "8MB", ""},
		{"a socket for each CPU", lscpuOf("x86_64", "0-95", 1, 1, 96, "NUMA node(s): 2\nL3 cache: 64 MiB (2 instances)"), "x86-64 2 2 96 48 1", "32MB", "virtual"},
		{"offline CPUs", lscpuOf("x86_64", "0-13", 1, 8, 2, "NUMA node(s): 2\nL3 cache: 8192K"), "x86-64 2 2 14 7 1", "8MB", "14 online"},
		{"clusters", "Architecture: aarch64\nThread(s) per core: 1\nCore(s) per cluster: 64\nSocket(s): -\nCluster(s): 1\nL3 cache: 32 MiB (1 instance)\n", "arm64 1 1 64 64 1", "32MB", ""},
	} {
		for way, save := range waysToSave {
			t.Run(c.name+"/"+way, func(t *testing.T) {
				result, scenario := made(t, Inputs{Lscpu: new(saved(save(c.text)))})
				m := scenario.Points[0].Machine
				got := fmt.Sprint(m.Architecture, " ", m.Sockets, m.NUMANodes, m.Cores, m.CoresPerL3, m.ThreadsPerCore)
				if got != c.want || sizeText(m.L3Size) != c.l3 {
					t.Errorf("got %s with %s, want %s with %s", got, sizeText(m.L3Size), c.want, c.l3)
				}
				if c.remark != "" {
					wantRemarks(t, result.Notes, c.remark)
				}
			})
		}
	}
}

func TestEachBundledMachineIsNearestToItsOwnKind(t *testing.T) {
	for _, entry := range bundled("machine") {
		setup, err := resolve("machine.preset = " + literal(entry.Name))
		if err != nil {
			t.Fatal(err)
		}
		m := setup.Machine
		if m.SemaphoreSetLock {
			continue // passed over on purpose, for its kernel
		}
		h := hardware{
			architecture: m.Architecture, model: entry.Summary, threads: m.Threads(), threadsPerCore: m.ThreadsPerCore,
			sockets: m.Sockets, nodes: m.NUMANodes, l3Size: m.L3Size, l3Caches: m.Cores / m.CoresPerL3,
		}
		if m.Architecture == power {
			h.sockets = m.NUMANodes
		}
		h.coresPerSocket = m.Cores / h.sockets
		nearest, _, err := h.nearestPreset()
		if err != nil || nearest.Cores != m.Cores || nearest.L3Size != m.L3Size {
			t.Errorf("%s is nearest to %s, %v", entry.Name, nearest.Preset, err)
		}
	}
}

func TestRAM(t *testing.T) {
	_, scenario := made(t, Inputs{Lscpu: new(saved(xeon + "MemTotal:       8388700 kB\n"))})
	if got := scenario.Points[0].Machine.RAM; got != 8*settings.GB {
		t.Errorf("MemTotal gave %d", got)
	}
	_, scenario = made(t, configOf("shared_buffers = 1TB"))
	if got := scenario.Points[0].Machine.RAM; got <= settings.TB {
		t.Errorf("%d bytes cannot hold the pool", got)
	}
}

func TestLscpuRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"# CPU,Core,Socket\n0,0,0\n":                      "LC_ALL=C lscpu",
		strings.Replace(epycInFrench, "0-127", "0-99", 1): "LC_ALL=C lscpu",
		xeon + xeon:      "more than once",
		xeonAsJSON[:200]: "damaged",
		lscpuOf("x86_64", "0-4095", 2, 64, 32, "Model: 85"): "2048",
	} {
		wantRefusal(t, Inputs{Lscpu: new(saved(text))}, want)
	}
}

func FuzzLscpu(f *testing.F) {
	for _, seed := range []string{xeon, xeonAsJSON, epycInFrench, lscpuOf("ppc64le", "8-127", 8, 3, 4, "NUMA node(s): 3\nL3 cache: 8192K")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkFuzzed(t, Inputs{Lscpu: new(saved(text))}) })
}
