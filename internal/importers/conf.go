package importers

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// confReader takes postgresql.conf, SQL and psql's tables line by line, so that
// it matters neither which one a file is nor what text surrounds it.
type confReader struct {
	out     *remarks
	changes []*change
	leftOut omissions
	err     error // the first mistake
	// assignments says whose lines "name = value" are: postgresql.conf's or postgresql.auto.conf's.
	assignments origin
	// Each of these is warned of once.
	hasInclude, hasDoubtfulPoint bool

	sql   sqlState
	table tableState
}

const autoConfComment = "# It will be overwritten by the ALTER SYSTEM command."

// A new postgresql.auto.conf has only its comment, and a postgresql.conf may have only such defaults.
var commentedSetting = regexp.MustCompile(`(?m)^#shared_buffers = |ALTER SYSTEM`)

// readChanges returns what a file does to the settings, in order.
func readChanges(file File, out *remarks) ([]*change, error) {
	r := confReader{out: out}
	if strings.HasSuffix(file.name, "auto.conf") {
		r.assignments = fromAlterSystem
	}
	for at, line := range file.lines() {
		r.readLine(at, line)
	}
	r.endSQL()
	r.endRecord()
	r.endShown()
	if r.err == nil && len(r.changes) == 0 && !commentedSetting.MatchString(file.text) {
		r.err = fmt.Errorf("%s: found no settings; give postgresql.conf, or the output of psql -c 'SHOW ALL'", file.name)
		if len(r.leftOut.reasons) > 0 {
			reason := r.leftOut.reasons[0]
			r.err = fmt.Errorf("%w\n%s: %s", r.err, r.leftOut.places[reason][0], reason)
		}
	}
	out.warnOf(r.leftOut, "line")
	return r.changes, r.err
}

func (r *confReader) fail(at place, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%s: %s", at, fmt.Sprintf(format, args...))
	}
}

var (
	// psqlChatter is what psql prints besides results. Its footer is translated.
	psqlChatter = anyOf(
		`^\(\d+ ?\pL+\)$`, `^-\[ RECORD \d+ \]`, `^(Time: [\d.,]+ ms|Timing is |Expanded display is |Pager |Output format is )`,
		`^(Type "help"|SSL connection |You are now connected |Password( for user .*)?:|Query buffer reset)`,
		`^(DETAIL|HINT|LINE \d+): `, `^(pg_reload_conf( *\| t)?|t|version|BEGIN|COMMIT|CHECKPOINT|SET|RESET)$`, `^sep=.$`,
		`^List of .*configuration parameters$|^Parameter +\| +Value`, // \dconfig
	)
	// versionLine is psql's greeting, or the result of version().
	versionLine = regexp.MustCompile(`^(?:psql \((?:.*, server )?|PostgreSQL )(\d[\w.]*)(?:(?: \(.*\))?\)$|.* on \S+, compiled)`)
	namedWord   = regexp.MustCompile(`\w+`)
)

func (r *confReader) readLine(at place, line string) {
	switch {
	case r.readSQL(at, line):
	case line == autoConfComment:
		r.assignments = fromAlterSystem
	case line[0] == '#', r.readTableLine(at, line), r.readAssignment(at, line), r.readBareRow(at, line):
	case versionLine.MatchString(line):
		r.add(serverVersion, guc{at: at, value: versionLine.FindStringSubmatch(line)[1]}, "")
	case psqlChatter.MatchString(line):
	case neededIn(line) != "" || !surroundings.MatchString(line):
		r.leaveOut(at, line)
	}
}

// leaveOut sets apart the lines that name a needed setting, lest a summary hide them.
func (r *confReader) leaveOut(at place, text string) {
	name := neededIn(text)
	rest, isFirst := strings.CutPrefix(strings.ToLower(text), name)
	switch {
	case name == "":
		r.leftOut.add(at, notUnderstood)
	case isFirst && strings.HasPrefix(strings.TrimSpace(rest), "="):
		r.fail(at, "cannot read the value of %s; write it as name = 'value'", name)
	default:
		r.leftOut.add(at, fmt.Sprintf("%s; to set %s, write %[2]s = 'value'", notUnderstood, name))
	}
}

// neededIn returns the first needed setting that a text names.
func neededIn(text string) string {
	words := namedWord.FindAllString(strings.ToLower(text), -1)
	if i := slices.IndexFunc(words, isNeeded); i >= 0 {
		return words[i]
	}
	return ""
}

// valuePattern is wider than PostgreSQL's syntax, as people also type settings into mails.
const valuePattern = `'(?:[^'\\]|\\.|'')*'|"[^"]*"|[\d.,]+ +(?:\d*[kmgt]i?b|ms|s|min|h)|[^\s#'";|]+`

var assignment = regexp.MustCompile(`(?i)^([\w.]+)(\s*[=:]\s*|\s+to\s+|\s+)(` + valuePattern + `)\s*;?\s*(?:(?:#|--|/\*.*\*/$).*)?$`)

func (r *confReader) readAssignment(at place, line string) bool {
	m := assignment.FindStringSubmatch(line)
	if m == nil {
		return false
	}
	name := strings.ToLower(m[1])
	if slices.Contains([]string{"include", "include_if_exists", "include_dir"}, name) {
		if !r.hasInclude {
			r.out.warn("%s: included files are not read; give each with a further --conf, or use SHOW ALL", at)
		}
		r.hasInclude = true
		return true
	}
	if !isName(name, strings.Contains(m[2], "=")) {
		return false
	}
	value, unit := strings.Trim(m[3], `'" `), ""
	if number, rest, _ := strings.Cut(value, " "); unitColumn.MatchString(strings.TrimSpace(rest)) { // a table without rules
		value, unit = number, strings.TrimSpace(rest)
	}
	r.add(name, guc{at: at, origin: r.assignments, value: value}, unit)
	return true
}

var (
	settingName     = regexp.MustCompile(`^[a-z][a-z0-9_.]{0,62}$`)
	oneWordSettings = strings.Fields("autovacuum bonjour datestyle fsync geqo intervalstyle jit port ssl timezone xmlbinary xmloption")
)

// isName tells a setting from a word of the text around it, unless a table or an equals sign has marked it as one.
func isName(name string, isMarked bool) bool {
	name = strings.ToLower(name)
	return settingName.MatchString(name) && (isMarked || strings.Contains(name, "_") || slices.Contains(oneWordSettings, name) || isNeeded(name))
}

func (r *confReader) add(name string, setting guc, unit string) *change {
	c := &change{name: strings.ToLower(name), guc: setting}
	c.value = r.plainValue(c, unit)
	r.changes = append(r.changes, c)
	return c
}
