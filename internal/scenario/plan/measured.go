package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// measurement is one [[measured]] table.
type measurement struct {
	variant string
	where   map[string]any // a value of every key that the file sweeps
	results map[int]*Measured
}

const throughputRange = `range:"0.000001..1000000000000"`

var (
	measuredKeys = []string{"variant", "where", "clients", "throughput", "runs", "fitted", "calibration"}

	measuredClientsKey = keys.NewOwnKey[[]int]("measured.clients", keys.ClientRange)
	fittedKey          = keys.NewOwnKey[[]int]("measured.fitted", keys.ClientRange)
	calibrationKey     = keys.NewOwnKey[bool]("measured.calibration", "")
	throughputKey      = keys.NewOwnKey[[]float64]("measured.throughput", throughputRange)
	runsKey            = keys.NewOwnKey[[][]float64]("measured.runs", throughputRange)
)

// curveOf names a variant at one value of each swept key.
func (p *Plan) curveOf(variant string, where map[string]any) string {
	name := variant
	for _, a := range p.Sweep {
		name += fmt.Sprintf("\x00%v", where[a.Key.Name])
	}
	return name
}

// measuredCurves returns the real results by curveOf and client count.
func (p *Plan) measuredCurves() map[string]map[int]*Measured {
	curves := map[string]map[int]*Measured{}
	for _, m := range p.measured {
		name := p.curveOf(m.variant, m.where)
		if curves[name] == nil {
			curves[name] = map[int]*Measured{}
		}
		maps.Copy(curves[name], m.results)
	}
	return curves
}

func (r planReader) measurements(p *Plan, list *document.Node) []measurement {
	if list == nil {
		return nil
	}
	type point struct {
		curve   string
		clients int
	}
	var all []measurement
	lines := map[point]int{}
	index := newPlanIndex(p)
	for _, table := range r.tablesOf("measured", list) {
		own, unknown := r.Separate(table, measuredKeys...)
		for _, n := range unknown {
			r.Mistakes.Add(n.At, "unknown key measured.%s%s", remark.Excerpt(n.Name), remark.Alternatives(n.Name, measuredKeys))
		}
		variant, named := r.measuredVariant(index, table, own["variant"])
		where, placed := r.measuredWhere(index, table, own["where"])
		clients, results := r.measuredResults(p, table, own)
		if !named || !placed {
			continue
		}
		curve := p.curveOf(variant, where)
		for _, count := range clients {
			if first, taken := lines[point{curve, count}]; taken {
				r.Mistakes.Add(table.At, "the point at %d clients is already measured on line %d; put repeated runs in runs", count, first)
			}
			lines[point{curve, count}] = table.At.Line
			if p.Clients != nil && !index.clients[count] {
				r.Warnings.Add(table.At, "the figure for %d clients is not used, since clients does not list %d", count, count)
			}
		}
		all = append(all, measurement{variant, where, results})
	}
	return all
}

// planIndex answers what a measurement may refer to, at the same speed for a plan of any size.
type planIndex struct {
	*Plan
	variantByName map[string]string // from lower case
	clients       map[int]bool
	swept         map[sweptValue]bool
}

type sweptValue struct {
	key   string
	label any
}

func newPlanIndex(p *Plan) *planIndex {
	index := &planIndex{p, map[string]string{}, map[int]bool{}, map[sweptValue]bool{}}
	for _, v := range p.Variants {
		index.variantByName[strings.ToLower(v.Name)] = v.Name
	}
	for _, count := range p.Clients {
		index.clients[count] = true
	}
	for _, a := range p.Sweep {
		for _, label := range a.Labels {
			index.swept[sweptValue{a.Key.Name, label}] = true
		}
	}
	return index
}

func (r planReader) measuredVariant(p *planIndex, table, n *document.Node) (string, bool) {
	if n == nil && len(p.Variants) == 1 {
		return p.Variants[0].Name, true
	}
	if n != nil {
		if name, known := p.variantByName[strings.ToLower(strings.TrimSpace(n.Text))]; known {
			return name, true
		}
	}
	switch {
	case r.Mistakes.Full():
		r.Mistakes.Skip() // spare the search for a hint
	case n == nil:
		r.Mistakes.Add(table.At, "this measurement needs the key variant%s", remark.Alternatives("", p.variantNames()))
	default:
		r.Mistakes.Add(n.At, "measured.variant cannot be %s%s", n, remark.Alternatives(n.Text, p.variantNames()))
	}
	return "", false
}

func (r planReader) measuredWhere(p *planIndex, table, n *document.Node) (map[string]any, bool) {
	var given keys.Layer
	ok := true
	if n != nil && n.IsTable() {
		given, ok = r.Layer("", n.Children)
	} else if n != nil {
		r.Mistakes.Add(n.At, `measured.where must be a table such as { "workload.scale" = 1000 }, not %s`, n)
		ok = false
	}
	if !ok || r.IsDoubtful("sweep") {
		return nil, false
	}
	where := map[string]any{}
	for _, s := range given {
		where[s.Key.Name] = s.Label()
		if swept := p.axisOf(s.Key.Name); swept < 0 {
			r.Mistakes.Add(s.Written.At, "measured.where names %s, which is not swept", s.Key.Name)
			ok = false
		} else if !p.swept[sweptValue{s.Key.Name, s.Label()}] {
			r.Mistakes.Add(s.Written.At, "measured.where has %s = %s, which the sweep on line %d does not", s.Key.Name, s.Written, p.Sweep[swept].At.Line)
			ok = false
		}
	}
	for _, a := range p.Sweep {
		if first := a.Values[0]; !given.Mentions(a.Key.Name) && len(a.Values) == 1 {
			where[a.Key.Name] = a.Labels[0]
		} else if !given.Mentions(a.Key.Name) {
			r.Mistakes.Add(table.At, "this measurement must say at which %s it was made, such as where = { %s = %s }",
				a.Key.Name, document.Quote(a.Key.Name), remark.Excerpt(a.Key.Spell(first.Value)))
			ok = false
		}
	}
	return where, ok
}

// measuredResults returns the client counts, in the order written, and the result at each.
func (r planReader) measuredResults(p *Plan, table *document.Node, own map[string]*document.Node) ([]int, map[int]*Measured) {
	clients, clientsOK := measuredClientsKey.Read(r.Reader, own["clients"])
	throughput, throughputOK := throughputKey.Read(r.Reader, own["throughput"])
	runs, runsOK := runsKey.Read(r.Reader, own["runs"])
	fitted, _ := fittedKey.Read(r.Reader, own["fitted"])
	calibration, _ := calibrationKey.Read(r.Reader, own["calibration"])
	if own["clients"] == nil {
		clients, clientsOK = p.Clients, p.Clients != nil
	}
	if own["throughput"] == nil && own["runs"] == nil {
		r.Mistakes.Add(table.At, "this measurement needs the key throughput or runs")
		return nil, nil
	}
	if !clientsOK || !throughputOK || !runsOK {
		return nil, nil
	}
	if len(clients) == 1 && len(runs) > 1 && !slices.ContainsFunc(own["runs"].Items(), (*document.Node).IsList) {
		runs = [][]float64{slices.Concat(runs...)} // one client count needs no inner list
	}
	throughputOK = r.oneForEach(own["throughput"], "figure", len(throughput), len(clients))
	if !r.oneForEach(own["runs"], "list", len(runs), len(clients)) || !throughputOK {
		return nil, nil
	}
	results := map[int]*Measured{}
	for i, count := range clients {
		result := &Measured{Calibration: calibration}
		if runs != nil {
			result.Runs = runs[i]
		}
		if throughput != nil {
			result.Throughput = throughput[i]
		} else if len(result.Runs) > 0 {
			result.Throughput = exact.Mean(result.Runs)
		} else {
			r.Mistakes.Add(own["runs"].At, "measured.runs has no run for %d clients", count)
		}
		results[count] = result
	}
	for _, count := range fitted {
		if results[count] == nil {
			r.Mistakes.Add(own["fitted"].At, "measured.fitted names %d clients, for which this measurement has no figure", count)
			continue
		}
		results[count].Fitted = true
	}
	return clients, results
}

func (r planReader) oneForEach(n *document.Node, item string, items, clients int) bool {
	if n != nil && items != clients {
		r.Mistakes.Add(n.At, "measured.%s needs one %s for each client count: it has %d for %d", strings.ToLower(n.Name), item, items, clients)
		return false
	}
	return true
}

// Measured is a real system's result at a point.
type Measured struct {
	Throughput float64
	Runs       []float64
	Fitted     bool
	// Calibration says that the presets' constants were fitted with this figure among the others.
	Calibration bool
}
