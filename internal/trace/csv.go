package trace

import (
	"bytes"
	"fmt"
	"hash"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
)

// Headings are compared in lower case, without spaces and punctuation.
var (
	pageHeadings = strings.Fields(`page pageid pageno pagenum pagenumber block blockid blockno blocknum
		blocknumber blkno relblocknumber lbn lba objid objectid key`)
	// Block 0 of one file is not block 0 of another, so these are part of a page's name.
	fileHeadings = strings.Fields(`reltablespace tablespace spcoid spcnode reldatabase database db dboid dbnode
		relfilenode relfilenumber relnumber relnode relid relname relation rel table relforknumber forknum
		forknumber fork file fileid filename device disk disknumber volume`)
)

// table reads the rows of a CSV trace. A page named by one column of numbers
// keeps its number; any other name is hashed to 64 bits.
type table struct {
	separator byte
	width     int
	header    []string // nil if there is none
	skip      int      // lines still to pass, up to and including the header
	columns   []int
	numeric   []bool // for each of columns, going by the first rows

	fields [][]byte
	hasher hash.Hash64
}

// titleLines is how far down a header is looked for.
const titleLines = 10

func newTable(sample []sampleLine, wanted []string) (*table, error) {
	t := &table{hasher: fnv.New64a()}
	top := 0
	if i := slices.IndexFunc(sample[:min(len(sample), titleLines)], func(line sampleLine) bool {
		return namesPage(splitLine(line.text), wanted)
	}); i > 0 && !slices.ContainsFunc(sample[:i], isAllNumbers) {
		top = i
	}
	t.separator = separatorOf(sample[top].text)
	row := func(i int) []string { return splitLine(sample[min(i, len(sample)-1)].text) }
	t.width = len(row(top))
	if namesPage(row(top), wanted) || wordsAboveNumbers(row(top), row(top+1)) {
		t.header, t.skip = row(top), top+1
	}
	if err := t.chooseColumns(wanted); err != nil {
		return nil, fmt.Errorf("line %d: %w", sample[top].number, err)
	}
	for _, column := range t.columns {
		t.numeric = append(t.numeric, holdsNumbers(column, row(t.skip), row(t.skip+1)))
	}
	if t.width == 1 && len(wanted) == 0 && !namesPage(t.header, nil) && !t.numeric[0] {
		return nil, fmt.Errorf("line %d: %.60q starts none of the trace formats %s; if each line is a page's name, choose column 1",
			sample[top].number, sample[top].text, formats)
	}
	return t, nil
}

func (t *table) chooseColumns(wanted []string) error {
	for _, name := range wanted {
		column := slices.IndexFunc(t.header, func(h string) bool { return plainHeading(h) == plainHeading(name) })
		if position, err := strconv.Atoi(name); err == nil {
			column = position - 1
		}
		if column < 0 || column >= t.width {
			return fmt.Errorf("there is no column %q among %s", name, t.choices())
		}
		t.columns = append(t.columns, column)
	}
	if len(wanted) > 0 {
		return nil
	}
	if t.width == 1 {
		t.columns = []int{0}
		return nil
	}
	pageColumns := 0
	for column, heading := range t.header {
		isPage := slices.Contains(pageHeadings, plainHeading(heading))
		if isPage {
			pageColumns++
		}
		if isPage || slices.Contains(fileHeadings, plainHeading(heading)) {
			t.columns = append(t.columns, column)
		}
	}
	if pageColumns != 1 {
		return fmt.Errorf("read as csv, it is not clear which column names the page; choose from %s", t.choices())
	}
	return nil
}

func (t *table) choices() string {
	if t.header == nil {
		return fmt.Sprintf("columns 1 to %d", t.width)
	}
	return fmt.Sprintf("%.30q", t.header[:min(t.width, 20)])
}

func (t *table) description() string {
	var names []string
	for _, column := range t.columns {
		if t.header == nil {
			names = append(names, strconv.Itoa(column+1))
		} else {
			names = append(names, strconv.Quote(t.header[column]))
		}
	}
	return fmt.Sprintf("%s with the page in column %s", CSV, strings.Join(names, " + "))
}

func (t *table) parseRow(line []byte) (span, error) {
	if t.skip > 0 {
		t.skip--
		return span{}, nil
	}
	t.fields = splitFields(t.fields[:0], line, t.separator)
	if len(t.fields) != t.width {
		return span{}, unexpected(line, fmt.Sprintf("a row of %d columns", t.width))
	}
	t.hasher.Reset()
	for i, column := range t.columns {
		field := t.fields[column]
		number, isNumber := parseNumber(field)
		switch {
		case t.numeric[i] && !isNumber:
			return span{}, fmt.Errorf("column %d holds %.60q, not a whole number in plain digits", column+1, field)
		case len(field) == 0 || t.header != nil && string(field) == t.header[column]:
			return span{}, unexpected(field, fmt.Sprintf("a name in column %d", column+1))
		case t.numeric[i] && len(t.columns) == 1:
			return span{number, 1}, nil
		}
		t.hasher.Write(field)
		t.hasher.Write(fieldEnd)
	}
	return span{t.hasher.Sum64(), 1}, nil
}

// fieldEnd keeps the names (1, 23) and (12, 3) apart.
var fieldEnd = []byte{0}

func plainHeading(heading string) string {
	return strings.NewReplacer(" ", "", "_", "", "-", "", ".", "", "\u00a0", "").Replace(strings.ToLower(heading))
}

// namesPage tells whether fields are a header, going by the names in it.
func namesPage(fields, wanted []string) bool {
	return slices.ContainsFunc(fields, func(field string) bool {
		isWanted := func(name string) bool { return hasLetters(name) && plainHeading(name) == plainHeading(field) }
		return slices.Contains(pageHeadings, plainHeading(field)) || slices.ContainsFunc(wanted, isWanted)
	})
}

// wordsAboveNumbers tells whether first is a header, going by the row below it.
func wordsAboveNumbers(first, second []string) bool {
	aboveNumber := false
	for column := range first {
		if startsWithDigit(first, column) {
			return false
		}
		aboveNumber = aboveNumber || hasLetters(first[column]) && isNumberAt(second, column)
	}
	return aboveNumber
}

// holdsNumbers errs towards numbers: as names, "5.0" and "5" would silently be
// two pages, and a row of units a request.
func holdsNumbers(column int, first, second []string) bool {
	if !startsWithDigit(first, column) {
		return isNumberAt(second, column)
	}
	return isNumberAt(first, column) || strings.Trim(first[column], "0123456789.,' \u00a0\u202f") == ""
}

func isAllNumbers(line sampleLine) bool {
	return !hasLetters(string(line.text)) && bytes.ContainsAny(line.text, "0123456789")
}
