package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/results"
)

// How tables say what a figure is worth.

const notSimulated, noEffect = "not simulated", "no effect"

func setupLine(r *results.Results) string { return SetupLine(r.Version, r.Setup) }

// SetupLine names what was simulated, and by which bufsim. It is empty for the first release's results, which have no setup.
func SetupLine(version string, s *results.Setup) string {
	if s == nil {
		return ""
	}
	return fmt.Sprintf("Simulated by bufsim %s: PostgreSQL %s on %s; %s; shared_buffers %s.", version, s.Release, s.Machine, s.Workload, s.SharedBuffers)
}

// rangeCell has two figures, which is all that a range is good for.
func rangeCell(p *results.Point) string {
	if p.Range90 == nil {
		return ""
	}
	return Number(exact.Round(p.Range90[0], 2)) + "-" + Number(exact.Round(p.Range90[1], 2))
}

func changeCell(base, p *results.Point) string {
	change := results.Compare(base, p)
	switch {
	case change == nil || base == p:
		return ""
	case change.Unseen:
		return notSimulated
	case change.Identical:
		return noEffect
	case !change.Resolved() && len(p.NotSimulated) > 0:
		return noChange + " without " + strings.Join(p.NotSimulated, ", ")
	}
	return ChangeOrLevel(*change)
}

func changeRangeCell(base, p *results.Point) string {
	change := results.Compare(base, p)
	if change == nil || base == p || change.Range90 == nil || change.Unseen || change.Identical {
		return ""
	}
	return fmt.Sprintf("%+.0f%% to %+.0f%%", 100*(change.Range90[0]-1), 100*(change.Range90[1]-1))
}

func verdictCell(base, p *results.Point) string {
	change := results.Compare(base, p)
	if change == nil || change.Verdict == "" || change.Unseen {
		return ""
	}
	return string(change.Verdict)
}

// changes returns the changes that the tables show.
func (v *View) changes() (all []*results.Change) {
	for i := range v.Points {
		p := &v.Points[i]
		for _, base := range []*results.Point{v.baseline[p], v.origin[p]} {
			if change := results.Compare(base, p); change != nil && base != p {
				all = append(all, change)
			}
		}
	}
	return all
}

// trustNotes explains the ranges, the verdicts and what was not simulated.
func (v *View) trustNotes() (notes [][2]string) {
	if !v.anyPoint(func(p *results.Point) bool { return p.Range90 != nil }) {
		return nil
	}
	meaning := "where a real machine's figure falls nine times in ten"
	if v.anyPoint(func(p *results.Point) bool { return p.CalibratedAt == 0 }) {
		meaning += "; bufsim calibrate narrows it for throughput"
	}
	notes = append(notes, [2]string{"range90", meaning})
	changes := v.changes()
	if slices.ContainsFunc(changes, func(c *results.Change) bool { return c.Verdict != "" }) {
		notes = append(notes, [2]string{"verdict", "what the change comes to on other machines whose constants are as plausible; fragile if they disagree"})
	}
	var missing []string
	for _, c := range changes {
		if c.Unseen {
			missing = append(missing, c.NotSimulated...)
		}
	}
	if slices.ContainsFunc(changes, func(c *results.Change) bool { return c.Unseen }) {
		meaning := "the two differ only in what bufsim leaves out, so a real server may show a change"
		if len(missing) > 0 {
			meaning += "; here it leaves out " + strings.Join(slices.Compact(slices.Sorted(slices.Values(missing))), " and ")
		}
		notes = append(notes, [2]string{notSimulated, meaning})
	}
	if slices.ContainsFunc(changes, func(c *results.Change) bool { return c.Identical && !c.Unseen }) {
		notes = append(notes, [2]string{noEffect, "the two simulations were the very same: nothing that bufsim simulates here depends on the difference"})
	}
	if v.anyPoint(func(p *results.Point) bool { return p.Release != v.Points[0].Release }) {
		notes = append(notes, [2]string{"releases", "differ only in the mechanisms that bufsim models, not in the speed of the planner and executor"})
	}
	return notes
}

// doubts returns the warnings about the change from base to p.
func doubts(base, p *results.Point) []string {
	change := results.Compare(base, p)
	switch {
	case change == nil:
	case change.Verdict == results.Fragile:
		return []string{fragility(p.Ensemble)}
	case change.Verdict == "" && change.HangsOn != "":
		return []string{"the change hangs on " + change.HangsOn + ", and so on constants that were not measured on this machine; " +
			"run --ensemble 8 shows whether it holds"}
	}
	return nil
}

func fragility(e *results.Ensemble) string {
	text := "the change is fragile"
	if len(e.Ratios) > 0 {
		text += fmt.Sprintf(": on equally plausible machines it runs from %s to %s", Gain(slices.Min(e.Ratios)), Gain(slices.Max(e.Ratios)))
	}
	switch d := e.DecidedBy; {
	case d == nil:
		return text + ", and the noise hides the rest; raise run.repeats or run.max_steps"
	case d.InNoise:
		return fmt.Sprintf("%s; %s moves it most (%s), but by no more than the noise; raise run.max_steps to be sure", text, d.Key, step(d))
	default:
		return fmt.Sprintf("%s; %s decides it: %s", text, d.Key, step(d))
	}
}

func step(d *results.Decider) string {
	return fmt.Sprintf("%s with %s, %s with %s", Gain(d.Ratios[0]), d.Values[0], Gain(d.Ratios[1]), d.Values[1])
}
