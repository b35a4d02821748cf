package report

import "io"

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
