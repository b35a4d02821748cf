package report

import (
	"fmt"
	"io"
	"strings"
)

// Section is a part of a printed document. Its text may be anything; each format escapes it.
type Section struct {
	Level      int // of the heading, from 0 for the title
	Heading    string
	Paragraphs []string
	Table      Table // left out if it has no rows
}

// WriteSections prints a document as Text or Markdown.
func WriteSections(w io.Writer, format Format, sections []Section) error {
	d := document{format: format}
	for _, s := range sections {
		d.heading(s.Level, s.Heading)
		for _, text := range s.Paragraphs {
			d.paragraph(text)
		}
		if len(s.Table.Rows) > 0 {
			d.table(s.Table)
		}
	}
	return d.write(w)
}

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
