package pgscript

import (
	"fmt"
	"slices"
	"strings"
)

func (c *Client) evaluate(e expression) (Value, error) {
	if name, isVariable := strings.CutPrefix(e.name, ":"); isVariable {
		return c.variable(name)
	}
	switch e.name {
	case "":
		return e.constant, nil
	case "case":
		return c.chooseCase(e.arguments)
	case "and", "or":
		return c.logical(e)
	}
	arguments := make([]Value, len(e.arguments))
	for i, argument := range e.arguments {
		var err error
		if arguments[i], err = c.evaluate(argument); err != nil {
			return Value{}, err
		}
	}
	result, err := c.apply(e, arguments)
	result.fromScale = slices.ContainsFunc(arguments, func(v Value) bool { return v.fromScale })
	return result, err
}

func (c *Client) variable(name string) (Value, error) {
	value, isDefined := c.Variables[name]
	if !isDefined {
		return value, UndefinedError(name)
	}
	value, isTyped := value.typed()
	if !isTyped {
		return value, fmt.Errorf("the variable %.60s holds text, which an expression cannot use", name)
	}
	return value, nil
}

// UndefinedError says how to give a variable its value.
func UndefinedError(name string) error {
	return fmt.Errorf("the variable %.60s is not set; give it as pgbench's -D, with --define %.60[1]s=VALUE", name)
}

func (c *Client) apply(e expression, arguments []Value) (Value, error) {
	switch {
	case e.name == "is":
		return Value{data: arguments[0].data == arguments[1].data}, nil
	case slices.ContainsFunc(arguments, Value.IsNull):
		return Value{}, nil
	case e.name == "not":
		return Value{data: !arguments[0].isTrue()}, nil
	case e.name != "debug" && slices.ContainsFunc(arguments, func(v Value) bool { return !v.isNumber() }):
		return Value{}, fmt.Errorf("%s takes numbers, not true or false", e.name)
	case e.draw > 0:
		return c.random(e.draw, randomFunctions[e.name], arguments)
	}
	data, err := functions[e.name].apply(arguments)
	result := Value{data: data}
	if result.isNumber() {
		result.Source = sourceOf(e.name, arguments)
	}
	return result, err
}

func (c *Client) chooseCase(arguments []expression) (Value, error) {
	for ; len(arguments) > 1; arguments = arguments[2:] {
		if condition, err := c.evaluate(arguments[0]); err != nil {
			return condition, err
		} else if condition.isTrue() {
			return c.evaluate(arguments[1])
		}
	}
	return c.evaluate(arguments[0])
}

// logical stops at the first operand that decides it.
func (c *Client) logical(e expression) (Value, error) {
	decisive := e.name == "or"
	for _, operand := range e.arguments {
		if value, err := c.evaluate(operand); err != nil || value.IsNull() {
			return value, err
		} else if value.isTrue() == decisive {
			return Value{data: decisive}, nil
		}
	}
	return Value{data: !decisive}, nil
}
