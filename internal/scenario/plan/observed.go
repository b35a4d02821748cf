package plan

import (
	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/settings"
)

// observation is the [observed] table: what a real server has counted. It is no setting, so no simulation can read it.
type observation struct {
	Release       string         `key:"release"`
	SharedBuffers settings.Pages `key:"shared_buffers" range:"128kB..4TB"`
	Transactions  int64          `key:"transactions" range:"1..1000000000000000"`
	Relations     []struct {
		Name           string  `key:"name"`
		AccessesPerTxn float64 `key:"accesses_per_txn" range:"0..1000000000000"`
		HitRatio       float64 `key:"hit_ratio" range:"0..1"`
	} `key:"relations"`
}

var observedKey = keys.NewOwnKey[observation]("observed", "")

func (r planReader) observed(table *document.Node) map[string]any {
	observed, ok := observedKey.Read(r.Reader, table)
	if table == nil || !ok {
		return nil
	}
	return observedKey.Plain(observed).(map[string]any)
}
