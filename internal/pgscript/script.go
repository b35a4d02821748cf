// Package pgscript reads pgbench's scripts, and plays them without a server: it works
// out the variables, and hands each query to the caller. It never runs a shell.
//
// Its errors name a line and never quote one, as a script may hold private literals.
package pgscript

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Script is one of pgbench's transaction scripts.
type Script struct {
	Name      string
	UsesScale bool
	steps     []step
}

// step is a query, or a meta-command with what it needs.
type step struct {
	line     int
	query    *Query
	command  string
	variable string
	value    expression
	unit     time.Duration // of \sleep
}

// reader is the state of Parse.
type reader struct {
	script     *Script
	line       int
	sql        strings.Builder // of the query so far
	sqlLine    int
	depth      int // of parentheses, inside which a semicolon ends nothing
	compound   bool
	inPipeline bool
	openIfs    []step // the latest branch of each
	draws      int
}

// Parse reads a script, which messages call name.
func Parse(name, text string) (*Script, error) {
	r := &reader{script: &Script{Name: name, UsesScale: strings.Contains(text, ":scale")}, line: 1}
	if err := r.read(text); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, r.line, err)
	}
	for _, s := range r.script.steps {
		if s.query != nil {
			return r.script, nil
		}
	}
	return nil, fmt.Errorf("%s: the script has no SQL command", name)
}

func (r *reader) read(text string) (err error) {
	for text != "" {
		piece := nextPiece(text)
		length := len(piece.Text)
		switch {
		case piece.isUnclosed:
			return errors.New("a quote or comment that starts here is never closed")
		case piece.Kind == Comment:
			r.addSQL(" ")
		case piece.Kind != Code:
			r.addSQL(piece.Text)
		case strings.HasPrefix(text, `\;`):
			r.endQuery()
			r.compound, length = true, 2
		case strings.HasPrefix(text, `\:`):
			r.addSQL(":")
			length = 2
		case text[0] == '\\':
			r.endQuery()
			length = len(metaLine.FindString(text))
			err = r.metaCommand(strings.ReplaceAll(text[1:length], "\\\n", " "))
		case piece.Text == ";" && r.depth <= 0:
			r.endQuery()
		default:
			r.depth += strings.Count(piece.Text, "(") - strings.Count(piece.Text, ")")
			r.addSQL(plainSpaces.ReplaceAllString(piece.Text, " "))
		}
		if err != nil {
			return err
		}
		r.line, text = r.line+strings.Count(text[:length], "\n"), text[length:]
	}
	r.endQuery()
	if n := len(r.openIfs); n > 0 {
		r.line = r.openIfs[n-1].line
		return errors.New(`this \if has no \endif`)
	}
	return nil
}

var (
	metaLine = regexp.MustCompile(`^(\\\n|[^\n])*`)
	// plainSpaces matches what a web page or an old editor leaves in place of a space.
	plainSpaces = regexp.MustCompile(`[\p{Zs}\p{Cf}\x1a]`)
)

func (r *reader) addSQL(text string) {
	if r.sql.Len() == 0 {
		text, r.sqlLine = strings.TrimSpace(text), r.line
	}
	r.sql.WriteString(text)
}

func (r *reader) endQuery() {
	if r.sql.Len() > 0 {
		query := &Query{Line: r.sqlLine, Batched: r.compound || r.inPipeline, text: strings.TrimSpace(r.sql.String())}
		r.script.steps = append(r.script.steps, step{line: r.sqlLine, query: query})
	}
	r.sql.Reset()
	r.depth, r.compound = 0, false
}
