package results

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func repeated(repeats ...float64) *Point {
	sum := 0.0
	for _, r := range repeats {
		sum += r
	}
	mean := sum / float64(len(repeats))
	return &Point{Figures: &Figures{Throughput: mean, CI95: [2]float64{mean - 3, mean + 3}, Converged: true, Repeats: repeats}}
}

func TestPairingResolvesAChangeSmallerThanTheNoise(t *testing.T) {
	base := repeated(90, 100, 110)
	paired := Compare(base, repeated(90.9, 101.1, 111))
	if math.Abs(paired.Ratio-1.01) > 1e-9 || !paired.Resolved() {
		t.Errorf("repeats that move together gave %+v", paired)
	}
	if crossed := Compare(base, repeated(111, 101.1, 90.9)); crossed.Resolved() {
		t.Errorf("repeats that do not move together gave %+v", crossed)
	}
}

func TestLoneRepeatsUseTheirOwnIntervals(t *testing.T) {
	change := Compare(repeated(100), repeated(100))
	if half := change.CI95[1] - 1; math.Abs(half-0.03*math.Sqrt2) > 1e-9 {
		t.Errorf("got %+v, want two intervals of 3%% added in quadrature", change)
	}
}

func TestNoChangeWithoutABaseline(t *testing.T) {
	otherUnit := repeated(100)
	otherUnit.Unit = "NOTPM"
	for _, base := range []*Point{nil, {Error: "stalled"}, repeated(0), repeated(5e-324), otherUnit} {
		if change := Compare(base, repeated(100)); change != nil {
			t.Errorf("against %+v got %+v", base, change)
		}
	}
}

func stored(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func mustParse(t testing.TB, text string) File {
	file, err := Parse("r.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestParseTakesFilesAsWindowsSavesThem(t *testing.T) {
	text := stored(t, "results.json")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), wide} {
		if diff := cmp.Diff(mustParse(t, text), mustParse(t, saved)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestParseNamesWhatIsWrong(t *testing.T) {
	text := stored(t, "shard-1.json")
	for _, c := range [][3]string{
		{`"format": 1`, `"format": 2`, "use a newer one"},
		{`"format": 1`, `"other": 1`, "not a results.json"},
		{`"unit": "tps"`, `"unit": tps`, "r.json:3: "},
		{`"unit": "tps"`, `"unit": 7`, "r.json:3: unit cannot be this number"},
		{`"index": 1`, `"index": 3`, "its shard"},
		{`"variant": "HEAD"`, `"variant": "TAIL"`, "not among the variants"},
		{`"throughput": 19607`, `"throughput": -1`, "out of range"},
		{`"throughput": 19607`, `"other": 19607`, "outside its interval"},
		{`"workload.scale": 100`, `"workload.scale": 10`, "not in the sweep"},
	} {
		_, err := Parse("r.json", []byte(strings.ReplaceAll(text, c[0], c[1])))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestMergeRefusesAnotherProgramAndEditedShards(t *testing.T) {
	for message, edit := range map[string]func(*Results){
		"another build":     func(r *Results) { r.Shard.Program = "other" },
		"repeats the point": func(r *Results) { r.Shard.Positions[1] = r.Shard.Positions[0] },
		"no shard holds":    func(r *Results) { r.Shard.Positions, r.Points = r.Shard.Positions[1:], r.Points[1:] },
	} {
		files := []File{mustParse(t, stored(t, "shard-1.json")), mustParse(t, stored(t, "shard-2.json"))}
		edit(files[1].Results)
		if _, err := Merge(files); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

// Whatever is accepted must be written and accepted again, as it is, merged or narrowed.
func FuzzParse(f *testing.F) {
	f.Add([]byte(stored(f, "shard-1.json")))
	f.Add([]byte(`{"format":1,"variants":[{"name":"a"},{"name":"b"}],"points":[
		{"variant":"a","clients":1,"error":"stalled"},{"variant":"b","clients":1,"throughput":5,"ci95":[4,6]}]}`))
	f.Add([]byte(`{"format":1,"variants":[{"name":"a"}],"shard":{"index":1,"of":1,"total":1,"positions":[0]},
		"points":[{"variant":"a","clients":1,"throughput":5,"ci95":[4,6],"repeats":[4,6]}]}`))
	// The stored shards are mostly figures, so few mutations of them reach the merging.
	const half = `{"format":1,"variants":[{"name":"a"},{"name":"b"}],"clients":[1],"sweep":[{"key":"k","values":["8GB",2]}],
		"shard":{"index":%d,"of":2,"total":2,"positions":[%d]},"points":[{"variant":%q,"clients":1,"where":{"k":2},
		"throughput":5,"ci95":[4,6],"repeats":[4,6],"measured":{"throughput":1,"runs":[1]}}]}`
	f.Add(fmt.Appendf(nil, half, 1, 0, "a"))
	storedOther, smallOther := mustParse(f, stored(f, "shard-2.json")), mustParse(f, fmt.Sprintf(half, 2, 1, "b"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse("r.json", data)
		if err != nil {
			return
		}
		accepted := []*Results{file.Results}
		for _, files := range [][]File{{file}, {file, storedOther}, {file, smallOther}} {
			if whole, err := Merge(files); err == nil {
				accepted = append(accepted, whole)
			}
		}
		last := Selection{Variants: []string{file.Variants[len(file.Variants)-1].Name}}
		if part, err := file.Select(last); err == nil && part.Shard == nil { // part of a shard can only be drawn
			accepted = append(accepted, part)
		}
		for _, r := range accepted {
			text, err := json.Marshal(r)
			if err != nil {
				t.Fatal(err)
			}
			mustParse(t, string(text))
		}
	})
}
