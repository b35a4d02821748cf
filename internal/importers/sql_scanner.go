package importers

import (
	"regexp"
	"strings"
)

// statement is SQL without its comments and semicolon, and with single spaces.
type statement struct {
	at   place
	text string
}

// sqlScanner splits lines into statements, as psql does.
type sqlScanner struct {
	at           place
	text         strings.Builder
	lines        int
	quote        string // what will close the open quote
	commentDepth int    // of /* */, which nests
	openedAt     place  // of either
}

// sqlToken matches at any byte. A backslash command is psql's, and runs to the end of the line.
var sqlToken = regexp.MustCompile(`^(?s:--|/\*|\*/|\$[A-Za-z_]*\$|\\[a-z]\w*|[\w ]+|.)`)

func (s *sqlScanner) isIdle() bool { return s.text.Len() == 0 && s.commentDepth == 0 }

// scan returns the statements that end on this line.
func (s *sqlScanner) scan(at place, line string) (ended []statement) {
	for line != "" {
		token := sqlToken.FindString(line)
		if s.quote != "" {
			token = s.quotedPart(line)
		}
		line = line[len(token):]
		switch {
		case s.quote != "":
			if strings.HasSuffix(token, s.quote) {
				s.quote = ""
			}
			s.write(at, token)
		case token == "/*":
			if s.commentDepth++; s.commentDepth == 1 {
				s.openedAt = at
			}
			s.write(at, " ")
		case s.commentDepth > 0:
			s.commentDepth -= oneIf(token == "*/")
		case token == "--" || token == "#":
			line = ""
		case token == ";" || token == `\g` || token == `\gx`:
			ended = append(ended, s.flush())
		case token == `\r` || token == `\reset`:
			s.flush()
		case harmlessBackslash.MatchString(token):
			line = ""
		case token == "'" || token == `"` || len(token) > 1 && token[0] == '$':
			s.quote, s.openedAt = token, at
			s.write(at, token)
		default:
			s.write(at, token)
		}
	}
	s.write(at, " ")
	s.lines += oneIf(s.text.Len() > 0)
	return ended
}

// harmlessBackslash leaves out the commands that run more SQL, such as \i, or skip some, such as \if.
var harmlessBackslash = regexp.MustCompile(`^\\([acqtx]|connect|conninfo|d\w*|echo|pset|quit|set|timing)$`)

// quotedPart returns the line up to the closing quote. A doubled quote simply closes and opens again.
func (s *sqlScanner) quotedPart(line string) string {
	if i := strings.Index(line, s.quote); i >= 0 {
		return line[:i+len(s.quote)]
	}
	return line
}

func (s *sqlScanner) write(at place, text string) {
	if s.text.Len() == 0 {
		s.at, text = at, strings.TrimLeft(text, " \t")
	}
	s.text.WriteString(text)
}

func (s *sqlScanner) pending() string { return strings.Join(strings.Fields(s.text.String()), " ") }

func (s *sqlScanner) flush() statement {
	ended := statement{s.at, s.pending()}
	*s = sqlScanner{}
	return ended
}

var (
	unfinishedAlter = regexp.MustCompile(`(?i)^alter( system (set|reset|set [^\s=]+( ?=| to)?|set .*,))?$`)
	alterAction     = regexp.MustCompile(`(?i)^(re)?set\b`)
	unfinishedQuery = regexp.MustCompile(`(?i)^show$|^select\b(.*([,(]|\b(from|where|and|or|in|by)))?$`)
	goesOn          = regexp.MustCompile(`(?i)^([;,()']|--|/\*|\\[gr]|(from|where|and|or|order|union|limit)\s)`)
)

// goesOnWith tells whether a line without a prompt belongs to the open statement.
// It cannot wait for a semicolon: people leave that out, and psql's echo has none.
func (s *sqlScanner) goesOnWith(line string) bool {
	const mostLines, mostBytes = 40, 2 << 10 // each line reads them all again
	if s.commentDepth > 0 {
		return true
	}
	if s.lines > mostLines || s.text.Len() > mostBytes {
		return false
	}
	switch text := s.pending(); {
	case s.quote != "":
		return alterSystem.MatchString(text) && !alterSystem.MatchString(line)
	case goesOn.MatchString(line):
		return !isRule(line)
	case strings.EqualFold(text, alterSystemEcho):
		return alterAction.MatchString(line)
	default:
		return !alterSystem.MatchString(line) && (unfinishedAlter.MatchString(text) || unfinishedQuery.MatchString(text))
	}
}
