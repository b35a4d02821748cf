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
	mistakes int // how many of list are not warnings
}

type finding struct {
	remark
	warning  bool
	variants []string
	has      map[string]bool
}

func (f *findings) note(problems []settings.Problem, user layer, variant string) {
	doubtful := func(name string) bool { return f.reader.doubtful[name] || f.reader.doubtful[topTable(name)] }
	for _, problem := range problems {
		first := slices.IndexFunc(problem.Keys, user.mentions)
		if slices.ContainsFunc(problem.Keys, doubtful) || (problem.Warning && first < 0 && problem.Keys != nil) {
			continue
		}
		found := remark{f.plan.at, problem.Message}
		if first >= 0 {
			found.at = user.find(problem.Keys[first]).written.at
		}
		if f.byRemark[found] == nil {
			f.byRemark[found] = &finding{remark: found, warning: problem.Warning, has: map[string]bool{}}
			f.list = append(f.list, f.byRemark[found])
			if !problem.Warning {
				f.mistakes++
			}
		}
		if known := f.byRemark[found]; !known.has[variant] {
			known.has[variant] = true
			known.variants = append(known.variants, variant)
		}
	}
}

// full tells that checking further setups would only find mistakes that cannot be shown.
func (f *findings) full() bool { return f.mistakes > maxRemarks }

func (f *findings) report() {
	for _, found := range f.list {
		to, whose := &f.reader.mistakes, ""
		if found.warning {
			to = &f.reader.warnings
		}
		if names := excerpt(strings.Join(found.variants, ", ")); len(found.variants) > 1 {
			whose = "variants " + names + ": "
		} else if len(f.plan.variants) > 1 || names != soleVariant {
			whose = "variant " + names + ": "
		}
		to.add(found.at, "%s%s", whose, found.text)
	}
}
