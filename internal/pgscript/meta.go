package pgscript

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

const variableName = `[\pL_][\pL\pN_]*`

var (
	commandAndRest = regexp.MustCompile(`^(\w*)\s*(.*)`)
	assignment     = regexp.MustCompile(`^(` + variableName + `)\s+(.*)`)
	sleepArguments = regexp.MustCompile(`^(?i)(\d+|:` + variableName + `)\s*(us|ms|s|)$`)
	sleepUnits     = map[string]time.Duration{"us": time.Microsecond, "ms": time.Millisecond, "s": time.Second, "": time.Second}
)

// metaCommand reads what follows a backslash.
func (r *reader) metaCommand(text string) (err error) {
	found := commandAndRest.FindStringSubmatch(plainSpaces.ReplaceAllString(text, " "))
	s, rest := step{line: r.line, command: strings.ToLower(found[1])}, strings.TrimSpace(found[2])
	switch s.command {
	case "set":
		if found = assignment.FindStringSubmatch(rest); found == nil {
			return errors.New(`\set needs a variable's name and an expression`)
		}
		s.variable = found[1]
		s.value, err = r.expression(found[2])
	case "if", "elif":
		if s.value, err = r.expression(rest); err == nil {
			err = r.branch(s)
		}
	case "else", "endif":
		err = r.branch(s)
	case "sleep":
		if found = sleepArguments.FindStringSubmatch(rest); found == nil {
			return errors.New(`\sleep needs a whole number or a variable, and us, ms or s`)
		}
		s.unit = sleepUnits[strings.ToLower(found[2])]
		s.value, err = r.expression(found[1])
	case "gset", "aset":
		return r.storeResult(s.command, rest)
	case "startpipeline", "syncpipeline", "endpipeline":
		r.inPipeline = s.command != "endpipeline"
	case "shell", "setshell":
		return fmt.Errorf(`bufsim never runs \%s; remove it, and give any variable that it sets with --define`, s.command)
	case "setrandom":
		return errors.New(`pgbench has had no \setrandom since 9.6; write \set NAME random(LOW, HIGH)`)
	default:
		return errors.New(`this is none of pgbench's meta-commands: \set, \if, \elif, \else, \endif, \gset, \aset, \sleep and those of pipelines`)
	}
	r.script.steps = append(r.script.steps, s)
	return err
}

// branch checks that conditionals nest.
func (r *reader) branch(s step) error {
	last := len(r.openIfs) - 1
	switch {
	case s.command == "if":
		r.openIfs = append(r.openIfs, s)
	case last < 0:
		return fmt.Errorf(`this \%s has no \if`, s.command)
	case s.command == "endif":
		r.openIfs = r.openIfs[:last]
	case r.openIfs[last].command == "else":
		return fmt.Errorf(`\%s cannot follow \else`, s.command)
	default:
		r.openIfs[last].command = s.command
	}
	return nil
}

func (r *reader) storeResult(command, prefix string) error {
	steps := r.script.steps
	if len(steps) == 0 || steps[len(steps)-1].query == nil || steps[len(steps)-1].query.Stores {
		return fmt.Errorf(`\%s must follow an SQL command`, command)
	}
	for i := len(steps) - 1; i >= 0 && steps[i].query != nil; i-- {
		query := steps[i].query
		query.Stores, query.Prefix = true, prefix
		if command == "gset" || !query.Batched { // \aset takes every query that \; has joined
			break
		}
	}
	return nil
}
