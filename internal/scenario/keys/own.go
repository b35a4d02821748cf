package keys

import (
	"reflect"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/scenario/document"
)

// OwnNames are the keys at the top of a file that are not settings.
var OwnNames = []string{"title", "description", "source", "clients", "fit", "variant", "sweep", "measured", "observed"}

// Separate takes the named keys out of a table and returns the other entries too.
func (r *Reader) Separate(table *document.Node, names ...string) (named map[string]*document.Node, others []*document.Node) {
	named = map[string]*document.Node{}
	for _, n := range table.Children {
		switch name := strings.ToLower(n.Name); {
		case !slices.Contains(names, name):
			others = append(others, n)
		case named[name] != nil:
			r.Mistakes.Add(n.At, "%s is already set on line %d", name, named[name].At.Line)
		default:
			named[name] = n
		}
	}
	return named, others
}

// OwnKey is a key of the scenario itself, whose values have the Go type T.
type OwnKey[T any] struct{ described *Key }

// NewOwnKey makes a key from the tag that its field would have.
func NewOwnKey[T any](name string, tag reflect.StructTag) OwnKey[T] {
	return OwnKey[T]{newKey(name, reflect.TypeFor[T](), tag, nil)}
}

// Read returns the zero value for a key that is absent or refused.
func (k OwnKey[T]) Read(r *Reader, n *document.Node) (result T, ok bool) {
	if n == nil {
		return result, true
	}
	if value, ok := r.value(k.described, n); ok {
		return value.Interface().(T), true
	}
	return result, false
}

// Plain returns a value as [Key.Plain] does.
func (k OwnKey[T]) Plain(value T) any { return k.described.Plain(reflect.ValueOf(value)) }

// Text reads a key of the scenario itself that takes any text.
func (r *Reader) Text(name string, n *document.Node) string {
	text, _ := NewOwnKey[string](name, "").Read(r, n)
	return text
}

// ClientRange is the tag of a key that takes client counts.
const ClientRange = `range:"1..10000"`

var clientsKey = NewOwnKey[[]int]("clients", ClientRange)

// Clients reads a list of client counts.
func (r *Reader) Clients(n *document.Node) []int {
	counts, ok := clientsKey.Read(r, n)
	if ok && n != nil && len(counts) == 0 {
		r.Mistakes.Add(n.At, "clients is empty; write at least one count, such as [1, 8, 64]")
	}
	return counts
}
