package explain

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/bufsim/bufsim/internal/simulation"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// The window of a timeline is so many steps long, and is looked at so often.
const (
	windowStepsPerClient = 3000
	maxWindowSteps       = 150_000
	windowLooks          = 10_000
	maxTimelineBackends  = 256
)

// timeline is what some processes did in a short window at the start of the first repeat.
type timeline struct{ tracks []track }

type track struct {
	process string
	spans   []span
}

// span is a stretch in one wait event.
type span struct {
	event, holder string
	functions     []string // at its start, innermost first
	start, end    sim.Time
}

// sampler returns what looks at the processes until the window is over.
func (tl *timeline) sampler(w *simulation.World, tracers *tracers) func() sim.Time {
	var tasks []*cpu.Task
	for _, p := range w.Server.Processes {
		tasks = append(tasks, p.Task)
	}
	for _, session := range w.Server.Sessions[:min(len(w.Server.Sessions), maxTimelineBackends)] {
		tasks = append(tasks, session.Task)
	}
	for _, t := range tasks {
		tl.tracks = append(tl.tracks, track{process: t.Name})
	}
	steps := min(windowStepsPerClient*int64(w.Point.Clients), maxWindowSteps)
	began, looks := w.Machine.Now(), 0
	return func() sim.Time {
		if looks++; looks > windowLooks {
			return sim.Horizon
		}
		// Perfetto counts whole nanoseconds, and would see rounded spans overlap.
		now, interval := w.Machine.Now()-began, max(timeFor(w, steps)/windowLooks/sim.Nanosecond, 1)*sim.Nanosecond
		for i, t := range tasks {
			s := span{event: eventOf(t), functions: tracers.functionsOf(t), start: now, end: now + interval}
			if holder, _ := holderOf(w.Server.System, t); holder != nil {
				s.holder = holder.Name
			}
			tl.tracks[i].add(s)
		}
		return interval
	}
}

func (t *track) add(s span) {
	if n := len(t.spans); n > 0 && t.spans[n-1].event == s.event {
		last := &t.spans[n-1]
		if last.end = s.end; last.holder == "" {
			last.holder = s.holder
		}
		return
	}
	t.spans = append(t.spans, s)
}

// traceEvent is an entry of Chrome's trace format. Times are in microseconds.
type traceEvent struct {
	Phase    string         `json:"ph"`
	Name     string         `json:"name"`
	Process  int            `json:"pid"`
	Thread   int            `json:"tid"`
	Start    float64        `json:"ts"`
	Duration float64        `json:"dur,omitempty"`
	Args     map[string]any `json:"args,omitempty"`
}

// writeTimeline writes a trace that Perfetto opens, with a track for each process.
func (v *Variant) writeTimeline(w io.Writer) error {
	const server = 1
	events := []traceEvent{{Phase: "M", Name: "process_name", Process: server, Args: map[string]any{"name": v.Name}}}
	for i, t := range v.timeline.tracks {
		thread := server + 1 + i
		events = append(events, traceEvent{Phase: "M", Name: "thread_name", Process: server, Thread: thread, Args: map[string]any{"name": t.process}})
		for _, s := range t.spans {
			if kindOf(s.event) == "Activity" {
				continue // a background process at rest
			}
			events = append(events, traceEvent{
				Phase: "X", Name: s.event, Process: server, Thread: thread,
				Start: fraction(s.start, sim.Microsecond), Duration: fraction(s.end-s.start, sim.Microsecond), Args: s.details(),
			})
		}
	}
	return json.NewEncoder(w).Encode(map[string]any{"displayTimeUnit": "ns", "traceEvents": events})
}

func (s span) details() map[string]any {
	const innermost = 3
	details := map[string]any{}
	if s.holder != "" {
		details["first holder"] = s.holder
	}
	if isServerWait(s.event) && len(s.functions) > 0 {
		details["in"] = strings.Join(s.functions[:min(len(s.functions), innermost)], ", ")
	}
	return details
}
