package document

import (
	"errors"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// looseLine matches a setting as postgresql.conf allows it: the value needs no
// quotes and the equals sign is optional. The colon is YAML's.
var looseLine = regexp.MustCompile(`^\s*([\w.]+|"[\w.]+")(?:\s*[=:]\s*|\s+)([^\s\[{"#=][^#=]*?)\s*(?:#.*)?\s*$`)

// repairSyntax reports the lines that are not TOML. It mends those that it
// understands, so that the rest of the file can be checked in the same go.
func repairSyntax(source, text string, mistakes *remark.List) (repaired string, ok bool) {
	var done strings.Builder
	data, line := []byte(text), 1
	for {
		start, at, problem := firstSyntaxError(text, data)
		if problem == "" {
			return done.String() + text, true
		}
		end := endOfLine(text, start)
		mended := mendLine(text[start:end])
		if mended == "" || mistakes.Full() {
			reportSyntax(remark.Place{Source: source, Line: line + strings.Count(text[:at], "\n")}, text, at, problem, mistakes)
			return "", false
		}
		line += strings.Count(text[:start], "\n")
		mistakes.Add(remark.Place{Source: source, Line: line}, "this line is not TOML; write %s", remark.Excerpt(mended))
		done.WriteString(text[:start] + mended + "\n")
		text, data, line = text[end:], data[end:], line+1
	}
}

// firstSyntaxError returns the start of the line on which the first faulty
// expression begins, and the offset of its fault. data holds the same as text.
func firstSyntaxError(text string, data []byte) (start, at int, problem string) {
	var parser unstable.Parser
	parser.Reset(data)
	for parser.NextExpression() {
		last := parser.Expression()
		if last.Kind != unstable.KeyValue {
			last = last.Child() // a header has no range, but its name has
		}
		start = endOfLine(text, int(last.Raw.Offset+last.Raw.Length))
	}
	fault, failed := errors.AsType[*unstable.ParserError](parser.Error())
	if !failed {
		return 0, 0, ""
	}
	for line := range strings.Lines(text[start:]) {
		if content := strings.Trim(line, " \t\n"); content != "" && content[0] != '#' {
			break
		}
		start += len(line)
	}
	at = min(max(cap(data)-cap(fault.Highlight), 0), len(text)-1)
	return min(start, at), at, fault.Message
}

// mendLine returns a loosely written setting as TOML, or "".
func mendLine(line string) string {
	const longest = 1000
	if len(line) > longest {
		return ""
	}
	parts := looseLine.FindStringSubmatch(strings.ReplaceAll(line, "\u00a0", " "))
	if parts == nil {
		return ""
	}
	name, value := parts[1], parts[2]
	for _, attempt := range []string{value, "[" + value + "]", Quote(strings.Trim(value, "'“”‘’"))} {
		mended := name + " = " + attempt
		if _, _, problem := firstSyntaxError(mended, []byte(mended)); problem == "" {
			return mended
		}
	}
	return ""
}

func reportSyntax(where remark.Place, text string, at int, problem string, mistakes *remark.List) {
	line := text[strings.LastIndexByte(text[:at], '\n')+1 : endOfLine(text, at)]
	switch {
	case strings.Contains(problem, "nest"):
		mistakes.Add(where, tooDeep)
	case strings.Contains(line, "\x00"):
		mistakes.Add(where, "this is not a text file in UTF-8 or UTF-16")
	case strings.HasPrefix(text[at:], "\u00a0"):
		mistakes.Add(where, "a no-break space, as in text copied from a web page, is not TOML; type a plain space")
	default:
		mistakes.Add(where, "not TOML (%s): %s", remark.Excerpt(problem), remark.Excerpt(strings.TrimSpace(line)))
	}
}

// endOfLine returns the offset just past the line that holds offset.
func endOfLine(text string, offset int) int {
	if length := strings.IndexByte(text[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(text)
}
