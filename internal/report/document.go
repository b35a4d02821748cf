package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// document collects headings, paragraphs and tables as Text or Markdown.
type document struct {
	format Format
	blocks []string
}

// mailWidth is where paragraphs wrap, so that they survive being quoted in a mail.
const mailWidth = 76

func (d *document) heading(level int, text string) {
	if d.format == Markdown {
		d.add(strings.Repeat("#", level+1) + " " + d.format.escape(text))
	} else {
		d.add(d.format.escape(text))
	}
}

func (d *document) paragraph(text string) {
	if text = strings.TrimSpace(d.format.escape(text)); d.format != Markdown {
		text = fill("", text, 0)
	}
	d.add(text)
}

// terms adds a list of names and their meanings.
func (d *document) terms(terms [][2]string) {
	width := 0
	for _, term := range terms {
		width = max(width, len(term[0]))
	}
	var lines []string
	for _, term := range terms {
		name, meaning := d.format.escape(term[0]), d.format.escape(term[1])
		if d.format == Markdown {
			lines = append(lines, "- "+name+": "+meaning)
		} else {
			lines = append(lines, fill(fmt.Sprintf("  %-*s ", width, name), meaning, width+4))
		}
	}
	d.add(strings.Join(lines, "\n"))
}

func (d *document) table(t Table) { d.add(strings.TrimSuffix(t.render(d.format), "\n")) }

func (d *document) add(block string) {
	if block != "" {
		d.blocks = append(d.blocks, block)
	}
}

func (d *document) write(w io.Writer) error {
	_, err := io.WriteString(w, strings.Join(d.blocks, "\n\n")+"\n")
	return err
}

// fill appends the words of text to start, indenting further lines.
func fill(start, text string, indent int) string {
	var lines []string
	line := start
	for i, word := range strings.Fields(text) {
		switch {
		case i > 0 && len(line)+1+len(word) > mailWidth:
			lines, line = append(lines, line), strings.Repeat(" ", indent)
		case line != "":
			line += " "
		}
		line += word
	}
	return strings.Join(append(lines, line), "\n")
}

// withoutEmptyColumns drops the columns in which none of the tables has
// anything to say. The tables must have the same columns.
func withoutEmptyColumns(tables ...Table) []Table {
	for column := len(tables[0].Columns) - 1; column >= 0; column-- {
		used := slices.ContainsFunc(tables, func(t Table) bool {
			return slices.ContainsFunc(t.Rows, func(row []string) bool { return row[column] != "" })
		})
		for i := 0; i < len(tables) && !used; i++ {
			t := &tables[i]
			t.Columns = slices.Concat(t.Columns[:column], t.Columns[column+1:])
			for r, row := range t.Rows {
				t.Rows[r] = slices.Delete(row, column, column+1)
			}
		}
	}
	return tables
}

// Figure writes v with at least three significant digits and no exponent.
func Figure(v float64) string {
	decimals := 0
	for size := math.Abs(v); size > 0 && size < 100 && decimals < 6; size *= 10 {
		decimals++
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

// inFull writes v so that it reads back the same.
func inFull(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// Percent writes a share of 0.05 as 5.0%.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// Gain writes a ratio of 1.05 as +5.0%.
func Gain(ratio float64) string { return fmt.Sprintf("%+.1f%%", 100*(ratio-1)) }
