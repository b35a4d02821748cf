// Package results holds what a run found, and reads and joins results files.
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
	Format      int    `json:"format"`
	Unit        string `json:"unit"`
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Source      string `json:"source,omitempty"`  // credit for the measured figures
	Version     string `json:"version,omitempty"` // of the bufsim that made them
	Setup       *Setup `json:"setup,omitempty"`

	Variants []Variant `json:"variants"` // the first is the baseline
	Sweep    []Axis    `json:"sweep,omitempty"`
	Clients  []int     `json:"clients"`
	Shard    *Shard    `json:"shard,omitempty"`

	Observed *Observed `json:"observed,omitempty"`

	// Scenario has every setting's final value. It is for people and scripts:
	// bufsim never looks inside, so files outlive changes to the keys.
	Scenario json.RawMessage `json:"scenario"`
	Points   []Point         `json:"points"`
}

// Setup says in a few words what was simulated, so that a table needs no covering note.
type Setup struct {
	Machine       string `json:"machine"`
	Release       string `json:"release"`
	Workload      string `json:"workload"`
	SharedBuffers string `json:"shared_buffers"`
}

// Variant is one of the designs compared.
type Variant struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// Axis is a swept key.
type Axis struct {
	Key    string `json:"key"`
	Values []any  `json:"values"`
}

// Point is one simulation's place in the scenario, and its outcome.
type Point struct {
	Variant string         `json:"variant"`
	Where   map[string]any `json:"where"`
	Clients int            `json:"clients"`
	Cores   int            `json:"cores"`
	Threads int            `json:"threads"`
	Unit    string         `json:"unit,omitempty"` // only where it is not the run's
	Release string         `json:"release,omitempty"`
	// Design is a digest of the settings that the model reads.
	Design string `json:"design,omitempty"`

	*Figures        // nil if the simulation failed
	Error    string `json:"error,omitempty"`

	// Range90 is where the real machine's figure falls nine times in ten.
	Range90 *[2]float64 `json:"range90,omitempty"`
	// CalibratedAt is the nearest client count at which the scenario's own values were fitted, if they were.
	CalibratedAt int `json:"calibrated_at,omitempty"`

	Change   *Change   `json:"change,omitempty"` // against the baseline
	Ensemble *Ensemble `json:"ensemble,omitempty"`
	Measured *Measured `json:"measured,omitempty"`
	// LikeObserved says that it has the release and the pool of the server that was observed.
	LikeObserved bool `json:"like_observed,omitempty"`
}

// Measured is a real system's result.
type Measured struct {
	Throughput float64   `json:"throughput"`
	Runs       []float64 `json:"runs,omitempty"`
	Fitted     bool      `json:"fitted"`
	// Calibration says that the presets' constants were fitted with this figure among the others.
	Calibration bool `json:"calibration,omitempty"`
}

// Observed is a real server's own counts.
type Observed struct {
	Release       string             `json:"release"`
	SharedBuffers string             `json:"shared_buffers"`
	Transactions  float64            `json:"transactions"`
	Relations     []ObservedRelation `json:"relations"`
}

// ObservedRelation has the figures of a Relation that a server counts too.
type ObservedRelation struct {
	Name           string  `json:"name"`
	AccessesPerTxn float64 `json:"accesses_per_txn"`
	HitRatio       float64 `json:"hit_ratio"`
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
