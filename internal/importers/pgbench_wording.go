package importers

// Before release 14 pgbench does not print its release, but its wording narrows it down.

// builtinScripts gives the name for -b of each script, by how releases describe it.
var builtinScripts = map[string]struct {
	name string
	era  era
}{
	"SELECT only":                  {"select-only", until(9.5)},
	"TPC-B (sort of)":              {"tpcb-like", until(9.5)},
	"Update only accounts":         {"simple-update", until(8.3)},
	"Update only pgbench_accounts": {"simple-update", era{8.4, 9.5}},
	"<builtin: select only>":       {"select-only", since(9.6)},
	"<builtin: TPC-B (sort of)>":   {"tpcb-like", since(9.6)},
	"<builtin: simple update>":     {"simple-update", since(9.6)},
}

var (
	withQueryModes = since(8.4) // -M
	withThreads    = since(9.0) // -j
)

// labelEras says which releases print a line. Of two that disagree, the first counts.
var labelEras = []struct {
	label string
	era   era
}{
	{tpsWithout, since(14)},
	{tpsReconnecting, since(14)},
	{tpsIncluding, until(13)},
	{tpsExcluding, until(13)},
	{"maximum number of tries", since(15)},
	{"number of failed transactions", since(15)},
	{"partitions", since(13)},
	{"latency average=", since(9.6)},
	{"latency average:", era{9.4, 9.5}},
	{"number of threads", withThreads},
	{"query mode", withQueryModes},
	{"duration", since(8.4)},
}

// wording returns the releases of pgbench that can have printed the summary.
func (s *summary) wording() era {
	description := s.values["transaction type"]
	possible := anyRelease
	if builtin, ok := builtinScripts[description]; ok {
		possible = builtin.era
	} else if description == "Custom query" {
		possible = era{8.1, 9.5}
	} else if description != "" { // a file's name, or "multiple scripts"
		possible = since(9.6)
	}
	for _, line := range labelEras {
		if s.has(line.label) {
			possible = possible.narrowed(line.era)
		}
	}
	if s.hasStatements {
		possible = possible.narrowed(since(9.1))
	}
	if !s.isWhole() {
		return possible
	}
	// A missing line tells too, unless the lines that are there show that it was cut.
	for _, line := range []struct {
		label  string
		before release
	}{{"number of failed transactions", 14}, {"latency average:", 9.3}, {"number of threads", 8.4}, {"query mode", 8.3}} {
		if !s.has(line.label) {
			possible = possible.narrowed(until(line.before))
		}
	}
	return possible
}

// isWhole tells a summary from an excerpt, by the lines that every release prints.
func (s *summary) isWhole() bool {
	return s.has("transaction type") && s.has("scaling factor") && s.has("number of clients") &&
		(s.has(transactionsPerClient) || s.has("duration")) && s.has(transactionsDone) && s.hasResult()
}
