package trace

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"

	"github.com/bufsim/bufsim/sim"
)

// mostRequests is where readAll stops, because one ARC line can hold millions.
const mostRequests = 200_000

func readAll(stream io.Reader, o Options, batchSize int) (pages []uint64, description string, err error) {
	r, err := NewReader("t", stream, o)
	if err != nil {
		return nil, "", err
	}
	defer r.Close()
	for batch := make([]uint64, batchSize); len(pages) < mostRequests; {
		n, err := r.Read(batch)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return pages, r.Description(), err
		}
		pages = append(pages, batch[:n]...)
	}
	return pages[:min(len(pages), mostRequests)], r.Description(), nil
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func zstded(text string) string {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	return string(w.EncodeAll([]byte(text), nil))
}

func inUTF16(text string) string {
	out, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+text)))
	return string(out)
}

func written(t testing.TB, pages ...uint64) string {
	path := filepath.Join(t.TempDir(), "trace.bin")
	w, err := Create(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, page := range pages {
		w.Write(sim.Time(i)*sim.Second, page)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryFormatGivesTheSamePages(t *testing.T) {
	want := []uint64{7, 8, 1 << 40, math.MaxUint64}
	expand := strings.NewReplacer("BIG", "1099511627776", "MAX", "18446744073709551615").Replace
	const inPage = `csv with the page in column "page"`
	for _, c := range []struct {
		text, description string
		options           Options
	}{
		{text: expand("7\n8\nBIG\nMAX\n"), description: "text"},
		{text: expand("\ufeff# from perf\r\n 7 \r\n\r\n0x8\r\nBIG\r\nMAX"), description: "text"},
		{text: expand("7\r8\rBIG\rMAX\r"), description: "text"},
		{text: inUTF16(expand("7\r\n8\r\nBIG\r\nMAX\r\n")), description: "text"},
		{text: expand("7\n*\n8\nBIG\nMAX\n\n"), description: "lirs"},
		{text: expand("7 2 0 0\nBIG  1 0 1\nMAX 1 0 2\n"), description: "arc"},
		{text: expand("7\t2\t0\t0\nBIG\t1\t0\t1\nMAX\t1\t0\t2\n"), description: "arc", options: Options{Format: "ARC"}},
		{text: expand("page\n7\n8\nBIG\nMAX\n"), description: inPage},
		{text: expand("op,page\n\"a,b\",\"7\"\nr, 8\n,\nr,BIG\nw,MAX\n"), description: inPage + ` (not read: "op")`},
		{text: expand("Trace of Monday\n\ntime;page\n0,5;7\n1,5;8\n2;BIG\n3;MAX\n"), description: inPage + ` (not read: "time")`},
		{text: expand("t  where\n0  7\n1  8\n2  BIG\n3  MAX\n"), description: `csv with the page in column "where" (not read: "t")`, options: Options{Columns: []string{"Where"}}},
		{text: expand("0,7\n1,8\n2,BIG\n3,MAX\n"), description: "csv with the page in column 2 (not read: 1)", options: Options{Columns: []string{"2"}}},
		{text: written(t, want...), description: "oracleGeneral"},
		{text: written(t, want...), description: "oracleGeneral", options: Options{Format: "oracle-general"}},
	} {
		for suffix, data := range map[string]string{"": c.text, ", gzip": gzipped(c.text), ", zstd": zstded(c.text)} {
			got, description, err := readAll(iotest.OneByteReader(strings.NewReader(data)), c.options, 3)
			if err != nil || !slices.Equal(got, want) || description != c.description+suffix {
				t.Errorf("%q%s: got %v as %q, %v", c.text, suffix, got, description, err)
			}
		}
	}
}

func TestBlocksOfDifferentRelationsAreDifferentPages(t *testing.T) {
	text := "relfilenode,relblocknumber,usage\n1,23,0\n12,3,0\n2,23,0\n1,23,5\n"
	got, _, err := readAll(strings.NewReader(text), Options{}, 8)
	if err != nil || got[0] != got[3] || len(slices.Compact(slices.Sorted(slices.Values(got)))) != 3 {
		t.Errorf("got %v, %v; want three pages, the first of them twice", got, err)
	}
}

func TestDamageIsAnErrorThatNamesThePlace(t *testing.T) {
	var long strings.Builder
	for page := range 100_000 {
		fmt.Fprintln(&long, page*7919)
	}
	half := func(data string) string { return data[:len(data)/2] }
	records := written(t, 1, 2, 3)
	for _, c := range []struct {
		text    string
		options Options
		want    []string
	}{
		{text: "", want: []string{"no requests"}},
		{text: "time,page\n", want: []string{"no requests"}},
		{text: "1\n2\n3 1 0 0\n", want: []string{"line 3", `"3 1 0 0"`}},
		{text: "1\r\n\r\n-2\r\n", want: []string{"line 3"}},
		{text: "1\n18446744073709551616\n", want: []string{"line 2", "64 bits"}},
		{text: "1 1 0 0\n2 1 0", want: []string{"line 2", "truncated"}},
		{text: "1 1 0 0\n2 99999999999 0 0\n", options: Options{Format: "arc"}, want: []string{"line 2", "too many"}},
		{text: "1 1 0 0\n18446744073709551615 2 0 0\n", want: []string{"line 2", "too many"}},
		{text: "time,page\n1,2\n3", want: []string{"line 3", "2 columns"}},
		{text: "time,page\n1,2\n3,1.2E+11\n", want: []string{"line 3", "column 2"}},
		{text: "time,page\n1,5.000\n2,5\n", want: []string{"line 2", `"5.000"`}},
		{text: "time,page\ns,number\n2,5\n", want: []string{"line 2", `"number"`}},
		{text: "time,key\n1,a\n2,\n", want: []string{"line 3", "column 2"}},
		{text: "1,2\ntime,page\n3,4\n", want: []string{"line 1", "columns 1 to 2"}},
		{text: "page,block\n1,2\n", want: []string{"line 1", `"page" "block"`}},
		{text: "hello\nworld\n", want: []string{"line 1", "none of the trace formats"}},
		{text: "1\n" + strings.Repeat("1", 2*sniffSize), want: []string{"line 2", "64 kB"}},
		{text: long.String() + records, want: []string{"line 100001"}},
		{text: records + long.String(), want: []string{"record 4, at byte 72", "two formats"}},
		{text: records + strings.Repeat("\x00", recordSize), want: []string{"record 4"}},
		{text: records[:60], want: []string{"record 3, at byte 48", "12 of its 24"}},
		{text: records[:20], want: []string{"byte 0"}},
		{text: half(gzipped(long.String())), want: []string{"line ", "truncated"}},
		{text: half(zstded(long.String())), want: []string{"line ", "truncated"}},
		{text: strings.TrimSuffix(gzipped(records), "\x00"), want: []string{"record 4", "truncated"}},
		{text: gzipped("1\n2\n") + long.String(), want: []string{"line 3", "gzip"}},
		{text: "\xfd7zXZ\x00", want: []string{"xz"}},
		{text: "1\n", options: Options{Format: "arc"}, want: []string{"line 1", "ARC"}},
		{text: "1\n", options: Options{Format: "vscsi"}, want: []string{"vscsi", "oracleGeneral"}},
		{text: "1,2\n", options: Options{Columns: []string{"3"}}, want: []string{`no column "3"`}},
	} {
		_, _, err := readAll(strings.NewReader(c.text), c.options, 100)
		for _, want := range c.want {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.40q: got %v, want an error with %q", c.text, err, want)
			}
		}
	}
}

func TestWriterLinksEachRequestToTheNext(t *testing.T) {
	const cycle, length = 1500, 2*blockRecords + 5
	var pages []uint64
	for i := range uint64(length) {
		pages = append(pages, i%cycle)
	}
	records := make([]struct {
		Seconds uint32
		Page    uint64
		Size    uint32
		Next    int64
	}, length)
	if _, err := binary.Decode([]byte(written(t, pages...)), binary.LittleEndian, records); err != nil {
		t.Fatal(err)
	}
	for i, r := range records {
		next := int64(i + 1 + cycle)
		if next > length {
			next = neverAgain
		}
		if r.Seconds != uint32(i) || r.Page != pages[i] || r.Size != 8192 || r.Next != next {
			t.Fatalf("record %d is %+v, want next %d", i+1, r, next)
		}
	}
}

func TestMemoryDoesNotGrowWithLength(t *testing.T) {
	for _, c := range [][2]string{{"", "123456\n"}, {"", "5 2 0 0\n1 2 0 0\n"}, {"rel,page\n", "t,5\n"}, {"", written(t, 1)}} {
		allocated := func(lines int) uint64 {
			stream, batch := strings.NewReader(c[0]+strings.Repeat(c[1], lines)), make([]uint64, 1024)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			r, err := NewReader("t", stream, Options{})
			for err == nil {
				_, err = r.Read(batch)
			}
			runtime.ReadMemStats(&after)
			if !errors.Is(err, io.EOF) {
				t.Fatal(err)
			}
			return after.TotalAlloc - before.TotalAlloc
		}
		if short, long := allocated(1000), allocated(300_000); long > short+100_000 {
			t.Errorf("%q: a short trace took %d bytes, a long one %d", c[1], short, long)
		}
	}
}

// The result must not depend on the size of reads, and an error must name the trace.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		"1\n*\n0x2\r\n", "1 3 0 0\n", "rel;page\n\"a\";1\n", "A title\n\nt,block\n0.5,7\n#N/A,\n",
		"+---+\n| block |\n+---+\n| 7 |\n+---+\n(1 row)\n", "-[ RECORD 1 ]\nblock | 7\nnblocks | 2\n", "rel|1\nblock|7\n", "# t page\n1 2\n",
		written(f, 1, 2), gzipped("1\n"), zstded("1\n"), inUTF16("1\n"),
	} {
		f.Add([]byte(seed), uint8(0), "")
	}
	f.Add([]byte("t  where\n0  7\n"), uint8(0), "where,1")
	f.Add([]byte("7\t2\t0\t0\n"), uint8(1+slices.Index(formats, ARC)), "")
	formatNames := append([]Format{"auto"}, formats...)
	f.Fuzz(func(t *testing.T, data []byte, format uint8, columns string) {
		o := Options{
			Format:  string(formatNames[int(format)%len(formatNames)]),
			Columns: strings.FieldsFunc(columns, func(r rune) bool { return r == ',' }),
		}
		whole, _, err := readAll(bytes.NewReader(data), o, 1000)
		if err == nil && len(whole) == 0 {
			t.Error("no requests and no error")
		} else if err != nil && !strings.HasPrefix(err.Error(), "t: ") {
			t.Errorf("the error names no file: %v", err)
		}
		piecemeal, _, err2 := readAll(iotest.OneByteReader(bytes.NewReader(data)), o, 1)
		if (err == nil) != (err2 == nil) || err == nil && !slices.Equal(whole, piecemeal) {
			t.Errorf("the result depends on the size of reads: %v, %v", err, err2)
		}
	})
}
