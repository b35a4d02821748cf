package results

// Figures is what simulating one point measures.
type Figures struct {
	Throughput float64     `json:"throughput" help:"The mean of the repeats."`
	CI95       [2]float64  `json:"ci95" help:"The 95% interval of the simulation's own noise. With run.duration it comes from the repeats alone."`
	Converged  bool        `json:"converged" help:"Whether that interval met run.precision. With run.duration, whether one transaction is a smaller share than that."`
	Repeats    []float64   `json:"repeats" help:"Each repeat's throughput. Points with one seed share their keys repeat by repeat, so changes can be paired."`
	Batches    [][]float64 `json:"batches,omitempty" help:"The throughput in each stretch of each repeat. There are none with run.duration."`
	States     []State     `json:"states,omitempty" help:"The two stable states that the repeats fell into, if they did. The slower comes first."`

	LatencyMS     Latency                `json:"latency_ms" help:"The response times."`
	ByTransaction map[string]Transaction `json:"by_transaction,omitempty" help:"Each kind of transaction that ended, by its name. One without a name is transaction 1 and so on, and beyond 200 names the rest are others."`
	Time          map[string]float64     `json:"time" help:"The shares of the clients' time, which sum to 1, by wait event."`
	LimitedBy     string                 `json:"limited_by" help:"The key of time that holds throughput back."`
	Relations     map[string]Relation    `json:"relations" help:"The buffer traffic of each table and index."`
	PerTxn        map[string]float64     `json:"per_txn" help:"Counts for each transaction, which are listed below."`
	FreelistShare float64                `json:"freelist_share" help:"The share of victims that came from the freelist."`

	Transactions int64    `json:"transactions" help:"The transactions that were timed, over all repeats."`
	Steps        int64    `json:"steps" help:"The steps that they took to simulate."`
	Warnings     []string `json:"warnings" help:"What a reader should know of the figures. The list is often empty."`
	NotSimulated []string `json:"not_simulated,omitempty" help:"What real PostgreSQL would do at this point and the model does not. Each has a warning."`
}

// State is one of a point's stable states.
type State struct {
	Throughput float64 `json:"throughput" help:"The mean throughput in this state."`
	Repeats    int     `json:"repeats" help:"How many repeats were in it."`
}

// UnnamedTransaction, with its number, names a transaction that has no name.
const UnnamedTransaction = "transaction "

// Transaction describes one kind of transaction.
type Transaction struct {
	Throughput float64 `json:"throughput" help:"How many end in a second, whatever the run's unit."`
	LatencyMS  Latency `json:"latency_ms" help:"Their response times."`
	Clients    int     `json:"clients,omitempty" help:"How many dedicated connections ran only this one. They are left out of the point's own figures."`
}

// Latency describes the response times of transactions.
type Latency struct {
	Mean float64 `json:"mean" help:"The mean, in milliseconds."`
	P50  float64 `json:"p50" help:"The median."`
	P90  float64 `json:"p90" help:"The 90th percentile."`
	P99  float64 `json:"p99" help:"The 99th percentile."`
}

// Relation describes the buffer traffic of one table or index.
type Relation struct {
	AccessesPerTxn float64   `json:"accesses_per_txn" help:"Its page accesses for each transaction."`
	HitRatio       float64   `json:"hit_ratio" help:"The share of them that found the page in the pool."`
	Pages          float64   `json:"pages,omitempty" help:"Its size when the measurement ends. The first release did not write it."`
	UsageCounts    []float64 `json:"usage_counts" help:"The mean number of its buffers at each usage count."`
}
