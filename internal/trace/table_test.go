package trace

import (
	"errors"
	"io"
	"strings"
	"testing"
)

// pattern reads a trace and spells its requests with a letter for each distinct page, such as "aba".
func pattern(text string, o Options) (letters, warnings string, err error) {
	r, err := NewReader("t", strings.NewReader(text), o)
	if err != nil {
		return "", "", err
	}
	defer r.Close()
	seen := map[uint64]rune{}
	for page := make([]uint64, 1); len(letters) < 100; letters += string(seen[page[0]]) {
		if _, err := r.Read(page); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", "", err
		}
		if seen[page[0]] == 0 {
			seen[page[0]] = 'a' + rune(len(seen))
		}
	}
	return letters, strings.Join(r.Warnings(), "\n"), nil
}

func expectPattern(t *testing.T, text string, o Options, want, wantWarning string) {
	t.Helper()
	got, warnings, err := pattern(text, o)
	if err != nil || got != want || !strings.Contains(warnings, wantWarning) || wantWarning == "" && warnings != "" {
		t.Errorf("%q: got %q, %v and the warnings %q; want %q and %q", text, got, err, warnings, want, wantWarning)
	}
}

func expectError(t *testing.T, text string, o Options, want string) {
	t.Helper()
	if got, _, err := pattern(text, o); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%q: got %q, %v; want an error with %q", text, got, err, want)
	}
}

func named(columns ...string) Options { return Options{Columns: columns} }

func TestColumnsThatTellPagesApartAreUsed(t *testing.T) {
	for _, heading := range []string{"table_name", "Table Name", "tables", "schemaname", "nspname", "datname", "asu", "LUN", "segno", "fork_name", "relOid"} {
		expectPattern(t, heading+",block\nx,0\ny,0\nx,1\nx,0\n", Options{}, "abca", "")
		expectPattern(t, "block,"+heading+"\n0,0\n0,1\n1,0\n0,0\n", Options{}, "abca", "")
	}
	expectPattern(t, "schemaname,relname,block\nshop,sales,4\nold,sales,4\n", Options{}, "ab", "")
}

func TestAnUnknownColumnIsAskedAbout(t *testing.T) {
	for _, heading := range []string{"tenant", "Tabelle", "id", "index", "type", "host", "size", "len", "count", "io_bytes", "relpages", "reads", ""} {
		text := heading + ",block\n5,0\n9,0\n"
		expectError(t, text, Options{}, "--columns")
		expectPattern(t, text, named("1", "block"), "ab", "")
	}
	expectError(t, "time\n1\n2\n", Options{}, "--columns")
	expectError(t, "block,block\n1,2\n", named("block"), "several columns")
}

func TestColumnsThatCannotMatterNeedNoQuestion(t *testing.T) {
	for _, text := range []string{
		"Time (ms),pid,op,block,latency_us\n1,10,r,7,5\n2,11,w,8,6\n3,12,w,7,7\n",
		"bufferid,relblocknumber,isdirty,usagecount,pinning_backends\n1,7,f,1,0\n2,8,t,2,0\n3,7,t,3,1\n",
		"type,block\nRead,7\nRead,8\nWrite,7\n",
		",block\n0,7\n1,8\n2,7\n",
		"block,\n7,\n8,\n7,\n",
	} {
		expectPattern(t, text, Options{}, "aba", "")
	}
}

func TestOrdinaryHeadingsNameThePage(t *testing.T) {
	for _, heading := range []string{"pages", "Blocks", "block_numbers", "page ids", "blk", "Block #", "Page No.", "LBAs", "start_block"} {
		expectPattern(t, "time,"+heading+"\n1,4\n2,5\n3,4\n", Options{}, "aba", "")
		expectPattern(t, heading+"\n4\n5\n4\n", Options{}, "aba", "")
	}
	expectPattern(t, "# time rel fork block\n1 9 0 0\n2 9 0 1\n3 9 0 0\n", Options{}, "aba", "")
	expectPattern(t, "time,page\n1,4\n\ufefftime,page\n2,5\n3,4\n", Options{}, "aba", "")
}

func TestLengths(t *testing.T) {
	for _, heading := range []string{"nblocks", "num_pages", "Block count"} {
		text := "time,block," + heading + "\n1,10,4\n2,12,1\n"
		expectPattern(t, text, Options{}, "abcdc", "")
		expectPattern(t, text, named("block"), "ab", "are not read")
	}
	expectPattern(t, "block,rel,npages\n0,x,2\n1,y,1\n1,x,2\n", Options{}, "abcbd", "")
	expectPattern(t, "lba,size\n10,2\n11,1\n", Options{LengthColumn: "size"}, "abb", "")
	expectPattern(t, "lba,size\n10,2\n11,1\n", named("lba"), "ab", "--length-column")
	expectPattern(t, "10,2\n11,1\n", Options{Columns: []string{"1"}, LengthColumn: "2"}, "abb", "")
	expectError(t, "block,blocks\n1,2\n", Options{}, "--columns")
	expectError(t, "block,nblocks,npages\n1,2,3\n", Options{}, `"npages"`)
	expectError(t, "block,nblocks\n1,0\n", Options{}, "line 2")
	expectError(t, "block,nblocks\n1,99999999999\n", Options{}, "limit")
	expectError(t, "key,nblocks\nx,2\n", Options{}, "whole number")
	expectError(t, "block\n1\n", Options{Columns: []string{"1"}, LengthColumn: "1"}, "both")
}

func TestNumbersAreComparedAsNumbers(t *testing.T) {
	for _, seven := range []string{"007", "0x7", "+7", "7.0", `" 7"`} {
		expectPattern(t, "rel,block\n7,7\n7,"+seven+"\n"+seven+",7\n", Options{}, "aaa", "")
		expectPattern(t, "key\nx\ny\nz\n7\n"+seven+"\n", Options{}, "abcdd", "")
	}
	for _, unclear := range []string{"1e3", "1.000", `"1,000"`, "7.5"} {
		expectError(t, "rel,block\n1,"+unclear+"\n1,"+unclear+"\n", Options{}, "line 2")
	}
}

func TestFourNumbersAreARCOnlyIfTheyLookIt(t *testing.T) {
	expectPattern(t, "30 2 0 0\n10 1 0 1\n31 1 0 2\n", Options{}, "abcb", "")
	expectPattern(t, "1 1 0 0\n2 1 0 0\n1 1 0 0\n", Options{}, "aba", "")
	for _, text := range []string{
		"1800000000 24576 0 3\n1800000001 24576 0 4\n1800000002 24576 0 3\n",
		"1800000000 2 0 0\n1800000060 2 0 1\n",
		"1 5 0 0\n2 5 0 1\n3 5 0 2\n",
		"5 1259 0 0\n1 1259 0 1\n",
		"30 2 0 0\n10 2 1 1\n",
		"30 2 0 0\n10 2 0 9\n",
	} {
		expectError(t, text, Options{}, "--trace-format arc")
	}
	expectPattern(t, "1 24576 0 3\n2 24576 0 4\n3 24576 0 3\n", named("2", "3", "4"), "aba", "")
}

// Each result has the rows (5, 0), (6, 0) and (5, 0), or else the blocks 5, 6 and 5.
func TestWhatPsqlPrints(t *testing.T) {
	const aligned = " rel | block \n-----+-------\n   5 |     0\n   6 |     0\n   5 |     0\n"
	records := func(before, record string) (text string) {
		for i, rel := range []string{"5", "6", "5"} {
			text += strings.NewReplacer("N", string(rune('1'+i)), "X", rel).Replace(before + record)
		}
		return text
	}
	bordered := "+-----+-------+\n| rel | block |\n+-----+-------+\n" + records("", "|   X |     0 |\n") + "+-----+-------+\n(3 rows)\n"
	for _, text := range []string{
		aligned, aligned + "(3 rows)\n\n", aligned + "(3 Zeilen)\n", bordered,
		"db=# select rel, block\ndb-# from reads;\n" + aligned + "(3 rows)\n\nTime: 0.257 ms\ndb=# ",
		strings.NewReplacer("|", "│", "-", "─", "+", "┼").Replace(aligned),
		strings.NewReplacer("|", "║", "-", "═", "+", "╬").Replace(bordered),
		"rel block\n--- -----\n  5     0\n  6     0\n  5     0\n(3 rows)\n",
		"rel|block\n5|0\n6|0\n5|0\n(3 rows)\n",
		"rel,block\n5,0\n6,0\n5,0\n(3 rows)\n",
		"rel|block\n5|0\n(1 row)\nrel|block\n6|0\n5|0\n(2 rows)\n",
		" block \n-------\n     5\n     6\n     5\n(3 rows)\n",
		"key\nx\ny\nx\n(3 rows)\n",
		" key \n-----\n x\n y\n x\n(3 rows)\n",
		"| rel | block |\n|:--|---:|\n" + records("", "| X | 0 |\n"),
		records("-[ RECORD N ]\n", "rel   | X\nblock | 0\n"),
		records("-[ RECORD N ]--+---\n", "query | a || b\nblock | X\n"),
		records("+-[ RECORD N ]-+\n", "| rel   | X |\n| block | 0 |\n") + "+-------+---+\n",
		records("─[ RECORD N ]─┬──\n", "block │ X\n"),
		records("* Record N\n", "rel   X\nblock 0\n"),
		records("", "rel|X\nblock|0\n\n"),
		records("", "rel   | X\nblock | 0\n------+--\n"),
	} {
		expectPattern(t, text, Options{}, "aba", "")
		expectPattern(t, strings.ReplaceAll(text, "\n", "\r\n"), Options{}, "aba", "")
	}
	expectPattern(t, records("", "   X |     0\n"), named("1", "2"), "aba", "")
	expectPattern(t, records("-[ RECORD N ]\n", "place | X\n"), named("place"), "aba", "")
	expectError(t, records("", "   X |     0\n"), Options{}, "--columns")
	expectError(t, aligned+"(4 rows)\n", Options{}, "line 6: the footer says 4 rows, but there are 3")
	expectError(t, aligned+"     |      \n", Options{}, "line 6")
	expectError(t, aligned+"ERROR:  canceling statement\n", Options{}, "line 6")
	expectError(t, " block \n-------\n(0 rows)\n", Options{}, "no requests")
	expectError(t, records("-[ RECORD N ]\n", "rel | X\nblock | 0\n")+"-[ RECORD 4 ]\nrel | 5\n", Options{}, `without "block"`)
	expectError(t, records("-[ RECORD N ]\n", "rel | X\nblock | 0\n")+"-[ RECORD 4 ]\nblock | 5\n", Options{}, "line 11")
}

func TestNoLineIsDroppedInSilence(t *testing.T) {
	expectPattern(t, "x,3\nrel,block\nx,0\n", Options{}, "a", `line 1, "x,3", is taken for a title`)
	expectPattern(t, "select rel, block\nrel|block\n5|0\n", Options{}, "a", "line 1")
	expectPattern(t, "N/A\n4\n5\n", Options{}, "ab", `line 1, "N/A", is taken for a header`)
	expectPattern(t, "rel,block\nx,0\n#tmp,0\n# a remark\n#tmp,1\n", Options{}, "a", "2 of them, from line 3")
	expectPattern(t, "page,1\nsales,1\npage,1\n", named("1", "2"), "aba", "")
	expectError(t, "query,block\n\"select\n1\",4\n", Options{}, "line 2: a quote is not closed")
	expectError(t, "block\n4\n5\n---\n", Options{}, "line 4")
}
