package importers

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The labels that are read.
const (
	architectureLabel = "architecture"
	cpusLabel         = "cpu(s)"
	onlineLabel       = "on-line cpu(s) list"
	offlineLabel      = "off-line cpu(s) list"
	modelLabel        = "model name"
	threadsLabel      = "thread(s) per core"
	coresLabel        = "core(s) per socket"
	clusterCoresLabel = "core(s) per cluster"
	socketsLabel      = "socket(s)"
	clustersLabel     = "cluster(s)"
	bookSocketsLabel  = "socket(s) per book"
	packagesLabel     = "physical sockets"
	memoryLabel       = "memtotal"
)

var (
	labelSynonyms = map[string]string{"cpu socket(s)": socketsLabel, "on-line cpu(s) mask": onlineLabel, "off-line cpu(s) mask": offlineLabel}
	countLabels   = []string{cpusLabel, threadsLabel, coresLabel, clusterCoresLabel, socketsLabel, clustersLabel, bookSocketsLabel, packagesLabel}

	// unusedLabel matches the rest of lscpu's English labels.
	unusedLabel = regexp.MustCompile(`^(cpu op-mode\(s\)|address sizes|byte order|vendor id|bios .*|machine type|cpu family|model|stepping|` +
		`microcode version|frequency boost|cpu.* mhz|bogomips|dispatching mode|physical (chips|cores/chip)|flags|isa|mmu|` +
		`book\(s\).*|drawer\(s\)|virtualization.*|hypervisor.*|l[124][di]?( cache)?|vulnerability .*)$`)
	// unusedValue matches a vulnerability's state, and the rest of /proc/meminfo.
	unusedValue = regexp.MustCompile(`^(Not affected|Mitigation|Vulnerable|Unknown|KVM: |Processor vulnerable|\d+ kB$)`)
)

// NUMA and L3 are written so in every language.
func (f field) isNodeCount() bool {
	return strings.Contains(f.label, "numa") && !f.isNodeList() && f.value != ""
}
func (f field) isNodeList() bool {
	return strings.Contains(f.label, "numa") && strings.ContainsAny(f.label, "0123456789")
}
func (f field) isL3() bool { return strings.Contains(f.label, "l3") }

// isRead reports whether the label is one that is read, and if so whether its value can be.
func (f field) isRead() (isKnown, isValid bool) {
	switch {
	case slices.Contains(countLabels, f.label), f.isNodeCount():
		return true, onlyDigits.MatchString(f.value) || f.value == "-"
	case f.label == onlineLabel, f.label == offlineLabel, f.isNodeList():
		_, ok := readCPUs(f.value)
		return true, ok
	case f.isL3():
		return true, cacheSize.MatchString(f.value)
	case f.label == memoryLabel:
		return true, memorySize.MatchString(f.value)
	}
	isKnown = f.label == architectureLabel || f.label == modelLabel
	return isKnown, isKnown
}

func (f field) isUnused() bool {
	isHeading := f.value == "" && !strings.ContainsAny(f.label, "0123456789")
	return f.label != "" && (isHeading || unusedLabel.MatchString(f.label) || unusedValue.MatchString(f.value) || strings.HasPrefix(f.label, "hugepages_"))
}

// hasCounts reports whether the labels of the topology are there, in English.
func (all fields) hasCounts() bool {
	return all.has(threadsLabel) && all.has(coresLabel, clusterCoresLabel) && all.has(socketsLabel, clustersLabel, bookSocketsLabel)
}

// understood returns the fields that are read, under their English labels, and warns of those that are not lscpu's.
func understood(all fields, fileName string, out *remarks) (fields, error) {
	for i, f := range all {
		all[i].label = cmp.Or(labelSynonyms[f.label], f.label)
	}
	isArchitecture := func(f field) bool {
		return f.label != "" && (architectures[f.value] != "" || unmodelledArchitecture.MatchString(f.value))
	}
	start := slices.IndexFunc(all, isArchitecture)
	for i, f := range all {
		isRepeated := func(earlier field) bool { return earlier.label == f.label }
		if (f.label == cpusLabel || f.label == onlineLabel || isArchitecture(f)) && slices.ContainsFunc(all[:i], isRepeated) {
			return nil, fmt.Errorf("%s: holds the output of lscpu more than once; keep only the database server's", f.at)
		}
	}
	if start >= 0 && !all.has(architectureLabel) {
		all[start].label = architectureLabel
	}

	// Some languages translate only a few labels, so English counts prove nothing.
	english, ok := all.inEnglish()
	isTranslated := ok && !slices.Equal(english, all)
	if isTranslated {
		all = english
		out.note("%s is not in English, so its counts are told by their order, and its other labels are not checked.", fileName)
	} else if !all.hasCounts() {
		return nil, fmt.Errorf("%s: found no threads per core, cores per socket and sockets; give the whole output of LC_ALL=C lscpu, or of lscpu -J", fileName)
	}

	var read fields
	var leftOut omissions
	for i, f := range all {
		isUncheckable := isTranslated && i > start && f.label != ""
		switch isKnown, isValid := f.isRead(); {
		case isValid:
			read = append(read, f)
		case slices.Contains(countLabels, f.label):
			return nil, fmt.Errorf("%s: %s is %.20q, not a number", f.at, f.label, f.value)
		case isKnown || !f.isUnused() && !isUncheckable:
			leftOut.add(f.at, notUnderstood)
		}
	}
	out.warnOf(leftOut, "line")
	return read, nil
}
