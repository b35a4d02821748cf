package trace

import (
	"fmt"
	"regexp"
	"strconv"
)

// What psql prints around the rows of a result, in ASCII or with \pset linestyle unicode.
var (
	rule         = regexp.MustCompile(`^[-=+|: ─-╿]*(---|===|───|═══|-\+-|\+-+\+)[-=+|: ─-╿]*$`)
	recordMarker = regexp.MustCompile(`^([-+─-╿]*\[ RECORD \d+ \][-+─-╿]*|\* Record \d+)\s*$`)
	// The footer is translated: (3 rows), (3 Zeilen), (3 行).
	footer = regexp.MustCompile(`^\s*\((\d+) ?\pL[\pL ]*\)\s*$`)
	// A prompt and its command, the line of \timing, the title of \watch, or the answer to \x or \pset.
	chatter = regexp.MustCompile(`^[\w-]+[=(-][*!]?[#>]( |$)|^Time: [\d.,]+ ms|\(every [\d.,]+s\)\s*$|` +
		`^(Timing|Expanded display|Output format|Border style|Line style|Field separator|Pager usage) is .*\.$`)
)

// isDecoration tells whether psql adds a line to a result.
func isDecoration(line []byte) bool {
	return rule.Match(line) || recordMarker.Match(line) || footer.Match(line) || chatter.Match(line)
}

// rowCount compares the rows of each result with its footer.
type rowCount int64

func (n *rowCount) checkFooter(line []byte) error {
	match := footer.FindSubmatch(line)
	if match == nil {
		return nil
	}
	if string(match[1]) != strconv.FormatInt(int64(*n), 10) {
		return fmt.Errorf("the footer says %.30s rows, but there are %d; if that is as it should be, remove the footer", match[1], *n)
	}
	*n = 0
	return nil
}
