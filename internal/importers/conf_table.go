package importers

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
)

// tableState is where the reader stands in the output of SHOW or of a query on pg_settings.
type tableState struct {
	headings  []string
	separator rune
	hasBorder bool

	record   row // that psql -x is printing
	recordAt place

	shown       string // the heading of "SHOW name", whose value comes next
	shownAt     place
	isUnderRule bool
}

// row holds cells by their heading.
type row map[string]string

const separators = "|,;\t"

var (
	valueHeadings = []string{"setting", "current_setting", "value"}
	otherHeadings = strings.Fields(`name unit description category short_desc extra_desc context vartype source
		min_val max_val enumvals boot_val reset_val sourcefile sourceline pending_restart`)
)

func isValueHeading(cell string) bool { return slices.Contains(valueHeadings, cell) }

func (r *confReader) readTableLine(at place, line string) bool {
	return r.readShown(at, line) || r.readHeadings(line) || r.readRecordLine(at, line) || r.readRow(at, line)
}

// readShown takes the result of "SHOW name": the name, a rule and the value.
func (r *confReader) readShown(at place, line string) bool {
	t := &r.table
	name, cell := t.shown, strings.Trim(line, "| ")
	switch {
	case name != "" && surroundings.MatchString(line) && strings.ContainsAny(line, "-─═"):
		t.isUnderRule = true
	case name != "" && (t.isUnderRule || singleValue.MatchString(cell)) && !isName(cell, false):
		r.add(name, guc{at: at, origin: fromShow, value: cell}, "")
		t.shown = ""
	default:
		r.endShown()
		if !isName(cell, false) || isValueHeading(cell) || psqlChatter.MatchString(cell) {
			return false
		}
		t.shown, t.shownAt = cell, at
	}
	return true
}

var singleValue = regexp.MustCompile(`^(-?\d[\w.]*|on|off)$`)

func (r *confReader) endShown() {
	if t := &r.table; t.shown != "" {
		r.leaveOut(t.shownAt, t.shown)
	}
	r.table.shown, r.table.isUnderRule = "", false
}

func (r *confReader) readHeadings(line string) bool {
	line = strings.ToLower(line)
	if !strings.Contains(line, "name") {
		return false
	}
	hasBorder := line[0] == '|'
	for _, separator := range separators {
		cells := splitCells(strings.TrimPrefix(line, "|"), separator)
		if slices.Contains(cells, "name") && slices.ContainsFunc(cells, isValueHeading) {
			r.endRecord()
			r.table = tableState{headings: cells, separator: separator, hasBorder: hasBorder}
			return true
		}
	}
	return false
}

func (r *confReader) readRow(at place, line string) bool {
	t := &r.table
	if t.headings == nil {
		return false
	}
	if t.hasBorder {
		line = strings.TrimPrefix(line, "|")
	}
	cells := splitCells(line, t.separator)
	if len(cells) < 2 {
		return false
	}
	byHeading := row{}
	for i, cell := range cells[:min(len(cells), len(t.headings))] {
		byHeading[t.headings[i]] = cell
	}
	isWrapped := t.separator == '|' && len(cells) >= len(t.headings) && byHeading["name"] == "" && byHeading.value() == ""
	return isWrapped || r.addRow(at, byHeading)
}

// readRecordLine takes a line of psql -x, which prints a heading and its cell.
func (r *confReader) readRecordLine(at place, line string) bool {
	t := &r.table
	cells := splitBareRow(line)
	if len(cells) < 2 || !isValueHeading(cells[0]) && !slices.Contains(otherHeadings, cells[0]) {
		r.endRecord()
		return false
	}
	if _, isRepeated := t.record[cells[0]]; isRepeated {
		r.endRecord()
	}
	if t.record == nil {
		t.record, t.recordAt = row{}, at
	}
	t.record[cells[0]] = cells[1]
	return true
}

func (r *confReader) endRecord() {
	if t := &r.table; t.record != nil && !r.addRow(t.recordAt, t.record) {
		r.leaveOut(t.recordAt, t.record["name"])
	}
	r.table.record = nil
}

// readBareRow takes a row without headings, as psql -t prints. SHOW ALL and pg_settings both start with name and value.
func (r *confReader) readBareRow(at place, line string) bool {
	cells := append(splitBareRow(line), "", "", "")
	if !isName(cells[0], false) || strings.HasPrefix(cells[1], "=") {
		return false
	}
	unit := cells[2]
	if !unitColumn.MatchString(unit) { // a description
		unit = ""
	}
	r.add(cells[0], guc{at: at, origin: fromShow, value: cells[1]}, unit)
	return true
}

func (cells row) value() string {
	for _, heading := range valueHeadings {
		if value, ok := cells[heading]; ok {
			return value
		}
	}
	return ""
}

func (r *confReader) addRow(at place, cells row) bool {
	name, value := strings.ToLower(cells["name"]), cells.value()
	if !isName(name, true) || value == "" && isNeeded(name) {
		return false
	}
	unit, hasUnits := cells["unit"]
	if slices.Contains([]string{`\n`, "null", "[null]", "(null)", "none", "nan", "na", "n/a", "-", "¤", "∅"}, strings.ToLower(unit)) {
		unit = ""
	}
	r.add(name, guc{at: at, origin: fromTable, value: value, isDefault: cells["source"] == "default", hasEmptyUnit: hasUnits && unit == ""}, unit)
	return true
}

// splitBareRow goes by the first separator in the line.
func splitBareRow(line string) []string {
	line = strings.TrimLeft(line, "| ")
	if i := strings.IndexAny(line, separators); i > 0 {
		return splitCells(line, rune(line[i]))
	}
	return nil
}

func splitCells(line string, separator rune) []string {
	var cells []string
	if separator == '|' { // psql quotes nothing in its tables
		cells = strings.Split(line, "|")
	} else {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, separator != '\t'
		cells, _ = reader.Read()
	}
	for i := range cells {
		cells[i] = strings.Trim(cells[i], " \t'\"`")
	}
	return cells
}
