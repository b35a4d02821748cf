package importers

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bufsim/bufsim/internal/settings"
)

// table is the lines of one TOML table.
type table []entry

type entry struct{ key, value, comment string }

// set adds a line. The value is a string, a number or a list of them.
func (t *table) set(key string, value any, comment string) {
	*t = append(*t, entry{key, literal(value), comment})
}

func literal(value any) string {
	switch value := value.(type) {
	case string:
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(printable(value)) + `"`
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case settings.Bytes:
		return literal(sizeText(value))
	case []int:
		return list(value)
	case []float64:
		return list(value)
	case []string:
		return list(value)
	}
	return fmt.Sprint(value)
}

func sizeText(size settings.Bytes) string {
	return withUnit(fmt.Sprint(int64(size/settings.KB)), "kB")
}

func list[T any](values []T) string {
	var items []string
	for _, value := range values {
		items = append(items, literal(value))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// printable keeps a user's text from ending a comment, or steering a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return '?'
	}, text)
}

func (t table) write(out *strings.Builder, heading string) {
	if len(t) == 0 {
		return
	}
	fmt.Fprintln(out)
	if heading != "" {
		fmt.Fprintln(out, heading)
	}
	for _, e := range t {
		line := e.key + " = " + e.value
		if e.comment != "" {
			line = fmt.Sprintf("%-30s # %s", line, printable(e.comment))
		}
		fmt.Fprintln(out, line)
	}
}

func writeRemarks(out *strings.Builder, heading string, remarks []string) {
	const width = 100
	if len(remarks) > 0 {
		fmt.Fprintf(out, "#\n# %s\n", heading)
	}
	for _, remark := range remarks {
		line := "#  -"
		for word := range strings.FieldsSeq(remark) {
			if len(line)+len(word) >= width {
				fmt.Fprintln(out, line)
				line = "#   "
			}
			line += " " + word
		}
		fmt.Fprintln(out, line)
	}
}

const (
	opening = `# A scenario made by bufsim init. "bufsim run FILE" simulates it, and
# "bufsim show FILE" prints it with every other key and its meaning.
`
	variantExample = `
# To compare designs, name each and say what it changes; the first is the baseline.
# [[variant]]
# name = "HEAD"
#
# [[variant]]
# name = "patch"
# postgres.num_buffer_partitions = 1024
`
	measuredExample = `
# Real results are drawn beside the curves; "bufsim init --pgbench LOG" fills them in.
# [[measured]]
# variant = "HEAD"
# clients = [1, 8]
# throughput = [20_000, 150_000]
`
)

func (d *draft) toml() string {
	var out strings.Builder
	out.WriteString(opening)
	writeRemarks(&out, "Warnings:", d.warnings)
	writeRemarks(&out, "Assumed or ignored:", d.notes)
	d.top.write(&out, "")
	d.machine.write(&out, "[machine]")
	d.postgres.write(&out, "[postgres]")
	d.workload.write(&out, "[workload]")
	for _, t := range d.ownWorkload {
		t.write(&out, t.heading)
	}
	for _, v := range d.variants {
		v.table.write(&out, "[[variant]]")
	}
	if !slices.ContainsFunc(d.variants, func(v *variant) bool { return v.table != nil }) {
		out.WriteString(variantExample)
	}
	d.sweep.write(&out, "[sweep]")
	for _, v := range d.variants {
		for _, measured := range v.measured {
			measured.write(&out, "[[measured]]")
		}
	}
	if len(d.usableRuns()) == 0 {
		out.WriteString(measuredExample)
	}
	d.observed.write(&out, "# The server's own counts. No simulation reads them; \"bufsim run\" shows them beside its own.\n[observed]")
	return out.String()
}
