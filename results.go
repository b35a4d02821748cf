package bufsim

import (
	"encoding/json"

	"github.com/bufsim/bufsim/internal/results"
)

// Results is what a run found. The fields are those of results.json, which docs/reference/results.md describes.
type Results struct {
	Version string  `json:"version"`
	Unit    string  `json:"unit"`   // "tps" or "NOTPM"
	Points  []Point `json:"points"` // ordered by swept values, then variant, then clients
}

// Point is one simulation. If it failed it has an Error, and no figures.
type Point struct {
	Variant string         `json:"variant"`
	Where   map[string]any `json:"where"` // the value of each swept key: a float64, a bool or a string
	Clients int            `json:"clients"`
	Error   string         `json:"error,omitempty"`

	Throughput float64 `json:"throughput"`
	Unit       string  `json:"unit,omitempty"` // only where it is not the run's
	// CI95 covers the simulation's own noise, and Range90 is where a real machine's figure falls nine times in ten.
	CI95      [2]float64 `json:"ci95"`
	Range90   [2]float64 `json:"range90"`
	Converged bool       `json:"converged"`
	// Change is against the first variant. It is nil if either has no figure.
	Change *Change `json:"change,omitempty"`

	LatencyMS     Latency                `json:"latency_ms"`
	ByTransaction map[string]Transaction `json:"by_transaction,omitempty"`
	// Time has shares of the clients' time, which sum to 1, by wait event. LimitedBy is one of its keys.
	Time      map[string]float64  `json:"time"`
	LimitedBy string              `json:"limited_by"`
	Relations map[string]Relation `json:"relations"`
	PerTxn    map[string]float64  `json:"per_txn"`
	Warnings  []string            `json:"warnings"`
}

// Change is one point's throughput as a multiple of another's.
type Change struct {
	Ratio   float64    `json:"ratio"`
	CI95    [2]float64 `json:"ci95"`
	Range90 [2]float64 `json:"range90"`
	// Unseen says that a real server may show a change where the simulation finds none, because of what the model lacks.
	Unseen bool `json:"unseen,omitempty"`
}

// Transaction describes the transactions of one name.
type Transaction struct {
	Throughput float64 `json:"throughput"` // in a second, whatever the run's unit
	LatencyMS  Latency `json:"latency_ms"`
}

// Latency describes the response times of transactions.
type Latency struct {
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
}

// Relation describes the buffer traffic of one table or index.
type Relation struct {
	AccessesPerTxn float64 `json:"accesses_per_txn"`
	HitRatio       float64 `json:"hit_ratio"`
	// Pages is its size when the measurement ends.
	Pages float64 `json:"pages"`
}

// publicResults goes through JSON, so that Go programs and scripts rely on one promise.
func publicResults(found *results.Results) (r *Results, err error) {
	text, err := json.Marshal(found)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &r)
	return r, err
}
