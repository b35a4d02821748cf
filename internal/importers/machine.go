package importers

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

func (d *draft) addMachine(lscpu *File, config serverConfig) error {
	if lscpu == nil {
		preset := d.defaults.Machine
		d.threads = preset.Threads()
		d.machine.set("preset", preset.Preset, `"bufsim list machines" has the others`)
		d.note("Without --lscpu, the machine is %s.", preset.Preset)
		d.addRAM(0, preset, config)
		return nil
	}
	h, err := readLscpu(*lscpu, &d.remarks)
	if err != nil {
		return err
	}
	preset, summary, err := h.nearestPreset()
	if err != nil {
		return err
	}
	m := h.shape(preset)
	d.threads = m.Threads()
	d.top.set("title", "pgbench on "+cmp.Or(h.model, "my machine"), "")
	d.machine.set("preset", preset.Preset, "the nearest one; --machine tries another")
	if m.Architecture != preset.Architecture {
		d.machine.set("architecture", string(m.Architecture), "")
	}
	d.machine.set("sockets", m.Sockets, "")
	d.machine.set("numa_nodes", m.NUMANodes, "")
	d.machine.set("cores", m.Cores, "in all")
	d.machine.set("cores_per_l3", m.CoresPerL3, "")
	d.machine.set("threads_per_core", m.ThreadsPerCore, "")
	d.machine.set("l3_size", m.L3Size, "of one cache")

	d.note("Speeds, latencies and the scheduler are those of %s (%s).", preset.Preset, summary)
	if h.architecture != preset.Architecture {
		d.warn("%s: no bundled machine has this architecture (%.20s), so the costs of contention are a guess", lscpu.name, cmp.Or(h.unameMachine, "not named"))
	}
	switch {
	case m.Sockets == h.sockets:
	case h.hasSocketPerCPU():
		d.note("lscpu shows %d sockets of one core, as virtual machines do; they are taken as %d, one for each NUMA node.", h.sockets, m.Sockets)
	case m.Architecture == power:
		d.note("On POWER lscpu counts each chip as a socket; its %d are taken as %d sockets.", h.sockets, m.Sockets)
	}
	if h.nodes != 0 && m.NUMANodes != h.nodes {
		d.note("lscpu shows %d NUMA nodes; the model needs the same number in each socket, and has %d.", h.nodes, m.NUMANodes)
	}
	if m.Threads() != h.threads || m.Cores != h.coresPerSocket*h.sockets && !h.isPartial || h.hasUnevenNodes {
		d.note("The %d online CPUs are spread unevenly; the model needs equal cores and nodes, and has %d threads.", h.threads, m.Threads())
	}
	if h.l3Caches == 0 || m.Architecture == power {
		d.note("lscpu does not say which cores share an L3 cache; %d do here.", m.CoresPerL3)
	}
	d.addRAM(h.ram, preset, config)
	return nil
}

func (d *draft) addRAM(known settings.Bytes, preset settings.Machine, config serverConfig) {
	if known > 0 {
		d.machine.set("ram", known/settings.MB*settings.MB, "MemTotal")
		return
	}
	ram := preset.RAM
	// A pool that does not load is reported with the other settings.
	pool := literal(config.settings[sharedBuffers].value)
	if s, err := resolve("machine.ram = \"64TB\"\npostgres.shared_buffers = " + pool); err == nil && s.Postgres.SharedBuffers.Bytes() > ram/2 {
		ram = 4 * s.Postgres.SharedBuffers.Bytes()
	}
	if ram != preset.RAM {
		d.machine.set("ram", ram, "a guess")
	}
	d.note("The machine has %s of RAM; set machine.ram if the real one's differs and the data may not fit.", sizeText(ram))
}

func (h hardware) hasSocketPerCPU() bool { return h.coresPerSocket == 1 && h.sockets > max(1, h.nodes) }

var powerGeneration = regexp.MustCompile(`(?i)POWER ?(\d+)`)

// chipsPerPowerSocket knows that POWER8 pairs its six-core chips. Old versions of lscpu name no generation.
func (h hardware) chipsPerPowerSocket() int {
	const coresOfPairedChip = 6
	if m := powerGeneration.FindStringSubmatch(h.model); (m == nil || m[1] == "8") && h.coresPerSocket <= coresOfPairedChip && h.sockets%2 == 0 {
		return 2
	}
	return 1
}

// shape returns preset with h's topology, made even where the model needs it to be.
func (h hardware) shape(preset settings.Machine) settings.Machine {
	m := preset
	m.Architecture = cmp.Or(h.architecture, preset.Architecture)
	m.ThreadsPerCore = h.threadsPerCore
	cores := max(1, h.threads/h.threadsPerCore)

	chips := min(h.sockets, cores)
	if h.hasSocketPerCPU() {
		chips = min(max(1, h.nodes), cores)
	}
	m.Sockets = chips
	if m.Architecture == power && !h.hasSocketPerCPU() {
		sockets := cmp.Or(h.packages, chips/h.chipsPerPowerSocket())
		if sockets > 0 && chips%sockets == 0 {
			m.Sockets = sockets
		}
	}
	m.NUMANodes = max(chips, min(h.nodes, cores)/chips*chips)
	m.Cores = (cores + m.NUMANodes/2) / m.NUMANodes * m.NUMANodes
	if h.nodes > 0 && m.Sockets%h.nodes == 0 { // a shared bus, or interleaved memory
		m.NUMANodes = h.nodes
	}
	m.CoresPerL3, m.L3Size = h.lastLevelCache(preset, m.Cores, chips)
	return m
}

func (h hardware) lastLevelCache(preset settings.Machine, cores, chips int) (sharers int, size settings.Bytes) {
	caches := chips
	switch hasChiplets := preset.Cores/preset.CoresPerL3 > preset.Sockets; {
	case h.architecture == power: // lscpu lists each core's slice of the chip's cache as a cache
	case h.l3Caches > 0:
		caches = max(chips, min(h.l3Caches, cores))
	case hasChiplets && cores/chips%preset.CoresPerL3 == 0:
		caches = cores / preset.CoresPerL3
	}
	sharers = cores / caches
	for cores/chips%sharers != 0 {
		sharers--
	}
	total := h.l3Size
	switch {
	case h.l3Size == 0:
		return sharers, preset.L3Size
	case h.architecture == power && !h.l3SizeIsTotal:
		total = preset.L3Size / settings.Bytes(preset.CoresPerL3) * settings.Bytes(cores)
	case !h.l3SizeIsTotal:
		total *= settings.Bytes(caches)
	}
	const step = 256 * settings.KB // lscpu rounds its totals
	return sharers, max(1, total/settings.Bytes(cores/sharers)/step) * step
}

func (h hardware) nearestPreset() (nearest settings.Machine, summary string, err error) {
	least := math.Inf(1)
	for _, entry := range bundled("machine") {
		setup, err := resolve("machine.preset = " + literal(entry.Name))
		if err != nil {
			return nearest, "", err
		}
		if distance := h.distance(setup.Machine, entry); distance < least {
			least, nearest, summary = distance, setup.Machine, entry.Summary
		}
	}
	return nearest, summary, nil
}

// distance weighs what a preset supplies, which is its kind and age of
// processor, above its topology, which is overridden. Cache size stands for
// age: a virtual machine shows its host's whole cache, but few of its cores.
func (h hardware) distance(preset settings.Machine, entry scenarios.Entry) float64 {
	m := h.shape(preset)
	doublings := func(a, b int) float64 { return math.Abs(exact.Log(float64(a)/float64(b)) / math.Ln2) }
	topology := doublings(m.Sockets, preset.Sockets) + doublings(m.Cores, preset.Cores) +
		doublings(m.CoresPerL3, preset.CoresPerL3) + doublings(m.ThreadsPerCore, preset.ThreadsPerCore)
	distance := float64(2*doublings(int(m.L3Size/settings.KB), int(preset.L3Size/settings.KB))) + float64(topology/2)
	if cmp.Or(h.architecture, "x86-64") != preset.Architecture {
		distance += 100
	}
	if preset.SemaphoreSetLock { // a kernel from before 2013
		distance += 10
	}
	if sharesFamilyName(h.model, entry.Summary) {
		distance -= 6
	}
	return distance
}

var (
	word         = regexp.MustCompile(`[a-z][a-z0-9]{3,}`)
	genericWords = []string{"intel", "core", "cores", "processor", "threads"}
)

// sharesFamilyName looks for a word such as Xeon in both descriptions.
func sharesFamilyName(model, summary string) bool {
	inSummary := word.FindAllString(strings.ToLower(summary), -1)
	return slices.ContainsFunc(word.FindAllString(strings.ToLower(model), -1), func(w string) bool {
		return slices.Contains(inSummary, w) && !slices.Contains(genericWords, w)
	})
}
