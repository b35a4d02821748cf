package explain

import "github.com/bufsim/bufsim/internal/results"

// Explanation is all that explain finds. Its JSON has no wall-clock time.
type Explanation struct {
	Format  int            `json:"format"`
	Name    string         `json:"name"`
	Title   string         `json:"title"`
	Unit    string         `json:"unit"`
	Where   map[string]any `json:"where"`
	Clients int            `json:"clients"`
	Version string         `json:"version"`
	Setup   *results.Setup `json:"setup"`

	Verdict  []string   `json:"verdict"`
	Variants []*Variant `json:"variants"`
	// Change is the second variant's throughput against the first's, and Moved is why.
	Change *results.Change `json:"change,omitempty"`
	Moved  []Move          `json:"moved,omitempty"`
}

// Variant is one design at the point. Its Figures are those that a plain run gives.
type Variant struct {
	Name string `json:"variant"`
	results.Figures
	// CycleUS is a client's time for one transaction, with any think time. Shares are of that.
	CycleUS float64  `json:"us_per_txn"`
	Locks   []Lock   `json:"locks"`
	Lines   []Line   `json:"cache_lines"`
	Chains  []Chain  `json:"chains"`
	WhatIfs []WhatIf `json:"what_if"`

	stacks   []stackShare
	timeline *timeline
}

// Lock is what LWLOCK_STATS would print for one class of locks, over all processes.
// An LWLock's figures include those of the spinlock inside it.
type Lock struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	// These four are for each transaction.
	Shared     float64 `json:"shacq"`
	Exclusive  float64 `json:"exacq"`
	Blocks     float64 `json:"blk"`
	SpinSleeps float64 `json:"spindelay"`
	// HoldUS is the mean hold, and WaitUS the clients' waiting for each acquisition.
	HoldUS float64 `json:"hold_us"`
	WaitUS float64 `json:"wait_us"`
	// Busy is the share of the time in which a mean lock of the class has a holder.
	Busy float64 `json:"busy"`
	// Share is that of the clients' time spent sleeping or spinning on it.
	Share float64 `json:"share"`
}

// Line is a cache line that clients wait for.
type Line struct {
	// Items are what they wanted on it, the costliest first.
	Items []Item `json:"items"`
	// Locks are the classes of locks that lie in those items.
	Locks []string `json:"locks"`
	Share float64  `json:"share"`
}

// Item is an element of a shared array.
type Item struct {
	Name      string `json:"name"`
	Structure string `json:"structure"`
	Page      *Page  `json:"page,omitempty"` // if the item belongs to a buffer
}

// Page is a block of a relation.
type Page struct {
	Relation string `json:"relation"`
	Block    int64  `json:"block"`
	Kind     string `json:"kind,omitempty"` // such as "root page"
}

// Chain leads from a wait to its root.
type Chain struct {
	// Events are the client's wait, then the holder's, then its holder's, and so on.
	Events []string `json:"events"`
	End    End      `json:"end"`
	Share  float64  `json:"share"`
}

// End says why a chain goes no further than its last event.
type End string

// The ends of a chain.
const (
	// Reached means that the last process waits for no other: it runs, or waits for a CPU or a disk.
	Reached End = "root"
	// BackingOff means that the last process sleeps, having run out of spins.
	BackingOff End = "back-off"
	// HandingOver means that the last lock is free, and its next holder has yet to take it.
	HandingOver End = "hand-over"
	// Circle means that the last holder is in the chain already.
	Circle End = "circle"
)

// WhatIf is the result of simulating again with one bottleneck free.
type WhatIf struct {
	Bottleneck string   `json:"bottleneck"`
	Events     []string `json:"events"`
	// Share is that of the clients' time in those events, and Behind that in other waits that queue behind them.
	Share  float64 `json:"share"`
	Behind float64 `json:"behind"`

	Throughput float64         `json:"throughput"`
	CI95       [2]float64      `json:"ci95"`
	Change     *results.Change `json:"change"`
	LimitedBy  string          `json:"limited_by"`
	Error      string          `json:"error,omitempty"`
}

// Move is one wait event's time for a transaction, in each of two variants.
type Move struct {
	Event    string  `json:"event"`
	BeforeUS float64 `json:"before_us"`
	AfterUS  float64 `json:"after_us"`
}

func (m Move) growth() float64 { return m.AfterUS - m.BeforeUS }
