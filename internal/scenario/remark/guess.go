package remark

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that word is most likely a slip for, or "".
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(Excerpt(word))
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

// Alternatives ends a message about a word that is none of the candidates.
func Alternatives(word string, candidates []string) string {
	const mostListed, mostSearched = 40, 1000
	listed := strings.Join(candidates[:min(len(candidates), mostListed)], ", ")
	if len(candidates) > mostListed {
		listed += ", ..."
	}
	if guess := Nearest(word, candidates[:min(len(candidates), mostSearched)]); guess != "" {
		return fmt.Sprintf(" (did you mean %s?); choose from %s", guess, listed)
	}
	return "; choose from " + listed
}

// IndexFold finds a name in any letter case.
func IndexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
