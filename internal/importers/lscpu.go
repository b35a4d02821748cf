package importers

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

// hardware is what lscpu tells; zero stands for what it does not.
type hardware struct {
	architecture   settings.Architecture
	model          string
	threads        int // online
	threadsPerCore int
	coresPerSocket int
	sockets        int
	packages       int // "Physical sockets", on POWER
	nodes          int // those that have CPUs
	l3Caches       int
	l3Size         settings.Bytes
	l3SizeIsTotal  bool
	ram            settings.Bytes
}

// field is one line of lscpu's output, with its label in lower case.
type field struct{ label, value string }

type fields []field

var architectures = map[string]settings.Architecture{
	"x86_64": "x86-64", "amd64": "x86-64", "i386": "x86-32", "i486": "x86-32", "i586": "x86-32", "i686": "x86-32",
	"ppc64le": "power", "ppc64": "power", "ppc": "power", "aarch64": "arm64", "arm64": "arm64", "ia64": "ia64",
}

func readLscpu(file File) (hardware, error) {
	all, err := lscpuFields(file)
	if err != nil {
		return hardware{}, err
	}
	var h hardware
	memTotal, _ := strings.CutSuffix(all.value("memtotal"), " kB")
	h.ram = settings.Bytes(wholeNumber(memTotal)) * settings.KB

	isArchitecture := func(f field) bool { return architectures[f.value] != "" }
	if start := slices.IndexFunc(all, isArchitecture); start >= 0 {
		h.architecture = architectures[all[start].value]
		label := all[start].label
		all = all[start+1:]
		if slices.ContainsFunc(all, func(f field) bool { return f.label == label }) {
			return h, fmt.Errorf("%s: holds the output of lscpu more than once; keep only the database server's", file.name)
		}
	}
	if !h.readEnglishCounts(all) && !h.readTranslatedCounts(all) {
		return h, fmt.Errorf("%s: found no threads per core, cores per socket and sockets; give the whole output of LC_ALL=C lscpu, or of lscpu -J", file.name)
	}
	h.readModel(all)
	h.readNodes(all)
	h.readL3(all)
	return h, nil
}

// fieldLine allows blanks for the colon, which one translation lacks.
var fieldLine = regexp.MustCompile(`^([^:]+?)\s*:\s*(.*)$|^(.+?)\s{2,}(.*)$`)

var jsonStart = regexp.MustCompile(`\{\s*"lscpu"\s*:`)

func lscpuFields(file File) (fields, error) {
	var fromJSON, fromText fields
	var lines strings.Builder
	for _, line := range file.lines() {
		lines.WriteString(line + "\n")
		if m := fieldLine.FindStringSubmatch(line); m != nil {
			fromText = append(fromText, field{strings.ToLower(m[1] + m[3]), m[2] + m[4]})
		}
	}
	text := lines.String()
	for _, start := range jsonStart.FindAllStringIndex(text, 2) { // a second is enough to refuse the file
		var document struct{ Lscpu []jsonField }
		if err := json.NewDecoder(strings.NewReader(text[start[0]:])).Decode(&document); err != nil {
			return nil, fmt.Errorf("%s: lscpu's JSON is damaged: %w", file.name, err)
		}
		fromJSON = appendJSONFields(fromJSON, document.Lscpu)
	}
	return append(fromJSON, fromText...), nil
}

type jsonField struct {
	Field    string
	Data     any
	Children []jsonField
}

func appendJSONFields(all fields, list []jsonField) fields {
	for _, f := range list {
		label := strings.TrimRight(strings.Map(plainRune, strings.ToLower(f.Field)), ": ")
		value := ""
		if f.Data != nil {
			value = strings.TrimSpace(strings.Map(plainRune, fmt.Sprint(f.Data)))
		}
		all = appendJSONFields(append(all, field{label, value}), f.Children)
	}
	return all
}

// value returns the first value under any of the labels.
func (all fields) value(labels ...string) string {
	for _, f := range all {
		if slices.Contains(labels, f.label) && f.value != "-" {
			return f.value
		}
	}
	return ""
}

func (h *hardware) readEnglishCounts(all fields) bool {
	h.threadsPerCore = count(all.value("thread(s) per core"))
	h.coresPerSocket = count(all.value("core(s) per socket", "core(s) per cluster"))
	h.sockets = count(all.value("socket(s)", "cpu socket(s)", "cluster(s)"))
	h.packages = count(all.value("physical sockets"))
	product := h.threadsPerCore * h.coresPerSocket * h.sockets
	h.threads = cpusIn(all.value("on-line cpu(s) list"))
	if h.threads == 0 {
		h.threads = product
	}
	return product > 0
}

// readTranslatedCounts goes by the order of lscpu's numbers, which no language
// changes, and believes them only if they multiply to the number of CPUs.
func (h *hardware) readTranslatedCounts(all fields) bool {
	total := slices.IndexFunc(all, func(f field) bool { return count(f.value) > 0 })
	if total < 0 || total+2 >= len(all) {
		return false
	}
	h.threads = cpusIn(all[total+1].value)
	var numbers []int
	for _, f := range all[total+2:] {
		if onlyDigits.MatchString(f.value) && !strings.Contains(f.label, "bios") {
			numbers = append(numbers, count(f.value))
		}
	}
	// From util-linux 2.37 the vendor comes next, and the family and model before the counts.
	if cpusIn(all[total+2].value) == 0 {
		familyAndModel := map[settings.Architecture]int{"x86-64": 2, "x86-32": 2, "arm64": 1}[h.architecture]
		numbers = numbers[min(familyAndModel, len(numbers)):]
	}
	if len(numbers) < 3 {
		return false
	}
	h.threadsPerCore, h.coresPerSocket, h.sockets = numbers[0], numbers[1], numbers[2]
	return h.threads > 0 && h.threadsPerCore*h.coresPerSocket*h.sockets == h.threads
}

var processorName = regexp.MustCompile(`^(Intel|AMD|POWER\d|Neoverse|Cortex|Ampere).*[ -]`)

func (h *hardware) readModel(all fields) {
	h.model = all.value("model name")
	if i := slices.IndexFunc(all, func(f field) bool { return processorName.MatchString(f.value) }); h.model == "" && i >= 0 {
		h.model = all[i].value
	}
}

// readNodes counts the lists of CPUs where there are any, because the stated
// number includes nodes that have only memory.
func (h *hardware) readNodes(all fields) {
	stated := 0
	for _, f := range all {
		switch {
		case !strings.Contains(f.label, "numa"):
		case !strings.ContainsAny(f.label, "0123456789"):
			stated = max(stated, count(f.value))
		case f.value != "" && f.value != "0x0":
			h.nodes++
		}
	}
	if h.nodes == 0 {
		h.nodes = stated
	}
}

// cacheSize matches "20480K", the size of one cache, and "71,5 MiB (2 instances)", a total.
var cacheSize = regexp.MustCompile(`^(\d{1,12}(?:[.,]\d+)?) ?(?:([KMG])(iB)?|B)?(?: \((\d+) .*\))?$`)

func (h *hardware) readL3(all fields) {
	for _, f := range all {
		m := cacheSize.FindStringSubmatch(f.value)
		if m == nil || !strings.Contains(f.label, "l3") {
			continue
		}
		size, _ := strconv.ParseFloat(strings.Replace(m[1], ",", ".", 1), 64)
		unit := map[string]settings.Bytes{"": 1, "K": settings.KB, "M": settings.MB, "G": settings.GB}[m[2]]
		h.l3Size = settings.Bytes(min(size*float64(unit), float64(settings.TB)))
		h.l3SizeIsTotal = m[2] == "" || m[3] != ""
		h.l3Caches = count(m[4])
	}
}

// cpusIn returns the length of a list such as "0-7,16-23", or 0 if it is not one.
func cpusIn(list string) (cpus int) {
	for part := range strings.SplitSeq(list, ",") {
		first, last, isRange := strings.Cut(part, "-")
		if !isRange {
			last = first
		}
		if !onlyDigits.MatchString(first) || !onlyDigits.MatchString(last) || count(last) < count(first) {
			return 0
		}
		cpus += count(last) - count(first) + 1
	}
	return cpus
}
