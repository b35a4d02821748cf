// Package replay counts the misses of the simulator's own policies on a page trace.
package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/policies"
	"github.com/bufsim/bufsim/sim"
)

// Case is one policy with one size of pool.
type Case struct {
	Policy  policies.Design
	Buffers int
	// Setup supplies the policy's settings and the seed.
	Setup *settings.Setup
}

// Result is what a Case counted, from an empty pool.
type Result struct {
	Policy   string `json:"policy"`
	Buffers  int    `json:"buffers"`
	Requests int64  `json:"requests"`
	Misses   int64  `json:"misses"`
}

// Results are in the order of their cases.
type Results struct {
	Points []Result `json:"points"`
	// Kept is the memory that the trace took, for a policy that knows the future.
	Kept settings.Bytes `json:"-"`
}

// Source delivers a trace, as trace.Reader does.
type Source interface {
	Read(pages []uint64) (int, error)
}

// Limits are what a replay may use of the host.
type Limits struct {
	Jobs   int
	Memory settings.Bytes
}

// InputError is a fault in the trace, or a replay too large for the host.
type InputError struct{ error }

func (e InputError) Unwrap() error { return e.error }

// blockSize is enough requests to make up for bringing a pool into the host's caches.
const blockSize = 1 << 18

// The most memory that a pool takes, with any of the policies.
const (
	bytesPerPool   = settings.MB
	bytesPerBuffer = 112
)

// Run reads a trace once, and serves it to every case.
func Run(ctx context.Context, source Source, cases []Case, limits Limits) (*Results, error) {
	var needed settings.Bytes
	for _, c := range cases {
		needed += bytesPerPool + settings.Bytes(c.Buffers)*bytesPerBuffer
	}
	if needed > limits.Memory {
		return nil, InputError{fmt.Errorf("these pools need %d MB of memory, and this host has %d MB; replay fewer or smaller ones at a time",
			needed/settings.MB, limits.Memory/settings.MB)}
	}
	var pools, streaming, foreseeing []*pool
	for _, c := range cases {
		p := newPool(c)
		if pools = append(pools, p); p.foresees {
			foreseeing = append(foreseeing, p)
		} else {
			streaming = append(streaming, p)
		}
	}

	future := future{limit: limits.Memory - needed}
	err := eachBlock(ctx, source, func(pages []uint64) error {
		if foreseeing != nil {
			if err := future.add(pages); err != nil {
				return err
			}
		}
		return serveAll(streaming, limits.Jobs, pages, nil)
	})
	for i := 0; err == nil && i < len(future.pages); i++ {
		err = errors.Join(ctx.Err(), serveAll(foreseeing, limits.Jobs, future.pages[i], future.nextUses[i]))
	}
	if err != nil {
		return nil, err
	}
	results := &Results{Kept: future.size()}
	for _, p := range pools {
		results.Points = append(results.Points, p.Result)
	}
	return results, nil
}

// standIn takes the place of the one page number that marks an empty buffer. Any unlikely number would do.
const standIn uint64 = 0xb0f5_1a9e_3779_b97f

// eachBlock calls visit with blockSize requests at a time, and last with the rest.
func eachBlock(ctx context.Context, source Source, visit func(pages []uint64) error) error {
	block := make([]uint64, blockSize)
	var hasNoTag, hasStandIn bool
	for ctx.Err() == nil {
		filled, err := fill(source, block)
		if err != nil && !errors.Is(err, io.EOF) {
			return InputError{err}
		}
		pages := block[:filled]
		for i, page := range pages {
			switch page {
			case standIn:
				hasStandIn = true
			case uint64(buffer.NoTag):
				pages[i], hasNoTag = standIn, true
			}
		}
		if hasNoTag && hasStandIn {
			return InputError{fmt.Errorf("a trace cannot have both page %d and page %d; renumber one", buffer.NoTag, standIn)}
		}
		if failure := visit(pages); failure != nil || err != nil {
			return failure
		}
	}
	return ctx.Err()
}

func fill(source Source, block []uint64) (filled int, err error) {
	for n := 0; err == nil && filled < len(block); filled += n {
		n, err = source.Read(block[filled:])
	}
	return filled, err
}

func serveAll(pools []*pool, jobs int, pages []uint64, nextUses []int64) error {
	var running sync.WaitGroup
	slots, faults := make(chan struct{}, jobs), make([]error, len(pools))
	for i, p := range pools {
		slots <- struct{}{}
		running.Go(func() {
			if err := sim.Catch(func() { p.serve(pages, nextUses) }); err != nil {
				faults[i] = fmt.Errorf("%s with %d buffers: %w", p.Policy, p.Buffers, err)
			}
			<-slots
		})
	}
	running.Wait()
	return errors.Join(faults...)
}
