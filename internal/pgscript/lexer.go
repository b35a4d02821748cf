package pgscript

import (
	"iter"
	"regexp"
	"strings"
)

// Piece is a stretch of SQL. The lexer knows where quotes and comments end, and no grammar.
type Piece struct {
	Kind       Kind
	Text       string
	isUnclosed bool
}

// Kind is what a Piece is.
type Kind int

// The kinds. A piece of Code is a word or one other character.
const (
	Code Kind = iota
	Literal
	QuotedName
	Comment
)

var (
	word          = regexp.MustCompile(`^(?s:[\pL\pN_][\pL\pN_$]*|.)`)
	plainString   = regexp.MustCompile(`^'(?:[^']|'')*('?)`)
	escapedString = regexp.MustCompile(`^[eE]'(?s:[^'\\]|''|\\.)*('?)`)
	quotedName    = regexp.MustCompile(`^"(?:[^"]|"")*("?)`)
	dollarTag     = regexp.MustCompile(`^\$([\pL_][\pL\pN_]*)?\$`)
)

func nextPiece(text string) Piece {
	quoted := func(kind Kind, pattern *regexp.Regexp) Piece {
		found := pattern.FindStringSubmatch(text)
		return Piece{kind, found[0], found[1] == ""}
	}
	switch {
	case text[0] == '\'':
		return quoted(Literal, plainString)
	case strings.HasPrefix(text, "E'"), strings.HasPrefix(text, "e'"):
		return quoted(Literal, escapedString)
	case text[0] == '"':
		return quoted(QuotedName, quotedName)
	case strings.HasPrefix(text, "--"):
		line, _, _ := strings.Cut(text, "\n")
		return Piece{Kind: Comment, Text: line}
	case strings.HasPrefix(text, "/*"):
		return nestedComment(text)
	case text[0] == '$' && dollarTag.MatchString(text):
		tag := dollarTag.FindString(text)
		_, rest, isClosed := strings.Cut(text[len(tag):], tag)
		return Piece{Literal, text[:len(text)-len(rest)], !isClosed}
	}
	return Piece{Kind: Code, Text: word.FindString(text)}
}

func nestedComment(text string) Piece {
	for depth, i := 0, 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return Piece{Kind: Comment, Text: text[:i+1]}
			}
		}
	}
	return Piece{Comment, text, true}
}

// Pieces yields all of some SQL, in order.
func Pieces(sql string) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		for rest := sql; rest != ""; {
			piece := nextPiece(rest)
			if rest = rest[len(piece.Text):]; !yield(piece) {
				return
			}
		}
	}
}

// Bare blanks the comments and the insides of literals, so that a search finds only code. Offsets stay as they were.
func Bare(sql string) string {
	var bare strings.Builder
	for piece := range Pieces(sql) {
		switch piece.Kind {
		case Comment:
			bare.WriteString(strings.Repeat(" ", len(piece.Text)))
		case Literal:
			bare.WriteString("'" + strings.Repeat(" ", len(piece.Text)-1))
		default:
			bare.WriteString(piece.Text)
		}
	}
	return bare.String()
}
