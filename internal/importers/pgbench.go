package importers

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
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
	version    string // of the server, as "9.5" or "15"
}

// builtinScripts gives the name for -b of each script, as releases have described it.
var builtinScripts = map[string]string{
	"<builtin: select only>": "select-only", "SELECT only": "select-only",
	"<builtin: TPC-B (sort of)>": "tpcb-like", "TPC-B (sort of)": "tpcb-like",
	"<builtin: simple update>": "simple-update", "Update only pgbench_accounts": "simple-update",
}

// The flaws of a run.
const (
	aborted     = "aborted"
	cutShort    = "no complete summary"
	throttled   = "throttled by -R, so the tps is not the server's limit"
	reconnected = "connects for each transaction (-C), which is not modelled"
)

// These are not anchored at the left, where a log may have a time or a host's name.
var (
	banner      = regexp.MustCompile(`(?:^|\s)pgbench \((\d[^\s,)]*)(?:.*, server (\d[^\s)]*))?`)
	failure     = regexp.MustCompile(`(?i)client \d+ (script \d+ )?aborted|pgbench: (error|fatal):|connection to database .* failed`)
	scriptShare = regexp.MustCompile(`SQL script \d+: (.*)|- weight(?::| =) (\d+)`)
	summaryLine = regexp.MustCompile(`^(?:.*?[^-,(\s]\s+)??(transaction type|scaling factor|partitions|query mode|duration|tps|` +
		`number of (?:clients|threads|failed transactions|transactions (?:actually processed|skipped))|` +
		`rate limit schedule lag|average connection time)\s*[:=]\s*(.+)$`)
	tpsValue = regexp.MustCompile(`^(\S+) \((including|excluding|without) (\w+)`)
)

// summary collects the output of one run.
type summary struct {
	at      place
	values  map[string]string // by label; a tps line's label has its first words of explanation
	version string
	failed  bool
	mix     []string // script@weight, for "multiple scripts"
}

func (s *summary) hasResult() bool {
	return s.values["tps without initial"]+s.values["tps excluding connections"]+s.values["tps including reconnection"] != ""
}

// pgbenchLog splits a log into runs. Its order is not quite pgbench's own:
// in a file, errors come before the buffered summary that they belong to.
type pgbenchLog struct {
	runs    []run
	current summary
}

// readPgbench returns every run in a log, the flawed ones too.
func readPgbench(file File) []run {
	var log pgbenchLog
	for at, line := range file.lines() {
		if !strings.Contains(line, "progress: ") {
			log.readLine(at, line)
		}
	}
	log.endRun()
	return log.runs
}

func (l *pgbenchLog) readLine(at place, line string) {
	s := &l.current
	if m := banner.FindStringSubmatch(line); m != nil {
		l.endRun()
		s.at, s.version = at, majorVersion(cmp.Or(m[2], m[1]))
	} else if strings.Contains(line, "starting vacuum...") {
		if s.values != nil || s.failed {
			l.endRun()
		}
		s.at = cmp.Or(s.at, at)
	} else if strings.Contains(line, "Run was aborted") {
		s.at, s.failed = cmp.Or(s.at, at), true
	} else if failure.MatchString(line) {
		if s.values != nil {
			l.endRun()
		}
		s.at, s.failed = cmp.Or(s.at, at), true
	} else if m := scriptShare.FindStringSubmatch(line); m != nil {
		if m[1] != "" {
			s.mix = append(s.mix, cmp.Or(builtinScripts[m[1]], m[1]))
		} else if len(s.mix) > 0 {
			s.mix[len(s.mix)-1] += "@" + m[2]
		}
	} else if m := summaryLine.FindStringSubmatch(line); m != nil {
		l.addValue(at, m[1], m[2])
	}
}

func (l *pgbenchLog) addValue(at place, label, value string) {
	s := &l.current
	if label == "tps" {
		m := tpsValue.FindStringSubmatch(value)
		if m == nil {
			return
		}
		label, value = "tps "+m[2]+" "+m[3], m[1]
	} else if label == "duration" && !strings.HasSuffix(value, " s") {
		return // the server's log_duration, or a script's own timing
	}
	if s.hasResult() || s.values[label] != "" || label == "transaction type" && s.values != nil {
		l.endRun()
	}
	if s.values == nil {
		s.at, s.values = at, map[string]string{}
	}
	s.values[label] = value
}

func (l *pgbenchLog) endRun() {
	if l.current.at.line != 0 {
		l.runs = append(l.runs, l.current.run())
	}
	l.current = summary{}
}

func (s *summary) run() run {
	r := run{
		at:      s.at,
		scale:   count(s.values["scaling factor"]),
		clients: count(s.values["number of clients"]),
		threads: count(s.values["number of threads"]),
		// Mails often quote only one of the two figures that releases before 14 print.
		tps: readTPS(cmp.Or(s.values["tps without initial"], s.values["tps excluding connections"], s.values["tps including connections"])),
	}
	description := s.values["transaction type"]
	r.script, r.isBuiltin = builtinScripts[description]
	if !r.isBuiltin {
		r.script = description
	}
	if len(s.mix) > 1 {
		r.script = strings.Join(s.mix, " + ")
	}
	r.partitions, r.protocol, r.version = count(s.values["partitions"]), s.values["query mode"], s.version
	if r.isBuiltin && description[0] != '<' {
		r.version = "9.5" // the last release to word it so
	}
	r.flaw = s.flaw(r)
	return r
}

// slowConnection is more seconds than making one connection should take.
const slowConnection = 0.1

func (s *summary) flaw(r run) string {
	number := func(label string) float64 {
		digits, _, _ := strings.Cut(s.values[label], " ")
		return float64(wholeNumber(digits))
	}
	done, planned, _ := strings.Cut(s.values["number of transactions actually processed"], "/")
	processed := float64(wholeNumber(done))
	connecting := slowConnection * float64(r.clients) / float64(max(1, r.threads)) // -T counts it, tps does not
	including := readTPS(s.values["tps including connections"])
	switch {
	case s.failed:
		return aborted
	case s.values["rate limit schedule lag"] != "":
		return throttled
	case s.values["tps including reconnection"] != "":
		return reconnected
	case r.tps == 0 || r.clients == 0 || r.scale == 0 && s.values["scaling factor"] != "":
		return cutShort
	case number("number of failed transactions") > 0:
		return "some transactions failed"
	// Without standard error, only the figures show that a run was aborted.
	case planned != "" && done != planned, processed > 0 && processed/r.tps < float64(0.9*number("duration"))-connecting:
		return aborted
	// Before release 14 the only sign of -C is the gap between the two figures.
	case including > 0 && (r.tps > 1.5*including || processed/including-processed/r.tps > 1+connecting):
		return "much of its time went on connecting: it used -C, or was too short"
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

var versionStart = regexp.MustCompile(`^([7-9]\.\d|[1-9]\d)`)

// majorVersion turns 9.5.3 into 9.5, and 15.18 or 19devel into 15 and 19.
func majorVersion(version string) string { return versionStart.FindString(version) }
