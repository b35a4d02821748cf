package scenario

import (
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/scenario/plan"
	"github.com/bufsim/bufsim/internal/scenario/remark"
	"github.com/bufsim/bufsim/internal/settings"
)

// findings gathers the problems of all setups, so that each is reported once.
type findings struct {
	reader   *keys.Reader
	plan     *plan.Plan
	list     []*finding
	byRemark map[remark.Remark]*finding
	counts   [severities]int
	setups   int
	sound    map[string]bool // the variants that have a setup with nothing wrong
}

type finding struct {
	remark.Remark
	severity severity
	variants []string
	has      map[string]bool
}

type severity int

const (
	harmless severity = iota
	// A corner is a swept value that cannot go with some other setting. It costs only its own
	// points, provided that each variant has others.
	corner
	mistake
	severities
)

func (f *findings) severityOf(problem settings.Problem) severity {
	switch {
	case problem.Warning:
		return harmless
	case len(problem.Keys) > 1 && slices.ContainsFunc(problem.Keys, f.plan.Sweeps):
		return corner
	}
	return mistake
}

// note takes a setup's problems, and returns the first that makes it impossible.
func (f *findings) note(problems []settings.Problem, user keys.Layer, variant string) (impossible string) {
	for _, problem := range problems {
		first := slices.IndexFunc(problem.Keys, user.Mentions)
		if slices.ContainsFunc(problem.Keys, f.reader.IsDoubtful) || (problem.Warning && first < 0 && problem.Keys != nil) {
			continue
		}
		severity := f.severityOf(problem)
		if severity != harmless && impossible == "" {
			impossible = problem.Message
		}
		found := remark.Remark{At: f.plan.At, Text: problem.Message}
		if first >= 0 {
			found.At = user.Find(problem.Keys[first]).Written.At
		}
		if f.byRemark[found] == nil {
			if severity == corner && f.counts[corner] > remark.Limit {
				continue
			}
			f.byRemark[found] = &finding{Remark: found, severity: severity, has: map[string]bool{}}
			f.list = append(f.list, f.byRemark[found])
			f.counts[severity]++
		}
		if known := f.byRemark[found]; !known.has[variant] {
			known.has[variant] = true
			known.variants = append(known.variants, variant)
		}
	}
	if f.setups++; impossible == "" {
		f.sound[variant] = true
	}
	return impossible
}

// full tells that checking further setups would only find mistakes that cannot be shown.
func (f *findings) full() bool {
	const hopeless = 5000 // setups, of which none is sound
	return f.counts[mistake] > remark.Limit || f.setups > hopeless && len(f.sound) == 0
}

func (f *findings) report() {
	for _, found := range f.list {
		to, whose := &f.reader.Mistakes, ""
		if found.severity == harmless {
			to = &f.reader.Warnings
		} else if found.severity == corner && f.counts[mistake] == 0 && len(f.sound) == len(f.plan.Variants) {
			to, found.Text = &f.reader.Warnings, "some points of the sweep cannot run: "+found.Text
		}
		if names := remark.Excerpt(strings.Join(found.variants, ", ")); len(found.variants) > 1 {
			whose = "variants " + names + ": "
		} else if len(f.plan.Variants) > 1 || names != plan.SoleVariant {
			whose = "variant " + names + ": "
		}
		to.Add(found.At, "%s%s", whose, found.Text)
	}
}
