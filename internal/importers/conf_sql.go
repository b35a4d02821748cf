package importers

import (
	"fmt"
	"regexp"
	"strings"
)

// sqlState is where the reader stands in a script, or in a copy of a psql session.
type sqlState struct {
	scanner sqlScanner
	// unanswered has an entry for each statement of the latest line: its change, or nil.
	unanswered []*change
	// unechoed counts the ALTER SYSTEM commands, less psql's echoes of them.
	unechoed int
}

var (
	// psqlPrompt is "%/%R%x%# " after up to four words of the user's own. It captures %R.
	psqlPrompt = regexp.MustCompile(`^(?:[^\s#'"=]+ ){0,4}?[^\s#'"=|]*?([-=^@!*'"$(])[*!?]?[#>]\s*`)
	// otherPrompt, such as pgcli's, is known only by the command after it.
	otherPrompt = regexp.MustCompile(`(?i)^[^#'"\s-][^'"|]{0,80}?[#>] *((?:alter system|select|show)\b.*)`)
	sqlStart    = regexp.MustCompile(`(?i)^(--|/\*|;$|\\[a-z]|(alter|select|show|set|reset|begin|commit|checkpoint)(\s|;|/\*|$))`)
	psqlCommand = regexp.MustCompile(`\s(?:-\w*c\s*|--command[= ])(?:"((?:[^"\\]|\\.)*)"|'([^']*)'(?:\s|;|$))`)
	psqlCall    = regexp.MustCompile(`^([^#-].*\W|[$%] |-bash.* )?psql(\.exe)?\s`)
	serverError = regexp.MustCompile(`^(psql:\S+ )?(ERROR|FEHLER|ERREUR|ERRORE|ERRO|ОШИБКА|错误) ?:`)
)

// readSQL reports whether the line was SQL, or the server's refusal of some.
func (r *confReader) readSQL(at place, line string) bool {
	s := &r.sql.scanner
	text, prompt := cutPrompt(line)
	isNew := prompt == "=" || prompt == "^"
	if isNew || prompt == "" && !s.goesOnWith(text) {
		r.endSQL()
	}
	switch {
	case !s.isIdle():
	case serverError.MatchString(line):
		r.takeError(at)
		return true
	case psqlCall.MatchString(line) && psqlCommand.MatchString(line) && !assignment.MatchString(line):
		r.sql.unanswered = nil
		for _, m := range psqlCommand.FindAllStringSubmatch(line, -1) {
			r.scan(at, strings.ReplaceAll(m[1], `\"`, `"`)+m[2])
			r.endSQL()
		}
		return true
	case !sqlStart.MatchString(text) && (prompt == "" || !isNew && text != "") || isRule(line):
		return false
	case prompt != "" || !strings.EqualFold(text, alterSystemEcho):
		r.sql.unanswered = nil
	}
	r.scan(at, text)
	return true
}

// isRule tells the rule of a table from a comment.
func isRule(line string) bool { return strings.Trim(line, "-+") == "" }

// cutPrompt returns a line without its prompt, and psql's %R: "=" before a new statement, "-" and others within one.
func cutPrompt(line string) (text, prompt string) {
	if strings.HasPrefix(line, "--") {
		return line, ""
	}
	if m := psqlPrompt.FindStringSubmatch(line); m != nil {
		return line[len(m[0]):], m[1]
	}
	if m := otherPrompt.FindStringSubmatch(line); m != nil && !assignment.MatchString(line) {
		return m[1], "="
	}
	return line, ""
}

func (r *confReader) scan(at place, text string) {
	for _, s := range r.sql.scanner.scan(at, text) {
		r.takeStatement(s)
	}
}

// endSQL takes a statement that lacks its semicolon.
func (r *confReader) endSQL() {
	s := &r.sql.scanner
	if s.commentDepth > 0 || s.quote != "" && alterSystem.MatchString(s.text.String()) {
		r.fail(s.openedAt, "a quote or comment starts here and never ends")
	}
	r.takeStatement(s.flush())
}

const (
	alterSystemEcho = "ALTER SYSTEM"
	sqlValue        = `e?'(?:[^']|'')*'|\$\w*\$.*?\$\w*\$|` + valuePattern
)

var (
	alterSystem = regexp.MustCompile(`(?i)^\s*alter\s+system\b`)
	alterSet    = regexp.MustCompile(`(?i)^alter system set "?([\w.]+)"?(?: ?[=:] ?| to\b ?| )((?:` + sqlValue + `)(?: ?, ?(?:` + sqlValue + `))*)$`)
	alterReset  = regexp.MustCompile(`(?i)^alter system (?:reset "?([\w.]+)"?|set "?([\w.]+)"?(?: ?= ?| to )default)$`)
	quotedValue = regexp.MustCompile(`^(?:[eE]?'|"|\$\w*\$) *(.*?) *(?:'|"|\$\w*\$)$`)
	narrowSet   = regexp.MustCompile(`(?i)^(alter (database|role|user) .* )?(re)?set (session |local )?([\w.]+( ?=| to |$))|^select .*set_config`)
	harmlessSQL = regexp.MustCompile(`(?i)^(show \S+$|select .*(pg_|setting|version)|(begin|commit|checkpoint|set|reset)$)`)
)

func (r *confReader) takeStatement(s statement) {
	if s.text == "" {
		return
	}
	if s.text == alterSystemEcho {
		r.takeEcho(s.at)
		return
	}
	r.sql.unechoed += oneIf(alterSystem.MatchString(s.text))
	var made *change
	if m := alterReset.FindStringSubmatch(s.text); m != nil {
		made = &change{name: strings.ToLower(m[1] + m[2]), guc: guc{at: s.at}, isReset: true}
		r.changes = append(r.changes, made)
	} else if m := alterSet.FindStringSubmatch(s.text); m != nil && !unfinishedAlter.MatchString(s.text) {
		made = r.add(m[1], guc{at: s.at, origin: fromAlterSystem, value: quotedValue.ReplaceAllString(m[2], "$1")}, "")
	} else if narrowSet.MatchString(s.text) {
		r.leftOut.add(s.at, "it holds for one session, role or database; if it held for pgbench, write it as ALTER SYSTEM SET")
	} else if !harmlessSQL.MatchString(s.text) {
		r.leaveOut(s.at, s.text)
	}
	r.sql.unanswered = append(r.sql.unanswered, made)
}

// nextAnswered returns the change of the statement that a reply is to: psql replies in order.
func (r *confReader) nextAnswered() (made *change) {
	if len(r.sql.unanswered) > 0 {
		made, r.sql.unanswered = r.sql.unanswered[0], r.sql.unanswered[1:]
	}
	return made
}

// takeEcho catches a command that was missed, as one after the prompt "# " is taken for a comment.
func (r *confReader) takeEcho(at place) {
	r.nextAnswered()
	if r.sql.unechoed == 0 {
		r.leftOut.add(at, "psql's echo of a command that was not found; put the command at the start of its line")
	}
	r.sql.unechoed = max(0, r.sql.unechoed-1)
}

func (r *confReader) takeError(at place) {
	if made := r.nextAnswered(); made != nil {
		made.isFailed = true
		r.leftOut.add(made.at, fmt.Sprintf("the server refused this change to %s, on line %d", made.name, at.line))
	} else {
		r.leftOut.add(at, "an error; if it refuses an ALTER SYSTEM, delete that command")
	}
}
