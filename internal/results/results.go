// Package results holds what a run found, and reads and joins results files.
// docs/reference/results.md is written from the help tags.
package results

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// FormatVersion is the layout of results.json that this program reads and writes.
const FormatVersion = 1

// Results is what results.json holds. It has no wall-clock time, path or host
// name, so equal runs give equal bytes.
type Results struct {
	Format      int    `json:"format" help:"The layout of the file, which is 1."`
	Unit        string `json:"unit" help:"The unit of throughput: tps or NOTPM."`
	Name        string `json:"name" help:"The scenario's name."`
	Title       string `json:"title" help:"The scenario's title."`
	Description string `json:"description,omitempty" help:"The scenario's description."`
	Source      string `json:"source,omitempty" help:"Credit for the measured figures."`
	Version     string `json:"version,omitempty" help:"The bufsim that made the file: its release, and its commit if the build knew that."`
	Setup       *Setup `json:"setup,omitempty" help:"What was simulated, in a few words."`

	Variants []Variant `json:"variants" help:"The designs that are compared. The first is the baseline."`
	Sweep    []Axis    `json:"sweep,omitempty" help:"The swept keys."`
	Clients  []int     `json:"clients" help:"The client counts."`
	Shard    *Shard    `json:"shard,omitempty" help:"What merge needs to know of a run with --shard."`

	Observed *Observed `json:"observed,omitempty" help:"The scenario's [observed] table, which has a real server's own counts."`

	Scenario json.RawMessage `json:"scenario" help:"Every setting's final value. bufsim never looks inside, so files outlive changes to the keys."`
	Points   []Point         `json:"points" help:"The simulations, ordered by swept values, then variant, then clients."`
}

// Setup says in a few words what was simulated, so that a table needs no covering note.
type Setup struct {
	Machine       string `json:"machine" help:"The machine."`
	Release       string `json:"release" help:"The release of PostgreSQL."`
	Workload      string `json:"workload" help:"The workload."`
	SharedBuffers string `json:"shared_buffers" help:"The size of the pool."`
}

// Variant is one of the designs compared.
type Variant struct {
	Name        string `json:"name" help:"Its name."`
	Description string `json:"description,omitempty" help:"What it changes."`
}

// Axis is a swept key.
type Axis struct {
	Key    string `json:"key" help:"The swept key."`
	Values []any  `json:"values" help:"Its values."`
}

// Point is one simulation's place in the scenario, and its outcome.
type Point struct {
	Variant string         `json:"variant" help:"The name of its variant."`
	Where   map[string]any `json:"where" help:"The value of each swept key."`
	Clients int            `json:"clients" help:"Its client count."`
	Cores   int            `json:"cores" help:"The cores of its machine."`
	Threads int            `json:"threads" help:"The hardware threads of its machine."`
	Unit    string         `json:"unit,omitempty" help:"Its unit, where that is not the run's."`
	Release string         `json:"release,omitempty" help:"Its release of PostgreSQL."`
	Design  string         `json:"design,omitempty" help:"A digest of the settings that the model reads."`

	*Figures        // nil if the simulation failed
	Error    string `json:"error,omitempty" help:"Why it failed. A failed point has no simulated figures."`

	Range90      *[2]float64 `json:"range90,omitempty" help:"Where a real machine's figure falls nine times in ten. It is absent if nothing finished."`
	CalibratedAt int         `json:"calibrated_at,omitempty" help:"The nearest client count at which the scenario's own values were fitted or stated, if they were."`

	Change       *Change   `json:"change,omitempty" help:"Its change against the baseline, whatever --x is. It is absent if the baseline's point failed or is in another shard."`
	Ensemble     *Ensemble `json:"ensemble,omitempty" help:"Its change on other plausible machines, with --ensemble."`
	Measured     *Measured `json:"measured,omitempty" help:"A real system's figure, if the scenario has one."`
	LikeObserved bool      `json:"like_observed,omitempty" help:"Whether it has the release and the pool of the server that was observed."`
}

// Measured is a real system's result.
type Measured struct {
	Throughput  float64   `json:"throughput" help:"The real throughput."`
	Runs        []float64 `json:"runs,omitempty" help:"The runs of which that is the mean."`
	Fitted      bool      `json:"fitted" help:"Whether one of the scenario's values was fitted to it."`
	Calibration bool      `json:"calibration,omitempty" help:"Whether the presets' constants were fitted with it among the others."`
}

// Observed is a real server's own counts.
type Observed struct {
	Release       string             `json:"release" help:"The real server's release."`
	SharedBuffers string             `json:"shared_buffers" help:"The size of its pool."`
	Transactions  float64            `json:"transactions" help:"The transactions over which it counted."`
	Relations     []ObservedRelation `json:"relations" help:"Its counts for each table and index."`
}

// ObservedRelation has the figures of a Relation that a server counts too.
type ObservedRelation struct {
	Name           string  `json:"name" help:"The relation's name."`
	AccessesPerTxn float64 `json:"accesses_per_txn" help:"Its page accesses for each transaction."`
	HitRatio       float64 `json:"hit_ratio" help:"The share of them that found the page in the pool."`
}

// Failed reports whether p has an Error instead of Figures.
func (p *Point) Failed() bool { return p.Figures == nil }

// Failures returns the indexes of the points that failed.
func (r *Results) Failures() []int {
	var failed []int
	for i := range r.Points {
		if r.Points[i].Failed() {
			failed = append(failed, i)
		}
	}
	return failed
}

// Settings returns "key=value" for each swept key at p.
func (r *Results) Settings(p *Point) []string {
	var settings []string
	for _, axis := range r.Sweep {
		settings = append(settings, axis.Key+"="+Spell(p.Where[axis.Key]))
	}
	return settings
}

// Label names p for a message: "patch, workload.scale=1000, 128 clients".
func (r *Results) Label(p *Point) string {
	parts := append([]string{p.Variant}, r.Settings(p)...)
	return strings.Join(append(parts, Count(p.Clients, "client")), ", ")
}

// Spell writes a swept value as --set takes it.
func Spell(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	text, _ := json.Marshal(value) // it came from JSON or TOML
	return string(text)
}

// Count writes "1 point" or "2 points".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
