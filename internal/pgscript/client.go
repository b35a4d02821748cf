package pgscript

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"time"

	"github.com/bufsim/bufsim/internal/settings"
)

// Client plays a script again and again. As in pgbench, its variables last from one turn to the next.
type Client struct {
	Variables Variables
	// Slept is the sum of its \sleep commands, none of which takes any time.
	Slept time.Duration

	script      *Script
	turn, turns int
	slices      map[int][]int // by draw
	within      *rand.Rand
}

// clientIDs is how many clients the turns stand for.
const clientIDs = 4

// NewClient returns a client whose draws are spread evenly over so many turns, and are the same in every run.
func NewClient(script *Script, defined Variables, turns int) *Client {
	c := &Client{script: script, turns: turns, slices: map[int][]int{}, within: rand.New(rand.NewPCG(0, 0))}
	c.Variables = Variables{"scale": {data: int64(1), fromScale: true}, "default_seed": {data: int64(0)}, "random_seed": {data: int64(0)}}
	maps.Copy(c.Variables, defined)
	return c
}

// branch is the state of an open \if.
type branch struct{ isActive, isDecided bool }

// Play runs the script once, and calls send for each query that it reaches.
func (c *Client) Play(send func(*Query) error) error {
	const mostClients = 10_000
	c.Variables["client_id"] = Value{data: int64(c.turn % clientIDs), Source: Source{
		Distribution: settings.Distribution{Shape: settings.Uniform}, High: mostClients - 1, Count: mostClients, PerClient: true,
	}}
	branches := []branch{{isActive: true}}
	for _, s := range c.script.steps {
		var err error
		switch last := &branches[len(branches)-1]; {
		case s.command == "if":
			branches = append(branches, branch{isDecided: !last.isActive})
			err = c.enter(&branches[len(branches)-1], s)
		case s.command == "elif" || s.command == "else":
			err = c.enter(last, s)
		case s.command == "endif":
			branches = branches[:len(branches)-1]
		case !last.isActive:
		case s.query != nil:
			err = send(s.query)
		case s.command == "set":
			c.Variables[s.variable], err = c.evaluate(s.value)
		case s.command == "sleep":
			var length Value
			length, err = c.evaluate(s.value)
			c.Slept += time.Duration(min(max(length.float()*float64(s.unit), 0), float64(time.Hour)))
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", c.script.Name, s.line, err)
		}
	}
	c.turn++
	return nil
}

func (c *Client) enter(b *branch, s step) error {
	if b.isActive = !b.isDecided; b.isActive && s.command != "else" {
		condition, err := c.evaluate(s.value)
		if err != nil {
			return err
		}
		b.isActive = condition.isTrue()
	}
	b.isDecided = b.isDecided || b.isActive
	return nil
}
