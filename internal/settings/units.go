package settings

// Bytes is an amount of memory or storage.
type Bytes int64

// PostgreSQL's units of memory, which are powers of 1024.
const (
	KB Bytes = 1 << 10
	MB Bytes = 1 << 20
	GB Bytes = 1 << 30
	TB Bytes = 1 << 40
)

// PageSize is BLCKSZ.
const PageSize = 8 * KB

// Pages is a number of 8 kB pages. In a scenario a bare number is pages.
type Pages int64

// Bytes returns the size of p pages.
func (p Pages) Bytes() Bytes { return Bytes(p) * PageSize }

// Pages returns how many whole pages fit in b.
func (b Bytes) Pages() Pages { return Pages(b / PageSize) }
