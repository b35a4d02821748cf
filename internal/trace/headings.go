package trace

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// role is what a column means, going by its heading.
type role int

const (
	unknownRole role = iota
	pageRole
	// Block 0 of one file is not block 0 of another, so these are part of a page's name.
	fileRole
	// A number of consecutive pages.
	lengthRole
	// Perhaps a length, but in a unit that the heading does not give.
	sizeRole
	// When, how or by whom a page was asked for, which cannot change what page it is.
	remarkRole
)

// The patterns match a whole heading as plainHeading spells it. The first that matches counts.
var roles = []struct {
	role    role
	pattern *regexp.Regexp
}{
	{lengthRole, whole(`(n|nr|num|numof|numberof)(block|blk|page)s | (block|blk|page)s?(count|cnt)`)},
	{pageRole, whole(`(page|block|blk|lbn|lba|key)s |
		(rel|logical|start|starting|first)? (page|block|blk) (id|no|nr|num|number|idx|index|addr|address)? |
		(page|block|blk|relblock) (ids|nos|nums|numbers) | lbn | lba | key | (obj|object)ids?`)},
	{fileRole, whole(`(rel)? (tablespace|spc|database|db|dat|schema|namespace|nsp|relation|rel|table|tbl|fork|file|segment|seg|
		device|dev|disk|volume|vol|asu|lun) (id|oid|no|nr|num|number|name|node|path)? s?`)},
	{sizeRole, whole(`.* (size|length|len|bytes|sectors) .* | count | cnt | n | blocks? (read|written)`)},
	{remarkRole, whole(`(start|end|event|request|req|access|log|clock|wall|unix|elapsed|response|read|write|io|wait|is|was|cache)*
		((time|timestamp|ts|t|date|datetime|epoch|clock|tick|elapsed|latency|duration) (s|sec|seconds|ms|us|µs|ns|utc)? |
		(op|opcode|operation|optype|rw|readwrite|read|write|hit|miss|dirty|usage|usagecount|pinningbackends|bufferid|
		pid|backend|backendtype|client|session|thread|cpu|xid|txid|txn|transaction|lsn|query|statement|
		seconds|seq|step|row|line|request|comments?|notes?|remarks?) (id|no|num|number)?)`)},
}

// whole compiles a pattern in which blanks are only for the reader.
func whole(pattern string) *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.Join(strings.Fields(pattern), "") + ")$")
}

func roleOf(heading string) role {
	heading = plainHeading(heading)
	for _, r := range roles {
		if r.pattern.MatchString(heading) {
			return r.role
		}
	}
	return unknownRole
}

// plainHeading keeps only letters and digits, in lower case.
func plainHeading(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

// isPageHeading also accepts the headings that the user has asked for.
func isPageHeading(field string, wanted []string) bool {
	isWanted := func(name string) bool { return hasLetters(name) && plainHeading(name) == plainHeading(field) }
	return roleOf(field) == pageRole || slices.ContainsFunc(wanted, isWanted)
}

// namesPage tells whether fields are a header, going by the names in it. With
// a number among them, they are a request for a table that is called "page".
func namesPage(fields, wanted []string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return isPageHeading(field, wanted) }) &&
		!slices.ContainsFunc(fields, isNumber)
}

// wordsAboveNumbers tells whether first is a header, going by the row below it.
func wordsAboveNumbers(first, second []string) bool {
	aboveNumber := false
	for column, field := range first {
		if field != "" && unicode.IsDigit(rune(field[0])) {
			return false
		}
		aboveNumber = aboveNumber || hasLetters(field) && column < len(second) && isNumber(second[column])
	}
	return aboveNumber
}
