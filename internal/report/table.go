package report

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// Format is a way to print results.
type Format string

// The formats that --format offers.
const (
	Text     Format = "table"
	Markdown Format = "markdown"
	CSV      Format = "csv"
	JSON     Format = "json"
)

// Table is rows of cells. Cells may hold any text; each format escapes them.
type Table struct {
	Columns []Column
	Rows    [][]string // a cell for each column
}

// Column is a table's column.
type Column struct {
	Title   string
	Numeric bool // aligned to the right
}

// Write prints t as Text, Markdown or CSV.
func (t Table) Write(w io.Writer, format Format) error {
	if format == CSV {
		return csv.NewWriter(w).WriteAll(t.cells(spreadsheetText))
	}
	_, err := io.WriteString(w, t.render(format))
	return err
}

// WriteJSON prints value as indented JSON.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// cells returns the titles and then the rows, escaped.
func (t Table) cells(escape func(string) string) [][]string {
	cells := make([][]string, 1+len(t.Rows))
	for _, column := range t.Columns {
		cells[0] = append(cells[0], escape(column.Title))
	}
	for i, row := range t.Rows {
		for _, cell := range row {
			cells[1+i] = append(cells[1+i], escape(cell))
		}
	}
	return cells
}

func (t Table) render(format Format) string {
	cells := t.cells(format.escape)
	widths := make([]int, len(t.Columns))
	for _, row := range cells {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell), 3)
		}
	}
	rule := make([]string, len(widths))
	for i, width := range widths {
		rule[i] = strings.Repeat("-", width)
		if format == Markdown && t.Columns[i].Numeric {
			rule[i] = rule[i][1:] + ":"
		}
	}
	var text strings.Builder
	for _, row := range slices.Insert(cells, 1, rule) {
		for i, cell := range row {
			if padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)); t.Columns[i].Numeric {
				row[i] = padding + cell
			} else {
				row[i] = cell + padding
			}
		}
		if format == Markdown {
			text.WriteString("| " + strings.Join(row, " | ") + " |\n")
		} else {
			text.WriteString(strings.TrimRight(strings.Join(row, "  "), " ") + "\n")
		}
	}
	return text.String()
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
