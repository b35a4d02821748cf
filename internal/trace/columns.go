package trace

import (
	"errors"
	"fmt"
	"hash"
	"hash/fnv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/sim"
)

// columns knows which fields of a table's row say what pages it asks for.
type columns struct {
	header []string // nil if there is none
	width  int

	name    []int  // the columns that together name a page
	block   int    // the one of them that a length counts along
	length  int    // or none
	numeric []bool // by column, going by the first rows

	hasher hash.Hash64
	digits []byte
}

const none = -1

// chooseColumns takes the columns that the options name, or else goes by the
// headings. It then refuses to leave out a column whose meaning it does not know.
func chooseColumns(header []string, width int, rows [][]string, o Options) (*columns, error) {
	c := &columns{header: header, width: width, length: none, hasher: fnv.New64a()}
	for column := range width {
		c.numeric = append(c.numeric, holdsNumbers(valuesIn(column, rows)))
	}
	var err error
	if o.LengthColumn != "" {
		if c.length, err = c.find(o.LengthColumn); err != nil {
			return nil, err
		}
	}
	if len(o.Columns) > 0 {
		err = c.take(o.Columns)
	} else {
		err = c.goByHeadings(rows)
	}
	if err != nil {
		return nil, err
	}
	c.block = c.name[len(c.name)-1]
	if i := slices.IndexFunc(c.name, func(column int) bool { return c.role(column) == pageRole }); i >= 0 {
		c.block = c.name[i]
	}
	if c.length != none {
		if slices.Contains(c.name, c.length) {
			return nil, fmt.Errorf("column %s cannot both name a page and be a length", c.labels(c.length))
		}
		c.numeric[c.block] = true
	}
	return c, nil
}

func (c *columns) take(names []string) error {
	for _, name := range names {
		column, err := c.find(name)
		if err != nil {
			return err
		}
		c.name = append(c.name, column)
	}
	return nil
}

// find returns the column with a heading, or at a position from 1.
func (c *columns) find(name string) (int, error) {
	matches := func(heading string) bool { return plainHeading(heading) == plainHeading(name) }
	column := slices.IndexFunc(c.header, matches)
	if position, err := strconv.Atoi(strings.TrimSpace(name)); err == nil {
		column = position - 1
	} else if column >= 0 && slices.ContainsFunc(c.header[column+1:], matches) {
		return 0, fmt.Errorf("several columns are called %q; give a position from 1 instead", name)
	}
	if column < 0 || column >= c.width {
		return 0, fmt.Errorf("there is no column %q among %s", name, c.choices())
	}
	return column, nil
}

func (c *columns) goByHeadings(rows [][]string) error {
	if c.width == 1 && c.role(0) == unknownRole {
		c.name = []int{0}
		return nil
	}
	var pages, unclear []int
	for column := range c.width {
		switch role := c.role(column); {
		case column == c.length, role == remarkRole:
		case role == pageRole:
			c.name, pages = append(c.name, column), append(pages, column)
		case role == fileRole:
			c.name = append(c.name, column)
		case role == lengthRole && c.length == none:
			c.length = column
		case c.header == nil || !holdsRemarks(c.header[column], valuesIn(column, rows)):
			unclear = append(unclear, column)
		}
	}
	switch {
	case c.header == nil && c.width == arcFields:
		return errors.New("without headings it is not clear what the four columns are; " +
			"choose those that name a page with --columns, from columns 1 to 4, or give --trace-format arc")
	case len(pages) != 1:
		return fmt.Errorf("read as csv, it is not clear which column names the page; choose with --columns from %s", c.choices())
	case len(unclear) > 0:
		return fmt.Errorf("it is not clear whether column %s tells pages apart or gives a length; "+
			"name all that make up a page's name with --columns (so far %s), and a number of pages with --length-column",
			c.labels(unclear...), c.labels(c.name...))
	}
	return nil
}

func (c *columns) role(column int) role {
	if c.header == nil {
		return unknownRole
	}
	return roleOf(c.header[column])
}

func valuesIn(column int, rows [][]string) (values []string) {
	for _, row := range rows {
		if column < len(row) {
			values = append(values, row[column])
		}
	}
	return values
}

var (
	// numberLike includes what a spreadsheet makes of a number: 1,234 or 5.5 or 1.2E+11.
	numberLike = regexp.MustCompile(`^\+?\d+([.,'’ \x{a0}\x{202f}]\d{3})*([.,]\d+)?([eE][-+]?\d+)?$`)
	accessWord = regexp.MustCompile(`(?i)^(r|w|read|write|hit|miss)$`)
)

// holdsNumbers errs towards numbers: as names, "1e3" and "1000" would silently
// be two pages, and a row of units a request.
func holdsNumbers(values []string) bool {
	numbers := 0
	for _, value := range values {
		if isNumber(value) || numberLike.MatchString(value) {
			numbers++
		}
	}
	return numbers > 0 && 2*numbers >= len(values)
}

// holdsRemarks recognises by its values a column of reads and writes, and the
// nameless ones that programs add: an empty one, or the rows' numbers.
func holdsRemarks(heading string, values []string) bool {
	accesses, empty, counting := true, true, true
	for i, value := range values {
		accesses = accesses && accessWord.MatchString(value)
		empty = empty && value == ""
		counting = counting && (value == strconv.Itoa(i) || value == strconv.Itoa(i+1)) && (i == 0 || value != values[i-1])
	}
	heading = plainHeading(heading)
	return accesses || (heading == "" || heading == "unnamed0") && (empty || counting)
}

// request returns the pages that a row asks for. A page named by one column of
// numbers keeps its number. The rest of any other name is hashed to 64 bits.
func (c *columns) request(fields [][]byte) (span, error) {
	var block, rest uint64
	c.hasher.Reset()
	for _, column := range c.name {
		field := fields[column]
		number, isNumber := parseNumber(field)
		switch {
		case c.numeric[column] && !isNumber:
			return span{}, fmt.Errorf("column %d holds %.60q, not a whole number in plain digits", column+1, field)
		case len(field) == 0:
			return span{}, fmt.Errorf("column %d is empty, so the row names no page", column+1)
		case c.numeric[column] && column == c.block:
			block = number
			continue
		case isNumber: // so that 007 is 7
			c.digits = strconv.AppendUint(c.digits[:0], number, 10)
			field = c.digits
		}
		c.hasher.Write(field)
		c.hasher.Write(fieldEnd)
		rest = sim.Mix(c.hasher.Sum64())
	}
	if c.length == none {
		return span{rest + block, 1}, nil
	}
	count, isNumber := parseNumber(fields[c.length])
	if !isNumber || count == 0 {
		return span{}, fmt.Errorf("column %d holds %.60q, not a number of pages from 1 up", c.length+1, fields[c.length])
	}
	return span{rest + block, count}, checkLength(block, count)
}

// fieldEnd keeps the names (1, 23) and (12, 3) apart.
var fieldEnd = []byte{0}

// leftOut returns the columns that are not read.
func (c *columns) leftOut() (unread []int) {
	for column := range c.width {
		if column != c.length && !slices.Contains(c.name, column) {
			unread = append(unread, column)
		}
	}
	return unread
}

func (c *columns) description() string {
	text := fmt.Sprintf("%s with the page in column %s", CSV, strings.Join(c.labelList(c.name), " + "))
	if c.length != none {
		text += " and the number of pages in " + c.labels(c.length)
	}
	if unread := c.leftOut(); len(unread) > 0 {
		text += " (not read: " + c.labels(unread...) + ")"
	}
	return text
}

// warnings speaks up for a length that --columns has left out, since that flag is about names.
func (c *columns) warnings() (warnings []string) {
	for _, column := range c.leftOut() {
		if role := c.role(column); c.length == none && (role == lengthRole || role == sizeRole) {
			warnings = append(warnings, fmt.Sprintf("the lengths in column %s are not read, so each row is one request; "+
				"if they count pages, give --length-column", c.labels(column)))
		}
	}
	return warnings
}

// mostLabels keeps a message about a very wide table readable.
const mostLabels = 20

func (c *columns) choices() string {
	if c.header == nil {
		return fmt.Sprintf("columns 1 to %d", c.width)
	}
	return fmt.Sprintf("%.30q", c.header[:min(c.width, mostLabels)])
}

func (c *columns) labels(some ...int) string { return strings.Join(c.labelList(some), ", ") }

func (c *columns) labelList(some []int) (labels []string) {
	for i, column := range some {
		switch {
		case i == mostLabels:
			return append(labels, "...")
		case c.header == nil || c.header[column] == "":
			labels = append(labels, strconv.Itoa(column+1))
		default:
			labels = append(labels, fmt.Sprintf("%.30q", c.header[column]))
		}
	}
	return labels
}
