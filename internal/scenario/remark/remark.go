// Package remark collects mistakes and warnings with the places where they were written, and guesses what a slip was meant to be.
package remark

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Place is where something was written: a line of a file, or a flag.
type Place struct {
	Source string
	Line   int // 0 for a flag or a whole file
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.Source
	}
	return p.Source + ":" + strconv.Itoa(p.Line)
}

// Limit keeps a file that is no scenario at all from flooding the terminal.
const Limit = 200

// Remark is a mistake or a warning.
type Remark struct {
	At   Place
	Text string
}

// List collects either mistakes or warnings.
type List struct {
	list    []Remark
	dropped int
}

// Full tells that further remarks will only be counted.
func (r *List) Full() bool { return len(r.list) >= Limit }

// Skip counts a remark that a full list would not show.
func (r *List) Skip() { r.dropped++ }

// Add makes a remark, unless the list has the same one.
func (r *List) Add(at Place, format string, args ...any) {
	if r.Full() {
		r.dropped++
	} else if next := (Remark{at, fmt.Sprintf(format, args...)}); !slices.Contains(r.list, next) {
		r.list = append(r.list, next)
	}
}

// Lines returns the remarks in the order of the file.
func (r *List) Lines() []string {
	slices.SortStableFunc(r.list, func(a, b Remark) int { return cmp.Compare(a.At.Line, b.At.Line) })
	var lines []string
	for _, remark := range r.list {
		lines = append(lines, remark.At.String()+": "+remark.Text)
	}
	if r.dropped > 0 {
		lines = append(lines, fmt.Sprintf("and at least %d more", r.dropped))
	}
	return lines
}

// Err returns nil for an empty list, or else an error with a line for each remark.
func (r *List) Err() error {
	if len(r.list) == 0 {
		return nil
	}
	return errors.New(strings.Join(r.Lines(), "\n"))
}

// Excerpt makes a user's text fit on one line of a message.
func Excerpt(text string) string {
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
