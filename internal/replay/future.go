package replay

import (
	"fmt"
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/settings"
)

// future is a whole trace in memory, with the position of each request's next
// one for the same page. All its blocks but the last are full.
type future struct {
	limit    settings.Bytes
	pages    [][]uint64
	nextUses [][]int64
	latest   map[uint64]int64 // the position of each page's last request so far
	requests int64
}

// What a future takes of the host's memory.
const (
	BytesPerRequest = 16
	BytesPerPage    = 40
)

const never = math.MaxInt64

func (f *future) add(pages []uint64) error {
	if f.latest == nil {
		f.latest = map[uint64]int64{}
	}
	f.pages = append(f.pages, slices.Clone(pages))
	f.nextUses = append(f.nextUses, slices.Repeat([]int64{never}, len(pages)))
	for _, page := range pages {
		if previous, seen := f.latest[page]; seen {
			f.nextUses[previous/blockSize][previous%blockSize] = f.requests
		}
		f.latest[page] = f.requests
		f.requests++
	}
	if f.size() > f.limit {
		return InputError{fmt.Errorf("the optimal policy needs the whole trace in memory, at %d bytes a request and %d a distinct page, "+
			"and the first %d requests fill the %d MB that there is; leave it out, or replay a part of the trace",
			BytesPerRequest, BytesPerPage, f.requests, f.limit/settings.MB)}
	}
	return nil
}

func (f *future) size() settings.Bytes {
	return settings.Bytes(f.requests*BytesPerRequest + int64(len(f.latest))*BytesPerPage)
}
