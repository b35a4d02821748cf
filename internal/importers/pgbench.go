package importers

import (
	"cmp"
	"regexp"
	"strings"
)

// These are not anchored at the left, where a log may have a time or a host's name.
var (
	banner      = regexp.MustCompile(`(?:^|\s)pgbench \((\d[^\s,)]*)(?:.*, server (\d[^\s)]*))?`)
	failure     = regexp.MustCompile(`(?i)client \d+ (script \d+ )?aborted|pgbench: (error|fatal):|connection to database .* failed`)
	scriptShare = regexp.MustCompile(`SQL script \d+: (.*)|- weight(?::| =) (\d+)`)
	summaryLine = regexp.MustCompile(`(?i)^(?:.*?[^-,(\s] )??(transaction type|scaling factor|partitions|query mode|duration|tps|` +
		`number of (?:clients|threads|failed transactions|transactions (?:per client|actually processed|skipped))|` +
		`maximum number of tries|latency average|rate limit schedule lag|(?:average|initial) connection time) ?([:=]) ?(.+)$`)
	tpsValue     = regexp.MustCompile(`^(\S+?) ?\((including|excluding|without) (\w+)`)
	statementRow = regexp.MustCompile(`(?:^| )\d+[.,]\d{3,6} \S`)

	// pgbenchChatter is the rest of what pgbench prints, and what a loop around it does.
	pgbenchChatter = anyOf(
		`latency stddev|latency limit: |partition method: |script statistics:|setting random seed|[Ss]cale option ignored`,
		`number of (\w+ failures|transactions retried|retries): `,
		`- (\d+ transactions \(|latency average|number of (failed )?transactions)`, // of one script in a mix
		`starting (full )?vacuum|(^| )end\.$|pgbench: (detail|hint): `,
		// pgbench -i
		`(dropping old|creating) tables\.\.\.|creating (\d+ partitions|\w+ keys)|generating data|\d+ tuples .*done|NOTICE: `,
		`(^| )(vacuum(ing)?\.\.\.|set (primary|foreign) keys?\.\.\.|done\.$|done in \d)`,
		`(^|[ /])pgbench -`,
		`(^| )(real|user|sys) \d+m?[\d.,]+s?$`, // time
		`^(\w{3} ){1,2}[\w ]+ \d\d:\d\d:\d\d[\w ]*$|^\d{4}-\d\d-\d\d[ T][\d:.+Z-]+( \[\S+\])?$`, // date
	)
)

// pgbenchLog splits a log into runs. Its order is not quite pgbench's own:
// in a file, errors come before the buffered summary that they belong to.
type pgbenchLog struct {
	server  release // by its settings, if any
	runs    []run
	current summary
}

// readPgbench returns every run in a log, the flawed ones too.
func readPgbench(file File, server release, out *remarks) []run {
	log := pgbenchLog{server: server}
	var leftOut omissions
	for at, line := range file.lines() {
		if strings.Contains(line, "progress: ") {
			continue
		}
		line = strings.Join(strings.Fields(line), " ")
		if !log.readLine(at, line) && !pgbenchChatter.MatchString(line) && !surroundings.MatchString(line) {
			leftOut.add(at, notUnderstood)
		}
	}
	log.endRun()
	out.warnOf(leftOut, "line")
	return log.runs
}

// readLine reports whether it understood the line.
func (l *pgbenchLog) readLine(at place, line string) bool {
	s := &l.current
	if m := banner.FindStringSubmatch(line); m != nil {
		l.endRun()
		s.at, s.server = at, majorRelease(cmp.Or(m[2], m[1]))
	} else if strings.Contains(line, "starting vacuum...") {
		if s.values != nil || s.failed {
			l.endRun()
		}
		s.at = cmp.Or(s.at, at)
	} else if strings.Contains(line, "(ignoring this error and continuing anyway)") {
		s.failed = false // it was only the vacuum that failed
	} else if strings.Contains(line, "Run was aborted") {
		s.at, s.failed = cmp.Or(s.at, at), true
	} else if failure.MatchString(line) {
		if s.values != nil {
			l.endRun()
		}
		s.at, s.failed = cmp.Or(s.at, at), true
	} else if strings.Contains(line, "statement latencies in milliseconds") {
		s.hasStatements = true
	} else if m := scriptShare.FindStringSubmatch(line); m != nil {
		if m[1] != "" {
			s.mix = append(s.mix, cmp.Or(builtinScripts[m[1]].name, m[1]))
		} else if len(s.mix) > 0 {
			s.mix[len(s.mix)-1] += "@" + m[2]
		}
	} else if m := summaryLine.FindStringSubmatch(line); m != nil {
		return l.addValue(at, strings.ToLower(m[1]), m[2], m[3])
	} else {
		return s.hasStatements && statementRow.MatchString(line)
	}
	return true
}

func (l *pgbenchLog) addValue(at place, label, separator, value string) (isUnderstood bool) {
	s := &l.current
	isUnderstood = true
	switch {
	case label == "tps":
		m := tpsValue.FindStringSubmatch(value)
		if m == nil {
			return false
		}
		label, value = "tps "+m[2]+" "+m[3], m[1]
	case label == "duration" && !strings.HasSuffix(value, " s"):
		return false // the server's log_duration, or a script's own timing
	case label == "latency average":
		label += separator // which tells the release
		if s.values == nil || s.hasResult() {
			return true // alone, it is no run
		}
	case strings.HasPrefix(label, "number of"), label == "scaling factor", label == "partitions", label == "duration":
		value, isUnderstood = plainCounts(value)
	}
	if s.hasResult() || s.values[label] != "" || label == "transaction type" && s.values != nil {
		l.endRun()
	}
	if s.values == nil {
		s.at, s.values = at, map[string]string{}
	}
	s.values[label] = value
	return isUnderstood
}

var leadingCounts = regexp.MustCompile(`^(\d+|\d{1,3}(?:[., ']\d{3})+)(?:(/)(\d+|\d{1,3}(?:[., ']\d{3})+))?(?: \D|$)`)

// plainCounts turns "80,000/80,000" into "80000/80000", and "60 s" into "60".
func plainCounts(value string) (counts string, ok bool) {
	m := leadingCounts.FindStringSubmatch(value)
	if m == nil {
		return value, false
	}
	return strings.NewReplacer(",", "", ".", "", " ", "", "'", "").Replace(m[1] + m[2] + m[3]), true
}

func (l *pgbenchLog) endRun() {
	if l.current.at.line != 0 {
		l.runs = append(l.runs, l.current.run(l.server))
	}
	l.current = summary{}
}
