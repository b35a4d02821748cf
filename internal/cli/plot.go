package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/plots"
)

var plotCommand = command{
	name:      "plot",
	arguments: "RESULTS.json",
	summary:   "Draw figures from a run's results, without simulating",
	details: `
		It writes METRIC.svg and METRIC.png, and with two swept keys METRIC-heatmap.svg and .png too.
		by_transaction.NAME.p99, .latency and .throughput draw one kind of transaction.

		A figure has up to 24 panels and 24 curves. SVG shows any script; PNG has Latin, Greek and Cyrillic,
		and PDF only Western European letters.`,
	examples: `
		bufsim plot results/designs-x86/results.json --format pdf
		# Two of the variants, as a change against the first of them
		bufsim plot results/designs-x86 --variant partitioned --variant freelist --relative
		bufsim plot results/designs-x86 --metric time,p99
		bufsim plot results/mine --where scale=5000 --out for-the-mail.png
		# A curve for each pool size; and p99 over pools and client counts, as colours
		bufsim plot results/mine --overlay shared_buffers
		bufsim plot results/mine --kind heatmap --x clients --y shared_buffers --metric p99`,
	define: definePlot,
}

const htmlFormat = "html"

var plotFormats = []string{string(plots.SVG), string(plots.PNG), string(plots.PDF), htmlFormat}

type plotOptions struct {
	metrics, formats []string
	relative         bool
	kind             *plotKind
	out, y           string
}

func definePlot(flags *pflag.FlagSet) action {
	var o plotOptions
	var selection results.Selection
	flags.StringSliceVar(&o.metrics, "metric", []string{report.Throughput}, "`names` of what to draw: "+
		strings.Join(report.MetricNames(), ", ")+", hit_ratio.RELATION, pages.RELATION, time.EVENT, or a count such as buffer_allocs")
	flags.BoolVar(&o.relative, "relative", false, "draw the change against the baseline")
	flags.StringSliceVar(&o.formats, "format", nil, "`kinds` of file: svg, png, pdf, or html for the report (default svg,png)")
	flags.StringVar(&o.out, "out", "", "`folder` for the files, or one file that ends in .svg, .png, .pdf or .html (default beside the results)")
	o.kind = choiceFlag(flags, "kind", "what to draw; auto is curves and, if two keys are swept, a heat map", autoKind, curvesKind, heatMapKind)
	x := xFlag(flags)
	flags.StringVar(&o.y, "y", "", "swept `key`, or clients or variant, for a heat map's rows; --x gives its columns")
	overlay := flags.String("overlay", "", "draw a curve for each value of this swept `key`, or of clients or variant (default that with the most)")
	flags.StringArrayVar(&selection.Variants, "variant", nil, "draw only the variant with this `name`; repeatable")
	flags.IntSliceVar(&selection.Clients, "clients", nil, "draw only these client `counts`, as 1,8,64")
	flags.StringArrayVar(&selection.Where, "where", nil, "draw only this value of a swept key, as `key=value`; repeatable")
	quiet := quietFlag(flags)
	flags.Lookup("metric").Annotations = map[string][]string{choicesAnnotation: report.MetricNames()}
	flags.Lookup("format").Annotations = map[string][]string{choicesAnnotation: plotFormats}

	return func(_ context.Context, env *environment, args []string) error {
		view, beside, err := readView(args, selection, *x)
		if err == nil && *overlay != "" {
			err = view.Overlay(*overlay)
		}
		if err != nil {
			return badInput(err)
		}
		dir, files, err := o.plan(view, beside)
		if err != nil {
			return badInput(err)
		}
		var names []string
		for _, file := range files {
			names = append(names, file.name)
		}
		if err := env.protect(locateResults(args), experiment.PathsWritten(dir, names...)...); err != nil {
			return err
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return badInput(err)
		}
		if o.extension() == "" { // one named file is not worth a lock file beside it
			folder, err := experiment.OpenFolder(dir)
			if err != nil {
				return badInput(err)
			}
			defer folder.Close()
		}
		for _, file := range files {
			data, err := file.render()
			if err == nil {
				err = experiment.WriteWhole(filepath.Join(dir, file.name), data)
			}
			if err != nil {
				return err
			}
			if !*quiet {
				fmt.Fprintln(env.stdout, filepath.Join(dir, file.name))
			}
		}
		return nil
	}
}

// readView returns the selected results, and the folder that they are in.
func readView(args []string, selection results.Selection, x string) (*report.View, string, error) {
	if len(args) != 1 {
		return nil, "", errors.New("name one results.json, or the folder that bufsim run wrote it to")
	}
	files, err := readResults(args)
	if err != nil {
		return nil, "", err
	}
	selected, err := files[0].Select(selection)
	if err != nil {
		return nil, "", err
	}
	view, err := report.NewView(selected, x)
	return view, filepath.Dir(files[0].Name), err
}

type plannedFile struct {
	name   string
	render func() ([]byte, error)
}

// extension returns the format of the file that --out names, or "" if it names a folder.
func (o plotOptions) extension() string {
	if extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(o.out), ".")); slices.Contains(plotFormats, extension) {
		return extension
	}
	return ""
}

// plan returns the files to draw and their folder, so that any mistake is found before one is written.
func (o plotOptions) plan(view *report.View, beside string) (dir string, files []plannedFile, err error) {
	if len(o.metrics) == 0 {
		return "", nil, errors.New("--metric: name at least one")
	}
	extension := o.extension()
	oneFile := extension != ""
	if len(o.formats) == 0 && oneFile {
		o.formats = []string{extension}
	} else if len(o.formats) == 0 {
		o.formats = []string{string(plots.SVG), string(plots.PNG)}
	}
	for _, format := range o.formats {
		format = strings.ToLower(format)
		if !slices.Contains(plotFormats, format) {
			return "", nil, fmt.Errorf("--format cannot be %q; choose from %s", format, strings.Join(plotFormats, ", "))
		}
		if format == htmlFormat {
			files = append(files, plannedFile{reportFile, view.HTML})
			continue
		}
		for _, metric := range o.metrics {
			figures, err := o.figures(view, metric)
			if err != nil {
				return "", nil, err
			}
			for _, figure := range figures {
				render := func() ([]byte, error) { return figure.Render(plots.Format(format)) }
				files = append(files, plannedFile{figure.stem + "." + format, render})
			}
		}
	}
	if !oneFile {
		return cmp.Or(o.out, beside), files, nil
	}
	if len(files) != 1 || filepath.Ext(files[0].name) != "."+extension {
		return "", nil, fmt.Errorf("--out %s is one %s file, which --metric and --format do not ask for; name a folder", o.out, extension)
	}
	files[0].name = filepath.Base(o.out)
	return filepath.Dir(o.out), files, nil
}
