package importers

import (
	"regexp"
	"strconv"
)

var onlyDigits = regexp.MustCompile(`^\d{1,15}$`)

// wholeNumber returns 0 for anything but plain digits.
func wholeNumber(text string) int64 {
	if !onlyDigits.MatchString(text) {
		return 0
	}
	number, _ := strconv.ParseInt(text, 10, 64)
	return number
}

// count is wholeNumber for things of which three can be multiplied without overflow.
func count(text string) int { return int(min(wholeNumber(text), 1<<20)) }

// groupedDigits matches thousands as any country writes them.
var groupedDigits = regexp.MustCompile(`^[1-9]\d{0,2}([., ']\d{3})+$`)
