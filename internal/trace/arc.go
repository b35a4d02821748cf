package trace

import "bytes"

// An ARC line has the first page, the number of pages, a zero, and the request's number or another zero.
const arcFields = 4

func parseARCLine(line []byte) (span, error) {
	fields, ok := arcNumbers(line)
	if !ok {
		return span{}, unexpected(line, "the four numbers of an ARC line")
	}
	return span{fields[0], fields[1]}, checkLength(fields[0], fields[1])
}

func arcNumbers(line []byte) (fields [arcFields]uint64, ok bool) {
	rest := bytes.TrimSpace(line)
	for i := range fields {
		var word []byte
		word, rest = cutWord(rest)
		if fields[i], ok = parseNumber(word); !ok {
			return fields, false
		}
	}
	return fields, len(rest) == 0
}

// cutWord splits text, which starts with a word, at its first run of blanks.
func cutWord(text []byte) (word, rest []byte) {
	for i, c := range text {
		if c == ' ' || c == '\t' {
			return text[:i], bytes.TrimSpace(text[i:])
		}
	}
	return text, nil
}

// looksLikeARC is strict, since any table may have four numbers, such as a time,
// a relation, a fork and a block. The published ARC traces have neither tabs nor headings.
func looksLikeARC(sample []sampleLine) bool {
	const (
		longestUsual = 1024          // less than a relation's OID
		unixTime     = 1_000_000_000 // any time since 2001 is more
	)
	if bytes.ContainsRune(sample[0].text, '\t') || commentedHeader(sample[0], nil) != nil {
		return false
	}
	var rows [][arcFields]uint64
	for _, line := range sample {
		row, ok := arcNumbers(line.text)
		if !ok {
			break
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 || rows[0][3] > 1 {
		return false
	}
	// A clock never falls, and read as a first page it mostly lies within the request before.
	numbered, unnumbered, rising, overlapping := true, true, true, len(rows) > 1
	for i, row := range rows {
		first, count, zero, number := row[0], row[1], row[2], row[3]
		if count == 0 || count > longestUsual || zero != 0 {
			return false
		}
		numbered, unnumbered = numbered && number == rows[0][3]+uint64(i), unnumbered && number == 0
		if i > 0 {
			before := rows[i-1]
			rising, overlapping = rising && first >= before[0], overlapping && first-before[0] < before[1]
		}
	}
	startsWithClock := rising && (overlapping || rows[0][0] > unixTime)
	return (numbered || unnumbered) && !startsWithClock
}
