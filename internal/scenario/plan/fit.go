package plan

import (
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// maxFitted is small because more free values could redraw any curve.
const maxFitted = 3

func (r planReader) fit(p *Plan, list *document.Node) []string {
	if list == nil {
		return nil
	}
	var names []string
	for _, item := range list.Items() {
		name := strings.ToLower(strings.TrimSpace(item.Text))
		switch k := r.Keys.Find(name); {
		case r.Mistakes.Full():
			r.Mistakes.Skip() // spare the search for a hint
		case item.Scalar == nil:
			r.Mistakes.Add(item.At, "fit must list the names of keys, not %s", item)
		case k == nil:
			r.Mistakes.Add(item.At, "fit names the unknown key %s%s", remark.Excerpt(name), r.Keys.Hint(name))
		case !k.TakesNumber():
			r.Mistakes.Add(item.At, "fit names %s, which is not a number, a size or a time", k.Name)
		case keys.TopTable(name) == "run":
			r.Mistakes.Add(item.At, "fit names %s; it takes keys of machine, postgres and workload", k.Name)
		case slices.Contains(names, k.Name):
			r.Mistakes.Add(item.At, "fit names %s twice", k.Name)
		case p.Sweeps(k.Name):
			r.Mistakes.Add(item.At, "fit names %s, which is swept", k.Name)
		case p.Variants[0].Settings.Mentions(k.Name):
			r.Mistakes.Add(item.At, "fit names %s, which the baseline variant sets; set it under [%s] instead", k.Name, keys.TopTable(k.Name))
		case len(names) == maxFitted:
			r.Mistakes.Add(list.At, "fit names %d keys, over the limit of %d", len(list.Items()), maxFitted)
		default:
			names = append(names, k.Name)
		}
	}
	return names
}
