package scenarios

import (
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

// findings gathers the problems of all setups, so that each is reported once.
type findings struct {
	reader   *reader
	plan     *plan
	list     []*finding
	byRemark map[remark]*finding
	counts   [severities]int
	setups   int
	sound    map[string]bool // the variants that have a setup with nothing wrong
}

type finding struct {
	remark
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
	case len(problem.Keys) > 1 && slices.ContainsFunc(problem.Keys, func(key string) bool { return f.plan.axisOf(key) >= 0 }):
		return corner
	}
	return mistake
}

// note takes a setup's problems, and returns the first that makes it impossible.
func (f *findings) note(problems []settings.Problem, user layer, variant string) (impossible string) {
	doubtful := func(name string) bool { return f.reader.doubtful[name] || f.reader.doubtful[topTable(name)] }
	for _, problem := range problems {
		first := slices.IndexFunc(problem.Keys, user.mentions)
		if slices.ContainsFunc(problem.Keys, doubtful) || (problem.Warning && first < 0 && problem.Keys != nil) {
			continue
		}
		severity := f.severityOf(problem)
		if severity != harmless && impossible == "" {
			impossible = problem.Message
		}
		found := remark{f.plan.at, problem.Message}
		if first >= 0 {
			found.at = user.find(problem.Keys[first]).written.at
		}
		if f.byRemark[found] == nil {
			if severity == corner && f.counts[corner] > maxRemarks {
				continue
			}
			f.byRemark[found] = &finding{remark: found, severity: severity, has: map[string]bool{}}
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
	return f.counts[mistake] > maxRemarks || f.setups > hopeless && len(f.sound) == 0
}

func (f *findings) report() {
	for _, found := range f.list {
		to, whose := &f.reader.mistakes, ""
		if found.severity == harmless {
			to = &f.reader.warnings
		} else if found.severity == corner && f.counts[mistake] == 0 && len(f.sound) == len(f.plan.variants) {
			to, found.text = &f.reader.warnings, "some points of the sweep cannot run: "+found.text
		}
		if names := excerpt(strings.Join(found.variants, ", ")); len(found.variants) > 1 {
			whose = "variants " + names + ": "
		} else if len(f.plan.variants) > 1 || names != soleVariant {
			whose = "variant " + names + ": "
		}
		to.add(found.at, "%s%s", whose, found.text)
	}
}
