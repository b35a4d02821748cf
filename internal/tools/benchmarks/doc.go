// Package benchmarks measures the simulator's speed, as ratios within one run.
// It has only benchmarks; docs/performance.md says how to run them.
package benchmarks
