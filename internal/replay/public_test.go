package replay

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/trace"
	"github.com/bufsim/bufsim/sim"
)

// tracesVariable names a folder with the public traces, which are other people's: oltp.gz is Megiddo and Modha's, from
// github.com/maypok86/otter; ps.trace.gz and gli.trace.gz are Jiang and Zhang's, from github.com/ben-manes/caffeine; and
// cloudPhysicsIO.oracleGeneral.bin is from github.com/1a1a11a/libCacheSim, whose commit aa0fc40 gave the counts.
const tracesVariable = "BUFSIM_TRACES"

func publicTrace(t testing.TB, file string) (pages []uint64) {
	folder := os.Getenv(tracesVariable)
	if folder == "" {
		t.Skip(tracesVariable + " is not set")
	}
	reader, err := trace.Open(filepath.Join(folder, file), trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if err := eachBlock(t.Context(), reader, func(block []uint64) error {
		pages = append(pages, block...)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return pages
}

// published has libCacheSim's counts (commit aa0fc40), and a separate script's for clock-sweep.
const published = `trace,buffers,fifo,lru,clock,2q,arc,s3-fifo,sieve,optimal,clock-sweep
oltp.gz,1000,653340,614023,609973,543682,558130,540808,616519,424052,620838
oltp.gz,5000,459965,423702,422067,404707,409065,403311,439840,290069,423435
oltp.gz,15000,352647,323294,322074,313372,316288,310454,319045,227275,322021
ps.trace.gz,500,6642,5376,5376,5165,4953,5140,4953,4378,5328
gli.trace.gz,1000,5345,5341,5335,4164,4733,3907,4130,2819,5332
cloudPhysicsIO.oracleGeneral.bin,5000,91581,91527,91458,87879,87770,85382,89798,71311,91466`

func TestPublishedMissCounts(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(published)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		pages := publicTrace(t, row[0])
		buffers, _ := strconv.Atoi(row[1])
		for i := 2; i < len(row); i++ {
			if got := misses(t, pages, caseOf(t, rows[0][i], buffers)); strconv.Itoa(got) != row[i] {
				t.Errorf("%s, %d buffers, %s: %d misses, want %s", row[0], buffers, rows[0][i], got, row[i])
			}
		}
	}
}

// BenchmarkLRU leaves parsing out. Without the public traces it makes one up.
func BenchmarkLRU(b *testing.B) {
	const passes = 100 // one is too short to time
	random := sim.Seed(1).Stream()
	pages := randomTrace(&random, 1<<20, 30_000)
	if os.Getenv(tracesVariable) != "" {
		pages = publicTrace(b, "oltp.gz")
	}
	for _, buffers := range []int{1000, 5000, 15000} {
		b.Run(strconv.Itoa(buffers), func(b *testing.B) {
			cases := []Case{caseOf(b, "lru", buffers)}
			for b.Loop() {
				for range passes {
					if _, err := Run(b.Context(), sourceOf(pages), cases, ample); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.N*passes*len(pages))/b.Elapsed().Seconds(), "requests/s")
		})
	}
}
