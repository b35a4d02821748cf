package settings

import (
	"github.com/bufsim/bufsim/sim"
)

// Workload describes the tables and what the clients do with them.
type Workload struct {
	Preset string `key:"preset" help:"Bundled workload that supplies the tables and transactions."`

	Scale             int          `key:"scale" range:"1..1000000" help:"Scale factor; it multiplies each table's rows_per_scale."`
	Protocol          Protocol     `key:"protocol" choices:"prepared|simple" help:"Query protocol, as pgbench -M."`
	Keys              Distribution `key:"keys" help:"How keys are drawn: uniform, zipfian(s), gaussian(p) or exponential(p), as pgbench defines them; special or pareto(h), as sysbench does; or TPC-C's nurand(a)."`
	Scatter           bool         `key:"scatter" help:"Spread hot keys over the table, like pgbench's permute()."`
	CPUPerTransaction sim.Time     `key:"cpu_per_transaction" or:"auto" range:"1us..100s" warm:"" help:"Private work of backend and client for a mean transaction, on an otherwise idle machine; auto derives it from the statements and machine.speed."`
	ClientThreads     int          `key:"client_threads" or:"auto" range:"1..10000" warm:"" help:"Threads of pgbench, as -j; auto gives one to each client."`

	ThinkTime         sim.Time `key:"think_time" or:"none" range:"1us..2min" warm:"" help:"Mean of the exponential time for which a terminal pauses after each transaction."`
	TerminalsPerScale int      `key:"terminals_per_scale" or:"none" range:"1..1000" warm:"" help:"Terminals for each unit of scale, which queue for the clients' connections; with none, each client is one terminal."`
	Rate              float64  `key:"rate" or:"none" range:"1..100000000" warm:"" help:"Transactions started in a second, at random times, as pgbench --rate."`
	IdleConnections   int      `key:"idle_connections" range:"0..100000" warm:"" help:"Further backends that do nothing, but take memory and lengthen every snapshot."`
	XidsConsumed      int64    `key:"xids_consumed" range:"0..2000000000" help:"Transaction ids used before the run, at least."`
	Dedicated         bool     `key:"dedicated" default:"true" warm:"" help:"Run the transactions that have clients of their own; a variant with false shows the load without them."`
	Unit              Unit     `key:"unit" choices:"tps|NOTPM" help:"Throughput counts all transactions in a second, or those of the first kind in a minute."`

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

// Unit says how throughput is counted.
type Unit string

// The units of throughput.
const (
	TPS   Unit = "tps"
	NOTPM Unit = "NOTPM"
)

// Table is a heap and its indexes.
type Table struct {
	Name         string `key:"name" help:"Name used by statements and in results."`
	OID          int64  `key:"oid" or:"auto" default:"auto" range:"1..4294967000" warm:"" help:"Its OID, which decides the lock partitions; its indexes follow. auto is the one that a fresh database would give."`
	Rows         int64  `key:"rows" default:"0" range:"0..1000000000000" help:"Rows, whatever the scale."`
	RowsPerScale int64  `key:"rows_per_scale" default:"0" range:"0..1000000000000" help:"Further rows for each unit of workload.scale."`
	RowsPerPage  int    `key:"rows_per_page" default:"61" range:"1..291" help:"Rows on a heap page after loading."`
	RowSize      Bytes  `key:"row_size" or:"auto" default:"auto" unit:"B" range:"24B..8160B" help:"Bytes of a stored row with its header, which decide how much WAL it makes; auto goes by rows_per_page, which says little of wide rows."`
	Indexes      int    `key:"indexes" default:"1" range:"0..1000" help:"B-tree indexes; statements look rows up through the first, unless they name another."`
	KeysPerLeaf  int    `key:"keys_per_leaf" default:"366" range:"4..2000" help:"Entries on an index leaf page."`
	Fillfactor   int    `key:"fillfactor" default:"100" range:"10..100" help:"Percentage of a page that rows_per_page rows fill; updates may use the rest."`
	GroupRows    int64  `key:"group_rows" or:"all" default:"all" range:"1..1000000000000" help:"Loaded rows that share the first part of their key, such as a warehouse; a transaction keeps to one group."`
	XidsPerRow   int64  `key:"xids_per_row" or:"none" default:"none" range:"1..32768" help:"Each row was loaded by its own transaction, so many xids after the last, and has no hint bit yet."`

	Partitions int     `key:"partitions" or:"none" default:"none" range:"1..10000" help:"It is partitioned on its key into so many equal ranges, each with indexes of its own."`
	Unvacuumed float64 `key:"unvacuumed" default:"0" range:"0..1" help:"Share of its pages that are not all-visible, so that an index-only scan must visit them."`
	DeadRows   float64 `key:"dead_rows" default:"0" range:"0..1" help:"Share of its rows, spread evenly, that have been deleted and await a vacuum when the run starts."`
	Index      []Index `key:"index" default:"" help:"Its first few indexes, in order, where they differ from the usual."`
}

// Index describes one of a table's B-trees.
type Index struct {
	Name            string     `key:"name" default:"" help:"Name in results; by default the table's, with _pkey, _idx1 and so on."`
	OID             int64      `key:"oid" or:"auto" default:"auto" range:"1..4294967295" warm:"" help:"Its OID; auto follows the table's."`
	KeysPerLeaf     int        `key:"keys_per_leaf" or:"auto" default:"auto" range:"4..2000" help:"Entries on a leaf page; auto is the table's keys_per_leaf."`
	ChildrenPerPage int        `key:"children_per_page" or:"auto" default:"auto" range:"2..1000" help:"Downlinks on an inner page; auto is 284, which suits a 4- or 8-byte key."`
	Order           IndexOrder `key:"order" default:"auto" choices:"auto|table|random" help:"Whether neighbouring entries lead to neighbouring rows of the table, or anywhere; auto is table for the first index and random for the others."`
	NewKeys         NewKeys    `key:"new_keys" default:"auto" choices:"auto|end|highest|random" help:"Where an inserted row's entry goes: to the end; there as the highest key, which from 11 saves the search; or anywhere among the loaded entries. auto is end in table order, and else anywhere among all."`
	Stripes         int64      `key:"stripes" or:"none" default:"none" range:"2..1000000" help:"In random order, the entries go round so many equal parts of the table, as when the key is the row's number modulo something."`
}

// NewKeys says where in an index the entries of inserted rows go.
type NewKeys string

// The places.
const (
	KeysAtEnd   NewKeys = "end"
	HighestKeys NewKeys = "highest"
	RandomKeys  NewKeys = "random"
)

// IndexOrder says how an index's entries lie against the table's rows.
type IndexOrder string

// The orders.
const (
	TableOrder  IndexOrder = "table"
	RandomOrder IndexOrder = "random"
)

// Transaction is one script of the mix.
type Transaction struct {
	Name       string      `key:"name" default:"" help:"Name in results; transactions that share one are counted together."`
	Weight     float64     `key:"weight" default:"1" range:"0..1000000000" help:"How often it is chosen, relative to the others."`
	Function   bool        `key:"function" default:"false" help:"The statements run in a server-side function, with one round trip for all."`
	Autocommit bool        `key:"autocommit" default:"false" help:"There is no BEGIN and END, so each statement commits by itself."`
	Clients    int         `key:"clients" or:"none" default:"none" range:"1..1000" help:"So many further connections run only this one, without a pause. It has no weight, and is left out of the point's throughput."`
	OwnGroup   string      `key:"own_group" default:"" help:"A table whose groups are dealt out to the clients, as with pgbench's :client_id; each keeps to its own."`
	Statements []Statement `key:"statements" help:"Its statements, in order."`
}

// Statement is one query. Where a key takes a list, one name alone will do.
type Statement struct {
	Select   []string `key:"select" default:"" help:"Tables in each of which one row is fetched through the index."`
	Update   []string `key:"update" default:"" help:"Tables in each of which one row is updated."`
	Insert   []string `key:"insert" default:"" help:"Tables to each of which one row is added, with the next key."`
	Copy     []string `key:"copy" default:"" help:"Tables into each of which COPY loads range rows."`
	Delete   []string `key:"delete" default:"" help:"Tables from each of which one row is deleted."`
	Scan     []string `key:"scan" default:"" help:"Tables that are read from start to end."`
	Vacuum   []string `key:"vacuum" default:"" help:"Tables that are vacuumed."`
	Create   []string `key:"create" default:"" help:"Tables of which the client makes and loads its own copy, or loads again what truncate cut off."`
	Drop     []string `key:"drop" default:"" help:"Tables whose copy the client drops."`
	Truncate []string `key:"truncate" default:"" help:"Tables whose copy the client cuts short by range rows."`

	Loops        int          `key:"loops" default:"1" range:"1..10000000" help:"Repeat the access with new keys under one snapshot, as the inner side of a nested loop."`
	Range        int64        `key:"range" or:"default" default:"default" range:"1..1000000000000" help:"Rows with consecutive keys that each access takes; by default one, and all for scan and truncate."`
	Groups       int          `key:"groups" default:"1" range:"1..1000" help:"Repeat the access in so many neighbouring groups of rows."`
	Keys         Distribution `key:"keys" or:"default" default:"default" help:"This statement's own key distribution."`
	SameRow      bool         `key:"same_row" default:"false" help:"Use the keys of the transaction's last statement on this table, instead of drawing new ones. An insert then puts a deleted row back."`
	Newest       int64        `key:"newest" or:"none" default:"none" range:"1..1000000000000" help:"Start so many rows before the end, counting inserted ones, instead of drawing a key; 1 is the last row."`
	ChangesIndex bool         `key:"changes_index" default:"false" help:"The update changes an indexed column, so it is never HOT."`

	Index     int      `key:"index" default:"1" range:"1..1000" help:"Which of the table's indexes finds the rows."`
	IndexOnly bool     `key:"index_only" default:"false" help:"The select reads the visibility map instead of the heap, for pages that are all-visible."`
	Finds     float64  `key:"finds" default:"1" range:"0..1" help:"Share of the probes that find a row; the others end at a leaf."`
	BeyondEnd bool     `key:"beyond_end" default:"false" help:"The keys that find nothing lie beyond the last row, not among the rows."`
	From      int64    `key:"from" default:"0" range:"0..1000000000000" help:"Rows at the start of the table, or of its group, that are never drawn."`
	Among     int64    `key:"among" or:"all" default:"all" range:"1..1000000000000" help:"Keys are drawn among so many rows only."`
	Scatter   bool     `key:"scatter" default:"false" help:"workload.scatter for this statement alone."`
	Prunes    bool     `key:"prunes" default:"true" help:"The key tells the partition; with false, every partition is probed."`
	Joined    bool     `key:"joined" default:"false" help:"It is part of the statement before it, as the inner side of a join is, and shares its round trip, plan and snapshot."`
	CPU       sim.Time `key:"cpu" or:"none" default:"none" range:"1ns..100s" warm:"" help:"Further private work, such as a sort or a function. A statement may have this alone."`

	Sleep sim.Time `key:"sleep" or:"none" default:"none" range:"1us..6h" warm:"" help:"Sleep, as pg_sleep does, with the transaction open and a snapshot held; with autocommit, holding nothing. A statement has this alone."`

	Distinct     int64   `key:"distinct" or:"all" default:"all" range:"1..1000000000000" help:"There are only so many keys, evenly spaced over the rows that are drawn among, as when each customer has several orders."`
	AnyRow       bool    `key:"any_row" default:"false" help:"With distinct, start at any of the key's rows and not at its first, as when a tenant is drawn and then one of its rows."`
	Follows      string  `key:"follows" default:"" help:"A table that the transaction has looked up. Each of its rows always leads to the same key, as in a join, so hot rows lead to hot rows."`
	InOrder      bool    `key:"in_order" default:"false" help:"With follows, the key lies as far through the index as the row does through its table, instead of being drawn once for each row."`
	OnePartition bool    `key:"one_partition" default:"false" help:"The scan reads one partition, drawn evenly."`
	Refetches    int     `key:"refetches" default:"0" range:"0..1000" help:"Further fetches of each row that is written, as AFTER triggers and foreign keys make."`
	NoRoom       float64 `key:"no_room" default:"0" range:"0..1" help:"Share of the updates that find their page full and put the row on another, as soon after loading. The table's layout stays as it is."`
	AllVisible   float64 `key:"all_visible" default:"0" range:"0..1" help:"Share of the rows that are changed or locked whose page is all-visible, so that the visibility map is pinned."`
	Lock         RowLock `key:"lock" default:"none" choices:"none|update|share|key share" help:"The select locks its rows: as FOR UPDATE or FOR SHARE does, or as the check of a foreign key does."`
	Savepoint    bool    `key:"savepoint" default:"false" help:"Each of its loops is a subtransaction, as with SAVEPOINT and RELEASE or an exception block."`
}

// RowLock is how a select locks the rows that it finds.
type RowLock string

// The row locks.
const (
	ForUpdate   RowLock = "update"
	ForShare    RowLock = "share"
	ForKeyShare RowLock = "key share"
)
