package pgscript

const (
	drawAccount = "\\set aid random(1, 100000 * :scale)\n"
	drawAll     = drawAccount + `\set bid random(1, 1 * :scale)
\set tid random(1, 10 * :scale)
\set delta random(-5000, 5000)
`
	readAccount   = "SELECT abalance FROM pgbench_accounts WHERE aid = :aid;\n"
	updateAccount = "BEGIN;\nUPDATE pgbench_accounts SET abalance = abalance + :delta WHERE aid = :aid;\n" + readAccount
	updateTotals  = `UPDATE pgbench_tellers SET tbalance = tbalance + :delta WHERE tid = :tid;
UPDATE pgbench_branches SET bbalance = bbalance + :delta WHERE bid = :bid;
`
	addHistory = "INSERT INTO pgbench_history (tid, bid, aid, delta, mtime) VALUES (:tid, :bid, :aid, :delta, CURRENT_TIMESTAMP);\nEND;\n"
)

// Builtins has the text of pgbench's own scripts, by the names that its -b takes.
var Builtins = map[string]string{
	"select-only":   drawAccount + readAccount,
	"simple-update": drawAll + updateAccount + addHistory,
	"tpcb-like":     drawAll + updateAccount + updateTotals + addHistory,
}
