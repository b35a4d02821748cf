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

// partOf prints a machine of two sockets, of which only some CPUs are online.
func partOf(online, offline string, threads, cores int, node0, node1 string) string {
	return fmt.Sprintf("Architecture: x86_64\nCPU(s): %d\nOn-line CPU(s) list: %s\nOff-line CPU(s) list: %s\nThread(s) per core: %d\n"+
		"Core(s) per socket: %d\nSocket(s): 2\nNUMA node(s): 2\nNUMA node0 CPU(s): %s\nNUMA node1 CPU(s): %s\n",
		4*cores, online, offline, threads, cores, node0, node1)
}

var (
	container = partOf("0-7", "8-63", 0, 16, "0-15,32-47", "16-31,48-63") + "L3 cache: 44 MiB\n"
	power9    = lscpuOf("ppc64le", "0-63", 8, 4, 2, "NUMA node(s): 2\nModel name: POWER9 (architected)\nL3 cache: 80 MiB")

	inGerman = strings.NewReplacer("Architecture", "Architektur", "On-line CPU(s) list", "Liste der Online-CPU(s)",
		"Off-line CPU(s) list", "Liste der Offline-CPU(s)", "Vendor ID", "Anbieterkennung", "Model name", "Modellname", "Model", "Modell",
		"CPU family", "Prozessorfamilie", "per core", "pro Kern", "Core(s) per", "Kern(e) pro", "Socket(s)", "Sockel", "Cluster(s)", "Cluster",
		"NUMA node(s)", "NUMA-Knoten", "NUMA node", "NUMA-Knoten", "Physical", "Physische", "instance", "Instanz")
)

const (
	hybrid = "Architecture: x86_64\nCPU(s): 20\nOn-line CPU(s) list: 0-19\nVendor ID: GenuineIntel\nModel name: 13th Gen Intel(R) Core(TM) i7\n" +
		"CPU family: 6\nModel: 183\nThread(s) per core: 2\nCore(s) per socket: 12\nSocket(s): 1\nStepping: 1\nL3: 25 MiB (1 instance)\n"
	clusters = "Architecture: aarch64\nCPU(s): 32\nOn-line CPU(s) list: 0-31\nVendor ID: ARM\nModel: 1\nThread(s) per core: 1\n" +
		"Core(s) per cluster: 4\nSocket(s): -\nCluster(s): 8\nStepping: r3p1\nNUMA node(s): 1\n"
	bigLittle = "Architecture: aarch64\nCPU(s): 8\nOn-line CPU(s) list: 0-7\nVendor ID: ARM\n" +
		"Model name: Cortex-A55\nModel: 0\nThread(s) per core: 1\nCore(s) per socket: 4\nSocket(s): 1\nStepping: r2p0\n" +
		"Model name: Cortex-A76\nModel: 0\nThread(s) per core: 1\nCore(s) per socket: 2\nSocket(s): 2\nStepping: r4p0\nL3: 3 MiB (1 instance)\n"
	mainframe = "Architecture: s390x\nCPU(s): 16\nOn-line CPU(s) list: 0-15\nThread(s) per core: 2\nCore(s) per socket: 8\n" +
		"Socket(s) per book: 3\nBook(s) per drawer: 2\nDrawer(s): 4\nNUMA node(s): 1\n"
	wrappedEnd = `Flags:                   fpu vme de pse tsc msr
pae mce cx8
Vulnerabilities:
  Spectre v2:            Mitigation; Enhanced IBRS; RSB fillin
                         g; BHI: SW loop
`
)

func TestMainframeHasItsOnlineThreads(t *testing.T) {
	for _, text := range []string{mainframe, inGerman.Replace(mainframe)} {
		result, scenario := made(t, Inputs{Lscpu: new(saved(text))})
		if m := scenario.Points[0].Machine; m.Threads() != 16 || m.Sockets != 1 {
			t.Error(result.TOML)
		}
		wantWarnings(t, result, "architecture (s390x)")
	}
}

func TestDoubtfulLscpuIsWarnedOf(t *testing.T) {
	for text, want := range map[string]string{
		xeon + "Turbo: off\nHalf of these are for the client\n": "in:19, in:20: 2 lines left out: not understood",
		xeon + "MemTotal: plenty\n":                             "in:19: line left out",
		strings.Replace(xeon, "0-47", "0 to 47", 1):             "in:4: line left out",
		strings.Replace(xeon, "38.5 MiB", "large", 1):           "in:14: line left out",
		lscpuOf("x86_64", "0-47", 2, 4, 2, ""):                  "in:4: 8 cores of 2 threads do not make the 48 CPUs",
	} {
		result, _ := made(t, Inputs{Lscpu: new(saved(text))})
		wantWarnings(t, result, want)
	}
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
		{"partly offline", partOf("0-23", "24-31", 1, 8, "0-7,16-23", "8-15") + "L3 cache: 20480K", "x86-64 2 2 12 6 2", "20MB", "unevenly"},
		{"a socket offline", partOf("0-7,16-23", "8-15,24-31", 2, 8, "0-7,16-23", "") + "L3 cache: 20480K", "x86-64 1 1 8 8 2", "20MB", "16 online CPUs of 32"},
		{"a container", container, "x86-64 1 1 8 8 1", "22MB", "8 online CPUs of 64"},
		{"a container, in German", inGerman.Replace(container), "x86-64 1 1 8 8 1", "22MB", "not in English"},
		{"a container in one node", strings.Replace(container, "core: 0", "core: 2", 1), "x86-64 1 1 4 4 2", "22MB", ""},
		{"a container of 3", partOf("16-18", "0-15,19-63", 2, 16, "0-15,32-47", "16-31,48-63") + "L3: 44 MiB (2 instances)", "x86-64 1 1 3 3 1", "22MB", ""},
		{"a container in both nodes", partOf("0-3,16-19", "4-15,20-63", 0, 16, "0-15,32-47", "16-31,48-63") + "L3: 44 MiB", "x86-64 2 2 8 4 1", "22MB", ""},
		{"strides", partOf("0-30:2", "1-31:2", 2, 8, "0-30:2", "1-31:2") + "L3 cache: 20480K", "x86-64 1 1 8 8 2", "20MB", ""},
		{"masks", strings.ReplaceAll(partOf("0x55555555", "0xaaaaaaaa", 2, 8, "0x55555555", "0xaaaaaaaa"), "list", "mask") + "L3 cache: 20480K", "x86-64 1 1 8 8 2", "20MB", ""},
		{"wrapped", strings.Replace(xeon, "0-11,24-35", "0-11,2\n                         4-35", 1) + wrappedEnd, "x86-64 2 2 24 12 2", "19712kB", ""},
		{"hybrid", hybrid, "x86-64 1 1 10 10 2", "25MB", "20 online"},
		{"hybrid, in German", inGerman.Replace(hybrid), "x86-64 1 1 10 10 2", "25MB", "20 online"},
		{"hybrid, before 2.37", lscpuOf("x86_64", "0-19", 1, 12, 1, "L3 cache: 25 MiB"), "x86-64 1 1 10 10 2", "25MB", ""},
		{"German, without the family", inGerman.Replace(strings.Replace(xeon, "    CPU family:          6\n", "", 1)), "x86-64 2 2 24 12 2", "19712kB", ""},
		{"POWER9", power9, "power 2 2 8 4 8", "40MB", ""},
		{"POWER9, in German", inGerman.Replace(power9), "power 2 2 8 4 8", "40MB", ""},
		{"POWER7", strings.Replace(power9, "POWER9", "POWER7", 1), "power 2 2 8 4 8", "40MB", ""},
		{"POWER8", strings.Replace(power9, "POWER9", "POWER8E", 1), "power 1 2 8 4 8", "40MB", "each chip"},
		{"POWER10's pairs", inGerman.Replace(strings.Replace(power9, "POWER9", "POWER10", 1) + "Physical sockets: 1\nPhysical chips: 2\nPhysical cores/chip: 4"), "power 1 2 8 4 8", "40MB", ""},
		{"clusters in one node", clusters, "arm64 1 1 32 32 1", "32MB", "does not count the sockets"},
		{"clusters, in German", inGerman.Replace(clusters), "arm64 1 1 32 32 1", "32MB", ""},
		{"clusters in two sockets", strings.NewReplacer("(s): -", "(s): 2", "node(s): 1", "node(s): 2").Replace(clusters), "arm64 2 2 32 16 1", "32MB", ""},
		{"clusters as sockets", lscpuOf("aarch64", "0-15", 1, 4, 4, "NUMA node(s): 1"), "arm64 1 1 16 16 1", "32MB", "clusters"},
		{"big.LITTLE", bigLittle, "arm64 1 1 8 8 1", "3MB", ""},
		{"big.LITTLE, in German", inGerman.Replace(bigLittle), "arm64 1 1 8 8 1", "3MB", ""},
		{"no counts", lscpuOf("x86_64", "0-3", 0, 0, 0, "L3 cache: 8192K"), "x86-64 1 1 4 4 1", "8MB", "does not count"},
		{"clusters", "Architecture: aarch64\nThread(s) per core: 1\nCore(s) per cluster: 64\nSocket(s): -\nCluster(s): 1\nL3 cache: 32 MiB (1 instance)\n", "arm64 1 1 64 64 1", "32MB", ""},
	} {
		for way, save := range waysToSave {
			t.Run(c.name+"/"+way, func(t *testing.T) {
				result, scenario := made(t, Inputs{Lscpu: new(saved(save(c.text + "\n")))})
				m := scenario.Points[0].Machine
				got := fmt.Sprint(m.Architecture, " ", m.Sockets, m.NUMANodes, m.Cores, m.CoresPerL3, m.ThreadsPerCore)
				if got != c.want || sizeText(m.L3Size) != c.l3 {
					t.Errorf("got %s with %s, want %s with %s", got, sizeText(m.L3Size), c.want, c.l3)
				}
				wantNoWarnings(t, result, way)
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
		"# CPU,Core,Socket\n0,0,0\n":                                 "LC_ALL=C lscpu",
		strings.Replace(epycInFrench, "0-127", "0-99", 1):            "LC_ALL=C lscpu",
		strings.Replace(hybrid, "Socket(s): 1", "Socket(s): one", 1): "in:10: socket(s) is \"one\"",
		strings.Replace(hybrid, "Socket(s): 1\n", "", 1):             "LC_ALL=C lscpu",
		xeon + xeon:      "more than once",
		xeonAsJSON[:200]: "damaged",
		lscpuOf("x86_64", "0-4095", 2, 64, 32, "Model: 85"): "2048",
	} {
		wantRefusal(t, Inputs{Lscpu: new(saved(text))}, want)
	}
}

func FuzzLscpu(f *testing.F) {
	for _, seed := range []string{xeon, xeonAsJSON, epycInFrench, container, clusters, mainframe, inGerman.Replace(bigLittle), lscpuOf("ppc64le", "8-127", 8, 3, 4, "NUMA node(s): 3\nL3 cache: 8192K")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkFuzzed(t, Inputs{Lscpu: new(saved(text))}) })
}
