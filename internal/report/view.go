// Package report turns results into tables, charts and a web page. It reads
// results alone, never the simulator.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/results"
)

// View is results laid out along the client counts or along a swept key.
type View struct {
	*results.Results
	x       *results.Axis // nil for clients
	xChosen bool          // x was asked for, and is not the default
	overlay dimension     // has a curve for each value
	xIndex  map[string]int
	panels  []panel
	style   map[string]int // each variant's position
	// Each point's counterpart in the first variant, and at the first value of x.
	baseline, origin map[*results.Point]*results.Point
}

// panel is the points that share everything but two dimensions. In a table those are x and the variant.
type panel struct {
	title  string
	points []*results.Point // by x, then variant
}

// FindX returns the full name of what --x asks for: a swept key, "clients", or "" for the default.
func FindX(x string, swept []string) (string, error) {
	if x == "" || strings.EqualFold(x, "clients") {
		return strings.ToLower(x), nil
	}
	key, err := results.FindKey(x, swept)
	if err != nil {
		return "", fmt.Errorf("--x: %w", err)
	}
	return key, nil
}

// NewView lays r out along x. By default that is clients or, if there is only
// one client count, the first key that is swept.
func NewView(r *results.Results, x string) (*View, error) {
	x, err := FindX(x, r.SweptKeys())
	if err != nil {
		return nil, err
	}
	v := &View{Results: r, xChosen: x != "", baseline: r.Baselines(), style: map[string]int{}, xIndex: map[string]int{}}
	for i, variant := range r.Variants {
		v.style[variant.Name] = i
	}
	if i := slices.IndexFunc(r.Sweep, func(axis results.Axis) bool {
		return axis.Key == x || x == "" && len(r.Clients) == 1 && len(axis.Values) > 1
	}); i >= 0 {
		v.x = &r.Sweep[i]
		for i, value := range v.x.Values {
			v.xIndex[results.Spell(value)] = i
		}
	}
	v.panels, v.overlay = v.groupBy(v.panelTitle), v.defaultOverlay()
	v.findOrigins()
	return v, nil
}

func (v *View) groupBy(titleOf func(*results.Point) string) (panels []panel) {
	index := map[string]int{}
	for i := range v.Points {
		p := &v.Points[i]
		title := titleOf(p)
		if _, known := index[title]; !known {
			index[title] = len(panels)
			panels = append(panels, panel{title: title})
		}
		panels[index[title]].points = append(panels[index[title]].points, p)
	}
	for _, panel := range panels {
		slices.SortStableFunc(panel.points, func(a, b *results.Point) int {
			return cmp.Or(v.xOrder(a)-v.xOrder(b), v.style[a.Variant]-v.style[b.Variant])
		})
	}
	return panels
}

func (v *View) panelTitle(p *results.Point) string {
	var parts []string
	for _, axis := range v.Sweep {
		if axis.Key != v.xName() {
			parts = append(parts, axis.Key+" = "+results.Spell(p.Where[axis.Key]))
		}
	}
	if v.x != nil {
		parts = append(parts, results.Count(p.Clients, "client"))
	}
	return strings.Join(parts, ", ")
}

func (v *View) findOrigins() {
	if v.x == nil {
		return
	}
	v.origin = map[*results.Point]*results.Point{}
	for _, panel := range v.panels {
		first := map[string]*results.Point{}
		for _, p := range panel.points {
			if v.xOrder(p) == 0 {
				first[p.Variant] = p
			}
			v.origin[p] = first[p.Variant]
		}
	}
}

func (v *View) xName() string {
	if v.x == nil {
		return "clients"
	}
	return v.x.Key
}

func (v *View) xLabel(p *results.Point) string {
	if v.x == nil {
		return results.Spell(p.Clients)
	}
	return results.Spell(p.Where[v.x.Key])
}

func (v *View) xOrder(p *results.Point) int {
	if v.x == nil {
		return p.Clients
	}
	return v.xIndex[v.xLabel(p)]
}

func (v *View) title() string {
	title := cmp.Or(v.Title, v.Name)
	if v.Shard != nil {
		title += fmt.Sprintf(" (shard %d/%d)", v.Shard.Index, v.Shard.Of)
	}
	return title
}

// Write prints the results.
func (v *View) Write(w io.Writer, format Format) error {
	switch format {
	case JSON:
		return WriteJSON(w, v.Results)
	case CSV:
		return csvTable(v.Results).Write(w, CSV)
	}
	d := document{format: format}
	d.heading(1, v.title())
	d.paragraph(setupLine(v.Results))
	var described [][2]string
	for _, variant := range v.Variants {
		if variant.Description != "" {
			described = append(described, [2]string{variant.Name, variant.Description})
		}
	}
	d.terms(described)
	for i, table := range v.tables() {
		if title := v.panels[i].title; title != "" {
			d.heading(2, title)
		}
		d.table(table)
	}
	d.terms(v.notes())
	if kinds := v.kindsTable(); len(kinds.Rows) > 0 {
		d.heading(2, kindsHeading)
		d.table(kinds)
	}
	v.writeObserved(&d)
	return d.write(w)
}
