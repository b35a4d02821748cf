package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// place is where something was written: a line of a file, or a flag.
type place struct {
	source string
	line   int // 0 for a flag or a whole file
}

func (p place) String() string {
	if p.line == 0 {
		return p.source
	}
	return p.source + ":" + strconv.Itoa(p.line)
}

// maxRemarks keeps a file that is no scenario at all from flooding the terminal.
const maxRemarks = 200

type remark struct {
	at   place
	text string
}

// remarks collects either mistakes or warnings.
type remarks struct {
	list    []remark
	dropped int
}

func (r *remarks) full() bool { return len(r.list) >= maxRemarks }

func (r *remarks) add(at place, format string, args ...any) {
	if r.full() {
		r.dropped++
	} else if next := (remark{at, fmt.Sprintf(format, args...)}); !slices.Contains(r.list, next) {
		r.list = append(r.list, next)
	}
}

// lines returns the remarks in the order of the file.
func (r *remarks) lines() []string {
	slices.SortStableFunc(r.list, func(a, b remark) int { return cmp.Compare(a.at.line, b.at.line) })
	var lines []string
	for _, remark := range r.list {
		lines = append(lines, remark.at.String()+": "+remark.text)
	}
	if r.dropped > 0 {
		lines = append(lines, fmt.Sprintf("and at least %d more", r.dropped))
	}
	return lines
}

func (r *remarks) err() error {
	if len(r.list) == 0 {
		return nil
	}
	return errors.New(strings.Join(r.lines(), "\n"))
}

// excerpt makes a user's text fit on one line of a message.
func excerpt(text string) string {
	const width = 72
	var short []rune
	for _, letter := range text {
		if len(short) == width {
			return string(short) + "..."
		}
		if !unicode.IsPrint(letter) {
			letter = ' '
		}
		short = append(short, letter)
	}
	return string(short)
}

// nearest returns the candidate that word is most likely a slip for, or "".
func nearest(word string, candidates []string) string {
	word = strings.ToLower(excerpt(word))
	best, bestDistance := "", min(len(word)/3, 3)+1
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		if strings.HasPrefix(word, lower+".") { // a minor release
			return candidate
		}
		distance := levenshtein.ComputeDistance(word, lower)
		if len(word) > 2 && strings.HasPrefix(lower, word) {
			distance = min(distance, 1)
		}
		if isSwapOf(word, lower) {
			distance = 1
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// isSwapOf tells whether a and b differ only in the order of two neighbouring letters.
func isSwapOf(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// alternatives ends a message about a word that is none of the candidates.
func alternatives(word string, candidates []string) string {
	const mostListed, mostSearched = 40, 1000
	listed := strings.Join(candidates[:min(len(candidates), mostListed)], ", ")
	if len(candidates) > mostListed {
		listed += ", ..."
	}
	if guess := nearest(word, candidates[:min(len(candidates), mostSearched)]); guess != "" {
		return fmt.Sprintf(" (did you mean %s?); choose from %s", guess, listed)
	}
	return "; choose from " + listed
}

// indexFold finds a name in any letter case.
func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
