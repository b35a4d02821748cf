package main

import (
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/plots"
	"github.com/bufsim/bufsim/scenarios"
)

//go:embed releases.toml
var releasesText string

// releasesPlot is releases.toml.
type releasesPlot struct {
	Curves         regexp.Regexp
	Title, Caption string
	Clients        []int
}

// drawReleases draws some curves along the releases, with a line for each of a few client counts.
func (p project) drawReleases(ctx context.Context, all []*scenarios.Scenario, rec record) error {
	var plot releasesPlot
	if err := toml.NewDecoder(strings.NewReader(releasesText)).DisallowUnknownFields().Decode(&plot); err != nil {
		return fmt.Errorf("releases.toml: %w", err)
	}
	points := map[string][]results.Point{} // by release, which names the variant
	for _, s := range all {
		if !plot.Curves.MatchString(s.Name) || rec[s.Name] == nil {
			continue
		}
		r, err := rec.recall(ctx, s)
		if err != nil {
			return err
		}
		for _, point := range r.Points {
			points[point.Variant] = append(points[point.Variant], point)
		}
	}
	if len(points) == 0 {
		return nil
	}
	figure := plots.Figure{
		Title: plot.Title, Caption: plot.Caption,
		X: plots.Axis{Label: "release"}, Y: plots.Axis{Label: "tps", Log: true}, Hollow: "measured",
	}
	for _, entry := range scenarios.Catalog() {
		if entry.Kind == "release" && points[entry.Name] != nil {
			figure.X.Ticks = append(figure.X.Ticks, plots.Tick{Value: float64(len(figure.X.Ticks)), Label: entry.Name})
		}
	}
	panel := plots.Panel{}
	for style, clients := range plot.Clients {
		simulated := plots.Series{Name: results.Count(clients, "client"), Style: style, Kind: plots.Curve}
		measured := plots.Series{Name: simulated.Name, Style: style, Kind: plots.HollowDots}
		for _, release := range figure.X.Ticks {
			for _, point := range points[release.Label] {
				if point.Clients == clients {
					simulated.Points = append(simulated.Points, plots.Point{X: release.Value, Y: point.Throughput})
					measured.Points = append(measured.Points, plots.Point{X: release.Value, Y: point.Measured.Throughput})
				}
			}
		}
		panel.Series = append(panel.Series, simulated, measured)
	}
	figure.Panels = []plots.Panel{panel}
	return p.draw(figuresFolder+"releases", figure)
}
