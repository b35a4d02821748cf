package bufsim_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/bufsim/bufsim"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/policies"
)

func Example() {
	s, err := bufsim.Load("designs-x86", "clients=32", "workload.scale=1", "run.max_steps=300000", "run.min_transactions=1000", "run.repeats=1")
	if err != nil {
		log.Fatal(err)
	}
	r, err := bufsim.Run(context.Background(), s)
	if err != nil {
		log.Fatal(err)
	}
	first, last := r.Points[0], r.Points[len(r.Points)-1]
	fmt.Println(first.Variant, "is limited by", first.LimitedBy)
	fmt.Println(last.Variant, "is surely faster:", last.Change.Range90[0] > 1)
	// Output:
	// global-lock is limited by LWLock:BufMgrLock
	// lockless-clock is surely faster: true
}

func ExampleLoad() {
	_, err := bufsim.Load("designs-x86", "postgres.shared_bufers=8GB")
	fmt.Println(err)
	// Output: --set postgres.shared_bufers=8GB: unknown key postgres.shared_bufers (did you mean shared_buffers?)
}

// lowest always evicts the first buffer that nobody has pinned, so most of the pool never changes.
type lowest struct{ *policies.Env }

func (lowest) Hit(*policies.Backend, buffer.ID)                            {}
func (lowest) Loaded(*policies.Backend, buffer.ID, buffer.Tag, buffer.Tag) {}

func (p lowest) Victim(b *policies.Backend, _ buffer.Tag) buffer.ID {
	for id := range buffer.ID(p.Pool.Size()) {
		if p.Claim(b, id) {
			return id
		}
	}
	return policies.AllPinned()
}

func ExampleRegisterPolicy() {
	bufsim.RegisterPolicy(policies.Design{
		Name: "lowest", Summary: "The first buffer that nobody has pinned",
		New: func(e *policies.Env) policies.Policy { return lowest{e} },
	})
	s, err := bufsim.Load(os.DevNull, "clients=1", "workload.scale=2", "postgres.shared_buffers=8MB", "postgres.policy=[clock-sweep,lowest]")
	if err != nil {
		log.Fatal(err)
	}
	r, err := bufsim.Run(context.Background(), s)
	if err != nil {
		log.Fatal(err)
	}
	const index = "pgbench_accounts_pkey"
	usual, own := r.Points[0], r.Points[1]
	fmt.Println(own.Where["postgres.policy"], "finds less of the index:", own.Relations[index].HitRatio < usual.Relations[index].HitRatio)
	// Output: lowest finds less of the index: true
}
