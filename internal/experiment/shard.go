package experiment

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

// Shard is one of Of shares of a scenario's points. The zero Shard is all of them.
type Shard struct{ Index, Of int }

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(left)
	of, ofErr := strconv.Atoi(right)
	if indexErr != nil || ofErr != nil || index < 1 || index > of || of > results.MaxPoints {
		return Shard{}, fmt.Errorf("write I/N, as 2/8, with I from 1 to N and N at most %d", results.MaxPoints)
	}
	return Shard{index, of}, nil
}

// RunShard is Run for a shard's points. It marks the results with what merging them needs.
func (r Runner) RunShard(ctx context.Context, s *scenarios.Scenario, shard Shard) (*results.Results, error) {
	if shard.Of == 0 {
		return r.RunAll(ctx, s)
	}
	scenario, err := scenarioFingerprint(s)
	if err != nil {
		return nil, err
	}
	program, err := sourceFingerprint()
	if err != nil {
		return nil, err
	}
	positions := shard.positions(s.Points)
	found, err := r.Run(ctx, s, positions)
	if err != nil {
		return nil, err
	}
	found.Shard = &results.Shard{Index: shard.Index, Of: shard.Of, Scenario: scenario, Program: program, Positions: positions, Total: len(s.Points)}
	return found, nil
}

// positions returns the indexes of the shard's points, in order. Points are
// dealt like cards, the most clients first, so that shards take equally long.
func (s Shard) positions(points []scenarios.Point) []int {
	deck := allPositions(points)
	slices.SortStableFunc(deck, func(a, b int) int { return points[b].Clients - points[a].Clients })
	hand := []int{}
	for i := s.Index - 1; i < len(deck); i += s.Of {
		hand = append(hand, deck[i])
	}
	slices.Sort(hand)
	return hand
}
