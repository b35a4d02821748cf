package importers

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// field is one line of lscpu's output, with its label in lower case. A line of other text has no label.
type field struct {
	at           place
	label, value string
}

type fields []field

// find returns the first field under any of the labels, or else an empty one.
func (all fields) find(labels ...string) field {
	if i := slices.IndexFunc(all, func(f field) bool { return slices.Contains(labels, f.label) }); i >= 0 {
		return all[i]
	}
	return field{}
}

func (all fields) has(labels ...string) bool  { return all.find(labels...).label != "" }
func (all fields) count(labels ...string) int { return count(all.find(labels...).value) }

var (
	// fieldLine allows blanks for the colon, which some translations lack.
	fieldLine = regexp.MustCompile(`^([^:]+?)(?:\s*:\s*(.*)|(?:\s{2,}|\t)(\d.*|[^:]*))$`)
	jsonStart = regexp.MustCompile(`\{\s*"lscpu"\s*:`)
)

// mostLscpuLines is far more than the largest machine's output has.
const mostLscpuLines = 5000

func lscpuFields(file File) (fields, error) {
	var places []place
	var lines []string
	for at, line := range file.lines() {
		places, lines = append(places, at), append(lines, line)
	}
	if len(lines) > mostLscpuLines {
		return nil, fmt.Errorf("%s: more than the limit of %d lines; give only the output of lscpu", file.name, mostLscpuLines)
	}
	var all fields
	text := strings.Join(lines, "\n")
	for _, start := range jsonStart.FindAllStringIndex(text, 2) { // a second is enough to refuse the file
		var document struct{ Lscpu []jsonField }
		decoder := json.NewDecoder(strings.NewReader(text[start[0]:]))
		first := strings.Count(text[:start[0]], "\n")
		if err := decoder.Decode(&document); err != nil {
			return nil, fmt.Errorf("%s: lscpu's JSON is damaged: %w", places[first], err)
		}
		all = appendJSONFields(all, places[first], document.Lscpu)
		last := strings.Count(text[:start[0]+int(decoder.InputOffset())], "\n")
		clear(lines[first : last+1])
	}
	for i, line := range lines {
		all = appendLine(all, places[i], line)
	}
	return all, nil
}

func appendLine(all fields, at place, line string) fields {
	switch m := fieldLine.FindStringSubmatch(line); {
	case line == "":
	case len(all) > 0 && all[len(all)-1].goesOnWith(at, line):
		wrapped := &all[len(all)-1]
		if !partOfList.MatchString(wrapped.value + line) {
			line = " " + line
		}
		wrapped.value = strings.TrimSpace(wrapped.value + line)
	case surroundings.MatchString(line) && !strings.HasSuffix(line, ":"):
	case m != nil:
		return append(all, field{at, plainLabel(m[1]), m[2] + m[3]})
	default:
		return append(all, field{at: at, value: line})
	}
	return all
}

func plainLabel(label string) string {
	return strings.Join(strings.Fields(strings.ToLower(strings.TrimRight(label, ": "))), " ")
}

var (
	partOfList = regexp.MustCompile(`^[\d,-]*\d[\d,-]*$`)
	flagWords  = regexp.MustCompile(`^[a-z0-9_]+( [a-z0-9_]+)*$`)
)

// goesOnWith knows a wrapped value: lscpu indents the rest to the values' column, and a mail does not.
func (f field) goesOnWith(at place, line string) bool {
	const narrowestLabels, fewestFlags = 16, 4
	switch {
	case f.label == "" || len(f.value) > maxLineLength:
		return false
	case at.indent >= f.at.indent+narrowestLabels && !strings.Contains(line, ":  "):
		return true
	case partOfList.MatchString(line):
		return f.value == "" || strings.Contains(f.value, ",")
	}
	return flagWords.MatchString(line) && flagWords.MatchString(f.value) && strings.Count(f.value, " ") >= fewestFlags
}

type jsonField struct {
	Field    string
	Data     any
	Children []jsonField
}

func appendJSONFields(all fields, at place, list []jsonField) fields {
	for _, f := range list {
		value := ""
		if f.Data != nil {
			value = strings.TrimSpace(strings.Map(plainRune, fmt.Sprint(f.Data)))
		}
		all = appendJSONFields(append(all, field{at, plainLabel(strings.Map(plainRune, f.Field)), value}), at, f.Children)
	}
	return all
}
