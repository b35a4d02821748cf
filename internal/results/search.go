package results

// Search is what bufsim search found. Like Results, it has no wall-clock time.
type Search struct {
	Format  int    `json:"format"`
	Unit    string `json:"unit"`
	Name    string `json:"name"`
	Title   string `json:"title"`
	Version string `json:"version,omitempty"`
	Setup   *Setup `json:"setup,omitempty"`
	Grid    Grid   `json:"grid"`

	// Within is the share of the best throughput that a point may lose and still be as good.
	Within   float64 `json:"within"`
	MaxP99MS float64 `json:"max_p99_ms,omitempty"`
	// PoolsDiffer is false if all points have the same shared_buffers, so that none is cheaper than the best.
	PoolsDiffer bool         `json:"-"`
	Counts      SearchCounts `json:"counts"`

	// Best and Cheapest have had full runs, and may be one point. Both are nil if no point meets the bound, or has a figure.
	Best     *Tried `json:"best"`
	Cheapest *Tried `json:"cheapest"`
	// Closest has the lowest p99, if no point meets the bound.
	Closest *Tried `json:"closest,omitempty"`
	// Tied has the other points that are as good as the best, or cannot be told from it.
	Tied []*Tried `json:"tied"`
	// Points has all that were simulated, from the best.
	Points []*Tried `json:"points"`
}

// Grid is what a search chooses from: every combination of these.
type Grid struct {
	Sweep    []Axis    `json:"sweep"`
	Variants []Variant `json:"variants"`
	Clients  []int     `json:"clients"`
}

// SearchCounts says how much of its grid a search simulated.
type SearchCounts struct {
	Points     int `json:"points"`
	Impossible int `json:"impossible"`
	Simulated  int `json:"simulated"`
	InFull     int `json:"in_full"`
}

// Tried is a point that a search simulated, with the figures of its longest run.
type Tried struct {
	Point
	Run         RunLength `json:"run"`
	Standing    Standing  `json:"standing"`
	AgainstBest *Change   `json:"against_best,omitempty"`
}

// RunLength says how long a point was measured.
type RunLength string

// A full run is the one that bufsim run makes.
const (
	ShortRun RunLength = "short"
	FullRun  RunLength = "full"
)

// Standing is how a point came out of a search.
type Standing string

// The standings, from the best.
const (
	Best      Standing = "best"
	Cheapest  Standing = "cheapest"
	Tied      Standing = "tied"
	Slower    Standing = "slower"
	OverBound Standing = "over p99"
	Failed    Standing = "failed"
)

// NewSearch returns a search of r's grid that has found nothing yet.
func NewSearch(r *Results) *Search {
	return &Search{
		Format: r.Format, Unit: r.Unit, Name: r.Name, Title: r.Title, Version: r.Version, Setup: r.Setup,
		Grid: Grid{r.Sweep, r.Variants, r.Clients}, Tied: []*Tried{}, Points: []*Tried{},
	}
}

// Results returns some of the search's points as a run's.
func (s *Search) Results(points []*Tried) *Results {
	r := &Results{
		Format: s.Format, Unit: s.Unit, Name: s.Name, Title: s.Title, Version: s.Version, Setup: s.Setup,
		Sweep: s.Grid.Sweep, Variants: s.Grid.Variants, Clients: s.Grid.Clients,
	}
	for _, p := range points {
		r.Points = append(r.Points, p.Point)
	}
	return r
}

// FullRuns returns the points whose figures are those that bufsim run gives. Every failure is among them.
func (s *Search) FullRuns() *Results {
	var full []*Tried
	for _, p := range s.Points {
		if p.Run == FullRun {
			full = append(full, p)
		}
	}
	return s.Results(full)
}
