package importers

import (
	"cmp"
	"slices"

	"github.com/bufsim/bufsim/internal/settings"
)

// topology is lscpu's counts as it states them. They may be of the whole host,
// of the online CPUs, or a quotient of the two; zero stands for unknown.
type topology struct {
	cpus, online   int
	threadsPerCore int
	cores, sockets int // in all
	clusters       int
	// isOfHost is for s390x, whose counts are the mainframe's and not the partition's.
	isOfHost bool

	statedNodes int
	nodes       []node
}

// node counts a NUMA node's CPUs. Only in a container does its list have offline ones.
type node struct{ listed, online int }

func (all fields) topology() topology {
	t := topology{cpus: all.count(cpusLabel), isOfHost: all.has(bookSocketsLabel)}
	for _, kind := range all.kindsOfCore() {
		groups := max(1, cmp.Or(kind.count(clustersLabel), kind.count(socketsLabel, bookSocketsLabel)))
		t.cores = min(t.cores+groups*kind.count(coresLabel, clusterCoresLabel), mostCPUs)
		t.threadsPerCore = max(t.threadsPerCore, kind.count(threadsLabel))
		t.clusters += kind.count(clustersLabel)
		if sockets := kind.count(socketsLabel, bookSocketsLabel); sockets > 0 { // every kind is in every socket
			t.sockets = min(cmp.Or(t.sockets, sockets), sockets)
		}
	}
	online, _ := readCPUs(all.find(onlineLabel).value)
	t.online = cmp.Or(online.size(), max(0, t.cpus-cpusIn(all.find(offlineLabel).value)), t.cores*t.threadsPerCore)
	t.cpus = max(t.cpus, t.online)

	for _, f := range all {
		if f.isNodeCount() {
			t.statedNodes = max(t.statedNodes, count(f.value))
		} else if f.isNodeList() {
			listed, _ := readCPUs(f.value)
			n := node{listed.size(), listed.size()}
			if online.size() > 0 {
				n.online = listed.sharedWith(online).size()
			}
			t.nodes = append(t.nodes, n)
		}
	}
	return t
}

// kindsOfCore splits the counts, which lscpu repeats for each kind of core, as on big.LITTLE.
func (all fields) kindsOfCore() []fields {
	kinds := []fields{nil}
	for _, f := range all {
		if !slices.Contains(countLabels, f.label) {
			continue
		}
		if kinds[len(kinds)-1].has(f.label) {
			kinds = append(kinds, nil)
		}
		kinds[len(kinds)-1] = append(kinds[len(kinds)-1], f)
	}
	return kinds
}

// isConsistent allows for cores that have fewer threads than others, and for a rounded-down quotient.
func (t topology) isConsistent() bool {
	const mostThreadsPerCore = 8
	if t.threadsPerCore > mostThreadsPerCore {
		return false
	}
	return t.isOfHost || t.cores <= t.cpus && t.online < t.cores*(t.threadsPerCore+1)
}

// nodesInUse goes by the lists where it can, because the stated number includes nodes that have only memory.
func (t topology) nodesInUse() int {
	used := 0
	for _, n := range t.nodes {
		used += oneIf(n.online > 0)
	}
	if listed := t.listedOnline(); listed < t.online && len(t.nodes) < t.statedNodes { // some lists were cut
		return t.statedNodes
	}
	return cmp.Or(used, t.statedNodes)
}

func (t topology) listedOnline() (cpus int) {
	for _, n := range t.nodes {
		cpus += n.online
	}
	return cpus
}

func (t topology) hasUnevenNodes() bool {
	return slices.ContainsFunc(t.nodes, func(n node) bool { return n.online > 0 && n.online*t.nodesInUse() != t.listedOnline() })
}

// socketsInUse returns how many of the sockets have online CPUs, taking nodes to be numbered socket by socket.
func (t topology) socketsInUse(sockets int) int {
	if t.online == t.cpus || t.online == t.cores*t.threadsPerCore || t.listedOnline() < t.online {
		return sockets
	}
	nodes := t.nodes
	if len(nodes) != sockets { // then an empty node is memory, and not a socket that is offline
		nodes = slices.DeleteFunc(slices.Clone(nodes), func(n node) bool { return n.listed == 0 })
	}
	used := map[int]bool{}
	for i, n := range nodes {
		for socket := i * sockets / len(nodes); n.online > 0 && socket < settings.DivideUp((i+1)*sockets, len(nodes)); socket++ {
			used[socket] = true
		}
	}
	return min(sockets, max(len(used), settings.DivideUp(t.online*sockets, t.cpus)))
}

// onlineThreadsPerCore mends a figure that, before util-linux 2.37, is the online CPUs divided by all cores.
func (t topology) onlineThreadsPerCore(cores int) int {
	stated := max(1, t.threadsPerCore)
	switch {
	case t.online > cores*stated && t.isConsistent():
		return settings.DivideUp(t.online, cores)
	case t.online%stated != 0 && t.online <= cores && t.online < t.cpus, t.online < stated:
		return 1
	}
	return stated
}

// takeOnlinePart keeps the sockets, nodes and caches that the server can use.
func (h *hardware) takeOnlinePart(t topology, out *remarks) {
	const largestCluster = 8 // cores
	h.threads, h.nodes, h.hasUnevenNodes = t.online, t.nodesInUse(), t.hasUnevenNodes()
	cores, sockets := t.cores, t.sockets
	if cores == 0 {
		cores = settings.DivideUp(t.cpus, max(1, t.threadsPerCore))
	}
	allNodes := max(1, h.nodes)
	if t.online < t.cpus {
		allNodes = max(allNodes, len(slices.DeleteFunc(slices.Clone(t.nodes), func(n node) bool { return n.listed == 0 })))
	}
	switch {
	case t.isOfHost:
		perSocket := max(1, cores/max(1, sockets))
		sockets = settings.DivideUp(settings.DivideUp(t.online, max(1, t.threadsPerCore)), perSocket)
		cores = sockets * perSocket
		out.note("On s390x lscpu counts the whole machine's sockets; the online CPUs are taken to fill %d.", sockets)
	case sockets == 0:
		sockets = min(allNodes, cmp.Or(t.clusters, allNodes))
		out.note("lscpu does not count the sockets; they are taken as %d, by the NUMA nodes.", sockets)
	case h.architecture == arm64 && t.clusters == 0 && sockets > allNodes && cores > sockets && cores/sockets <= largestCluster:
		out.note("On ARM lscpu may count clusters of cores as sockets; its %d are taken as %d, one for each NUMA node.", sockets, allNodes)
		sockets = allNodes
	}
	h.sockets, h.coresPerSocket = t.socketsInUse(sockets), settings.DivideUp(cores, sockets)
	h.threadsPerCore = t.onlineThreadsPerCore(h.sockets * h.coresPerSocket)
	if h.isPartial = t.online < t.cpus; h.isPartial {
		out.note("The scenario has only the %d online CPUs of %d; in a container, those are the ones that it may use.", t.online, t.cpus)
	}

	// A total may include caches that no online core uses.
	if h.l3Caches > 0 && h.isPartial {
		used := min(h.l3Caches, max(h.sockets, settings.DivideUp(h.l3Caches*(h.threads/h.threadsPerCore), cores)))
		h.l3Size, h.l3Caches = h.l3Size/settings.Bytes(h.l3Caches)*settings.Bytes(used), used
	} else if h.l3SizeIsTotal && h.isPartial {
		h.l3Size = h.l3Size / settings.Bytes(sockets) * settings.Bytes(h.sockets)
	}
}
