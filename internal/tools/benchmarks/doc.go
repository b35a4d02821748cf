// Package benchmarks measures the simulator's speed, as ratios within one run.
// It has only benchmarks; docs/model/speed.md says how to run them.
package benchmarks
