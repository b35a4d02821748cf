package importers

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

// run is one execution of pgbench; zero stands for what its output does not tell.
type run struct {
	at place
	benchmark
	scale   int
	clients int
	threads int
	tps     float64
	// flaw says why tps cannot be compared with a simulation, as in "it was aborted".
	flaw string
}

// benchmark is what runs must have in common to be points of one curve.
type benchmark struct {
	script     string // a builtin's name for -b, or a description of anything else
	isBuiltin  bool
	partitions int
	protocol   string
	era        era // of the server
}

// The flaws of a run.
const (
	aborted     = "aborted"
	cutShort    = "no complete summary"
	throttled   = "throttled by -R, so the tps is not the server's limit"
	reconnected = "connects for each transaction (-C), which is not modelled"
)

// The labels of the tps lines, with the first words of their explanations.
const (
	tpsIncluding    = "tps including connections"
	tpsExcluding    = "tps excluding connections"
	tpsWithout      = "tps without initial"
	tpsReconnecting = "tps including reconnection"
)

const (
	transactionsDone      = "number of transactions actually processed"
	transactionsPerClient = "number of transactions per client"
)

// summary collects the output of one run.
type summary struct {
	at            place
	values        map[string]string // by label
	server        release           // from the banner, since 14
	failed        bool
	mix           []string // script@weight, for "multiple scripts"
	hasStatements bool     // the report of -r has begun
}

func (s *summary) has(label string) bool { return s.values[label] != "" }

func (s *summary) hasResult() bool {
	return s.has(tpsWithout) || s.has(tpsExcluding) || s.has(tpsReconnecting)
}

// run needs the server's release only where pgbench's wording leaves several possible.
func (s *summary) run(server release) run {
	r := run{
		at:      s.at,
		scale:   count(s.values["scaling factor"]),
		clients: count(s.values["number of clients"]),
		threads: count(s.values["number of threads"]),
		// Mails often quote only one of the two figures that releases before 14 print.
		tps: readTPS(cmp.Or(s.values[tpsWithout], s.values[tpsExcluding], s.values[tpsIncluding])),
	}
	description := s.values["transaction type"]
	builtin, isBuiltin := builtinScripts[description]
	r.script, r.isBuiltin = cmp.Or(builtin.name, description), isBuiltin
	if len(s.mix) > 1 {
		r.script = strings.Join(s.mix, " + ")
	}
	r.partitions, r.protocol = count(s.values["partitions"]), strings.ToLower(s.values["query mode"])

	r.era = s.wording()
	pgbench := r.era
	if server != 0 {
		pgbench = pgbench.narrowed(exactly(server))
	}
	if !pgbench.overlaps(withThreads) {
		r.threads = 1
	}
	if !pgbench.overlaps(withQueryModes) {
		r.protocol = string(settings.Simple)
	}
	if s.server != 0 {
		r.era = exactly(s.server)
	}
	r.flaw = s.flaw(r, pgbench)
	return r
}

func (s *summary) flaw(r run, pgbench era) string {
	done, planned, _ := strings.Cut(s.values[transactionsDone], "/")
	processed, duration := float64(wholeNumber(done)), float64(wholeNumber(s.values["duration"]))
	switch {
	case s.failed:
		return aborted
	case s.has("rate limit schedule lag") || wholeNumber(s.values["number of transactions skipped"]) > 0:
		return throttled
	case s.has(tpsReconnecting) || s.has("average connection time"):
		return reconnected
	case r.tps == 0 || r.clients == 0 || r.scale == 0 && s.has("scaling factor"):
		return cutShort
	case wholeNumber(s.values["number of failed transactions"]) > 0:
		return "some transactions failed"
	// Without standard error, only the figures show that a run was aborted.
	case planned != "" && done != planned:
		return aborted
	}
	if flaw := s.connectionFlaw(r, pgbench, processed, duration); flaw != "" {
		return flaw
	}
	if processed > 0 && processed/r.tps < float64(0.9*duration)-r.slowStart() { // -T counts the start, tps does not
		return aborted
	}
	return ""
}

var (
	plainTPS   = regexp.MustCompile(`^\d{1,9}(\.\d+|,\d{1,2}|,\d{4,})?$`)
	groupedTPS = regexp.MustCompile(`^\d{1,3}(,\d{3}){1,2}\.\d+$`)
)

// readTPS returns 0 for what is not a number, or is ambiguous like 1,234.
func readTPS(text string) float64 {
	if groupedTPS.MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	if !plainTPS.MatchString(text) {
		return 0
	}
	tps, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return tps
}
