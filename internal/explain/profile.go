package explain

import (
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// stackSamples adds up the time for which clients were found at each stack, in each wait event.
type stackSamples struct {
	numbers   map[callers]stack
	functions [][]string // by stack
	times     map[stackInEvent]sim.Time
}

type stackInEvent struct {
	stack stack
	event string
}

// stackShare is a share of the clients' time. Its frames are any wait event and then functions, innermost first.
type stackShare struct {
	frames []string
	share  float64
}

func (s *stackSamples) number(c *callers) stack {
	if s.numbers == nil {
		s.numbers, s.functions, s.times = map[callers]stack{}, [][]string{nil}, map[stackInEvent]sim.Time{}
	}
	n, seen := s.numbers[*c]
	if !seen {
		n = stack(len(s.functions))
		kept := *c // or every stack that is read would go on the heap
		s.numbers[kept], s.functions = n, append(s.functions, kept.functions())
	}
	return n
}

func (s *stackSamples) add(tracers *tracers, t *cpu.Task, weight sim.Time) {
	if at := tracers.stackOf(t); at != 0 {
		s.times[stackInEvent{at, eventOf(t)}] += weight
	}
}

// shares divides each wait event's exact share among its stacks, as the samples
// do. So the profile agrees with the tables, though it saw only part of the run.
func (s *stackSamples) shares(time map[string]float64) (all []stackShare) {
	byFrames, byEvent := map[string]sim.Time{}, map[string]sim.Time{}
	for at, spent := range s.times {
		byFrames[strings.Join(append([]string{at.event}, s.functions[at.stack]...), "\n")] += spent
		byEvent[at.event] += spent
	}
	for _, key := range slices.Sorted(maps.Keys(byFrames)) {
		frames := strings.Split(key, "\n")
		share := float64(time[frames[0]] * fraction(byFrames[key], byEvent[frames[0]]))
		if frames[0] == onCPU && len(frames) > 1 {
			frames = frames[1:] // so that a function's own time is its work, as with perf
		}
		all = append(all, stackShare{frames, share})
	}
	for _, event := range largestFirst(time) {
		if byEvent[event] == 0 {
			all = append(all, stackShare{[]string{event}, time[event]})
		}
	}
	return all
}

// writeProfile writes a pprof profile of the clients' simulated time. It is that
// of a million transactions, so a second in it is a microsecond for each, and
// two variants' profiles can be subtracted.
func (v *Variant) writeProfile(w io.Writer) error {
	const nanosecondsPerMillionUS = 1e9
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "time", Unit: "nanoseconds"}},
		Mapping:    []*profile.Mapping{{ID: 1, File: "postgres", HasFunctions: true}},
		Comments:   []string{"Simulated time of the clients' backends, for a million transactions"},
	}
	locations := map[string]*profile.Location{}
	for _, s := range v.stacks {
		sample := &profile.Sample{Value: []int64{int64(math.Round(v.microseconds(s.share) * nanosecondsPerMillionUS))}}
		for _, name := range s.frames {
			if locations[name] == nil {
				id := uint64(len(p.Location) + 1)
				function := &profile.Function{ID: id, Name: name}
				locations[name] = &profile.Location{ID: id, Mapping: p.Mapping[0], Line: []profile.Line{{Function: function}}}
				p.Function, p.Location = append(p.Function, function), append(p.Location, locations[name])
			}
			sample.Location = append(sample.Location, locations[name])
		}
		p.Sample = append(p.Sample, sample)
	}
	return p.Write(w)
}
