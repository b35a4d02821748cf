package importers

import (
	"regexp"
	"slices"
	"strings"
)

// numbersBeforeCounts is how many plain numbers, such as the family and the model,
// util-linux 2.37 and later print just before the threads per core.
var numbersBeforeCounts = map[string]int{
	"x86_64": 2, "amd64": 2, "i386": 2, "i486": 2, "i586": 2, "i686": 2,
	"aarch64": 1, "arm64": 1, "armv7l": 1, "armv8l": 1, "s390": 1, "s390x": 1,
}

var processorName = regexp.MustCompile(`(^| )(Intel|AMD|Hygon|POWER\d+|Neoverse|Cortex|Ampere|Kunpeng)\S*[ -]`)

// inEnglish labels another language's fields by their order, which no language changes.
// It believes only numbers that agree with the number of CPUs, and prefers those that multiply to it.
func (all fields) inEnglish() (english fields, ok bool) {
	for before := numbersBeforeCounts[all.find(architectureLabel).value]; before >= 0; before-- { // an excerpt may lack some
		labelled, isLabelled := all.labelledByOrder(before)
		t := labelled.topology()
		switch product := t.cores * t.threadsPerCore; {
		case !isLabelled || !labelled.hasCounts() || !t.isConsistent():
		case product == t.online || product == t.cpus:
			return labelled, true
		case english == nil:
			english = labelled
		}
	}
	return english, english != nil
}

func (all fields) labelledByOrder(before int) (english fields, ok bool) {
	english = slices.Clone(all)
	// The BIOS's lines come only for root, so they would shift the order.
	var ordered []*field
	for i, f := range english {
		if f.label != "" && !strings.Contains(f.label, "bios") {
			ordered = append(ordered, &english[i])
		}
	}
	start := max(0, slices.IndexFunc(ordered, func(f *field) bool { return f.label == architectureLabel }))
	total := slices.IndexFunc(ordered[start:], func(f *field) bool { return count(f.value) > 0 })
	if total < 0 || start+total+3 >= len(ordered) {
		return nil, false
	}
	rest := ordered[start+total:]
	labels := []string{cpusLabel, onlineLabel}
	cpus, online := count(rest[0].value), cpusIn(rest[1].value)
	if online < cpus {
		if online+cpusIn(rest[2].value) != cpus {
			return nil, false
		}
		labels = append(labels, offlineLabel)
	}
	if online == 0 || !relabel(rest, labels...) || !labelCounts(rest[len(labels):], all.find(architectureLabel).value, before) {
		return nil, false
	}
	if i := slices.IndexFunc(rest, func(f *field) bool { return processorName.MatchString(f.value) }); i >= 0 && !all.has(modelLabel) {
		relabel(rest[i:], modelLabel)
	}
	return english, true
}

// labelCounts takes the fields after the lists of CPUs.
func labelCounts(rest []*field, architecture string, before int) bool {
	if isNumber(rest[0]) { // not the vendor or the model's name, so before 2.37
		before = 0
	}
	isFirst := true
	for _, numbers := range runsOfNumbers(rest) {
		counts := numbers[min(before, len(numbers)):]
		labels := []string{threadsLabel, coresLabel, socketsLabel}
		switch {
		case len(counts) < 3:
			continue
		case architectures[architecture] == power && !isFirst:
			labels = []string{packagesLabel}
		case architectures[architecture] == arm64 && len(counts) > 3:
			labels = []string{threadsLabel, clusterCoresLabel, socketsLabel, clustersLabel}
		case strings.HasPrefix(architecture, "s390") && len(counts) > 3:
			labels = []string{threadsLabel, coresLabel, bookSocketsLabel}
		case !isFirst && isNumber(rest[0]):
			continue
		}
		if isFirst = false; !relabel(counts, labels...) {
			return false
		}
	}
	return true
}

func isNumber(f *field) bool { return onlyDigits.MatchString(f.value) }

// runsOfNumbers returns the stretches of fields that are numbers, or "-" for an unknown one.
func runsOfNumbers(all []*field) [][]*field {
	runs := [][]*field{nil}
	for _, f := range all {
		last := &runs[len(runs)-1]
		if (isNumber(f) || f.value == "-" && *last != nil) && !strings.Contains(f.label, "numa") {
			*last = append(*last, f)
		} else if *last != nil {
			runs = append(runs, nil)
		}
	}
	return runs
}

// relabel refuses to rename an English label, which shows that a line is missing.
func relabel(all []*field, labels ...string) bool {
	for i, label := range labels {
		isKnown, _ := all[i].isRead()
		if all[i].label != label && (isKnown || unusedLabel.MatchString(all[i].label)) {
			return false
		}
		all[i].label = label
	}
	return true
}
