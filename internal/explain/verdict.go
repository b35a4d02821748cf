package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
)

const (
	// notable is the share of the backends' time from which a wait or a line is worth a sentence.
	notable = 0.03
	// worthwhile is the least gain that counts as one, however well it is resolved.
	worthwhile = 1.02
	// largeGain is one that an interval must leave out before the verdict says that there is none.
	largeGain = 1.1
)

// verdict returns a paragraph for what moved, and one for each variant.
func (e *Explanation) verdict() (paragraphs []string) {
	if e.Change != nil {
		paragraphs = append(paragraphs, sentences(e.changeSentence(), e.moveSentence(), e.otherMoveSentence()))
	}
	for _, v := range e.Variants {
		opening := fmt.Sprintf("%s does %s %s.", v.Name, report.Number(v.Throughput), e.Unit)
		paragraphs = append(paragraphs, sentences(opening, v.waitSentence(), v.chainSentence(), v.lineSentence(), v.gainSentence(), v.decoySentence()))
	}
	return paragraphs
}

func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

// largestWait returns the server's largest wait, or "" if none is notable.
func (v *Variant) largestWait() string {
	for _, event := range largestFirst(v.Time) {
		if isServerWait(event) && v.Time[event] >= notable*v.inServer() {
			return event
		}
	}
	return ""
}

func (v *Variant) waitSentence() string {
	working := fmt.Sprintf("Its backends spend %s of their time on a CPU", report.Percent(v.Time[onCPU]))
	if v.Time[runQueue] >= notable*v.inServer() {
		working += fmt.Sprintf(" and %s waiting for one to come free or wake up", report.Percent(v.Time[runQueue]))
	}
	wait := v.largestWait()
	if wait == "" {
		return working + ", and hardly wait for locks, cache lines or I/O."
	}
	return fmt.Sprintf("%s; the largest wait in the server is %s, with %s.", working, wait, report.Percent(v.Time[wait]))
}

// chainSentence names the root of the largest wait, if that is another wait.
func (v *Variant) chainSentence() string {
	const fairPart = 0.25
	wait, causes := v.largestWait(), map[string]float64{}
	for _, c := range v.Chains {
		switch last := c.Events[len(c.Events)-1]; {
		case c.Events[0] != wait:
		case c.End == BackingOff && len(c.Events) == 1:
			causes["is sleep after running out of spins"] += c.Share
		case c.End == BackingOff:
			causes["is behind a holder that is asleep on "+last+", having run out of spins"] += c.Share
		case last == runQueue:
			causes["is behind a holder that is waiting for a CPU"] += c.Share
		case kindOf(last) == "Client":
			causes["is behind a holder that is waiting for its client"] += c.Share
		case c.root() != wait:
			causes["is behind a holder that is in "+c.root()] += c.Share
		case c.End == HandingOver:
			causes["passes with the lock free, until a waiter takes it"] += c.Share
		}
	}
	if ranked := largestFirst(causes); len(ranked) > 0 && causes[ranked[0]] >= fairPart*v.Time[wait] {
		return fmt.Sprintf("Of that wait, %.0f%% %s.", 100*causes[ranked[0]]/v.Time[wait], ranked[0])
	}
	return ""
}

func (v *Variant) lineSentence() string {
	if len(v.Lines) == 0 || v.Lines[0].Share < notable*v.inServer() {
		return ""
	}
	return fmt.Sprintf("The longest wait for cache lines, %s of the time, is for %s.", report.Percent(v.Lines[0].Share), v.Lines[0].subject())
}

func (l Line) subject() string {
	if l.Items[0].Page != nil {
		return "the " + l.Items[0].Name
	}
	return l.Items[0].Name
}

// finishedWhatIfs returns those that have a result, the largest gain first.
func (v *Variant) finishedWhatIfs() []WhatIf {
	done := slices.DeleteFunc(slices.Clone(v.WhatIfs), func(w WhatIf) bool { return w.Change == nil })
	sortLargestFirst(done, func(w WhatIf) float64 { return w.Change.Ratio })
	return done
}

func (w WhatIf) gains() bool { return w.Change.CI95[0] > 1 && w.Change.Ratio >= worthwhile }

func (v *Variant) gainSentence() string {
	done := v.finishedWhatIfs()
	var gains, names []string
	for _, w := range done {
		if names = append(names, w.Bottleneck); w.gains() {
			gains = append(gains, fmt.Sprintf("%s from %s", report.Gain(w.Change.Ratio), w.Bottleneck))
		}
	}
	switch {
	case len(done) == 0:
		return ""
	case len(gains) == 0 && done[0].Change.CI95[1] > largeGain:
		return fmt.Sprintf("Making %s free gives %s, but the runs differ too much to be sure; raise run.repeats.", done[0].Bottleneck, report.Gain(done[0].Change.Ratio))
	case len(gains) == 0:
		return fmt.Sprintf("Making %s free shows no clear gain.", list(names, "or"))
	}
	return fmt.Sprintf("Making one thing free (a lock with the work under it) would gain %s.", list(gains, "or"))
}

// decoySentence names what looks like a bottleneck and is none.
func (v *Variant) decoySentence() string {
	done := v.finishedWhatIfs()
	if !slices.ContainsFunc(done, WhatIf.gains) {
		return ""
	}
	for _, w := range done {
		// A wide interval shows nothing either way.
		if !w.gains() && w.Share >= notable*v.inServer() && w.Change.CI95[1] < 1+w.Share {
			return fmt.Sprintf("%s takes %s of the time, yet freeing it gives %s.", w.Bottleneck, report.Percent(w.Share), report.Gain(w.Change.Ratio))
		}
	}
	return ""
}

func list(items []string, conjunction string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

func gainInterval(c *results.Change) string {
	return report.Gain(c.CI95[0]) + " to " + report.Gain(c.CI95[1])
}
