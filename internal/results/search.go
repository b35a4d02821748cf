package results

// Search is what bufsim search found. Like Results, it has no wall-clock time.
type Search struct {
	Format  int    `json:"format" help:"The layout of the file, which is 1."`
	Unit    string `json:"unit" help:"The unit of throughput: tps or NOTPM."`
	Name    string `json:"name" help:"The scenario's name."`
	Title   string `json:"title" help:"The scenario's title."`
	Version string `json:"version,omitempty" help:"The bufsim that made the file: its release, and its commit if the build knew that."`
	Setup   *Setup `json:"setup,omitempty" help:"What was simulated, in a few words."`
	Grid    Grid   `json:"grid" help:"What the search chose from."`

	Within   float64 `json:"within" help:"The share of the best throughput that a point may lose and still be as good."`
	MaxP99MS float64 `json:"max_p99_ms,omitempty" help:"The bound that --max-p99 gave."`
	// PoolsDiffer is false if all points have the same shared_buffers, so that none is cheaper than the best.
	PoolsDiffer bool         `json:"-"`
	Counts      SearchCounts `json:"counts" help:"How much of the grid was simulated."`

	Best     *Tried   `json:"best" help:"The fastest full run that meets the bound, or null if there is none."`
	Cheapest *Tried   `json:"cheapest" help:"The full run with the smallest pool that is as good. It may be the best."`
	Closest  *Tried   `json:"closest,omitempty" help:"The point with the lowest p99, if none meets the bound."`
	Tied     []*Tried `json:"tied" help:"The other points that are as good as the best, or cannot be told from it, the cheapest first."`
	Points   []*Tried `json:"points" help:"All that were simulated, from the best."`
}

// Grid is what a search chooses from: every combination of these.
type Grid struct {
	Sweep    []Axis    `json:"sweep" help:"The swept keys."`
	Variants []Variant `json:"variants" help:"The variants."`
	Clients  []int     `json:"clients" help:"The client counts."`
}

// SearchCounts says how much of its grid a search simulated.
type SearchCounts struct {
	Points     int `json:"points" help:"The points of the grid."`
	Impossible int `json:"impossible" help:"Those that cannot be simulated."`
	Simulated  int `json:"simulated" help:"Those that had any run."`
	InFull     int `json:"in_full" help:"Those that had a full run."`
}

// Tried is a point that a search simulated, with the figures of its longest run.
type Tried struct {
	Point
	Run         RunLength `json:"run" help:"Its longest run: short or full."`
	Standing    Standing  `json:"standing" help:"best, cheapest, tied, slower, over p99 or failed."`
	AgainstBest *Change   `json:"against_best,omitempty" help:"Its change against the best, in place of change."`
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
