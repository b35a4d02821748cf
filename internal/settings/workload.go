package settings

import "github.com/bufsim/bufsim/sim"

// Workload describes the tables and what the clients do with them.
type Workload struct {
	Preset string `key:"preset" help:"Bundled workload that supplies the tables and transactions."`

	Scale             int          `key:"scale" range:"1..1000000" help:"Scale factor; it multiplies each table's rows_per_scale."`
	Protocol          Protocol     `key:"protocol" choices:"prepared|simple" help:"Query protocol, as pgbench -M."`
	Keys              Distribution `key:"keys" help:"How keys are drawn: uniform, zipfian(s), gaussian(p) or exponential(p), as pgbench defines them."`
	Scatter           bool         `key:"scatter" help:"Spread hot keys over the table, like pgbench's permute()."`
	CPUPerTransaction sim.Time     `key:"cpu_per_transaction" or:"auto" range:"1us..100s" help:"Private work of backend and client for a mean transaction, on an otherwise idle machine; auto derives it from the statements and machine.speed."`
	ClientThreads     int          `key:"client_threads" or:"auto" range:"1..10000" help:"Threads of pgbench, as -j; auto gives one to each client."`

	Tables       []Table       `key:"table" help:"The tables; naming any replaces the preset's."`
	Transactions []Transaction `key:"transaction" help:"The transactions; naming any replaces the preset's."`
}

// Protocol is pgbench's query mode.
type Protocol string

// The query modes.
const (
	Prepared Protocol = "prepared"
	Simple   Protocol = "simple"
)

// Table is a heap and its indexes. Presets do not reach inside lists, so
// fields of a list's entries carry their defaults in a default tag.
type Table struct {
	Name         string `key:"name" help:"Name used by statements and in results."`
	Rows         int64  `key:"rows" default:"0" range:"0..1000000000000" help:"Rows, whatever the scale."`
	RowsPerScale int64  `key:"rows_per_scale" default:"0" range:"0..1000000000000" help:"Further rows for each unit of workload.scale."`
	RowsPerPage  int    `key:"rows_per_page" default:"61" range:"1..291" help:"Rows on a heap page after loading."`
	Indexes      int    `key:"indexes" default:"1" range:"0..32" help:"B-tree indexes; statements look rows up through the first."`
	KeysPerLeaf  int    `key:"keys_per_leaf" default:"366" range:"4..2000" help:"Entries on an index leaf page."`
}

// Transaction is one script of the mix.
type Transaction struct {
	Name       string      `key:"name" default:"" help:"Name, for the reader."`
	Weight     float64     `key:"weight" default:"1" range:"0..1000000000" help:"How often it is chosen, relative to the others."`
	Statements []Statement `key:"statements" help:"Its statements, in order."`
}

// Statement is one query. Where a key takes a list, one name alone will do.
type Statement struct {
	Select []string     `key:"select" default:"" help:"Tables in each of which one row is fetched through the index."`
	Loops  int          `key:"loops" default:"1" range:"1..10000000" help:"Repeat the access with new keys under one snapshot, as the inner side of a nested loop."`
	Keys   Distribution `key:"keys" or:"default" default:"default" help:"This statement's own key distribution."`
}
