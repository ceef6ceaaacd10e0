package inlay

import (
	"errors"
	"fmt"
	"reflect"

	"inlay/internal/host"
)

// ErrUnknown says that what was asked for is not known until the update. It leaves a plain rule undecided.
var ErrUnknown = errors.New("it needs a value that is unknown. Outside a plain rule, compute with `Map`")

// hasMetUnknown is whether this call has been given ErrUnknown. Each call gets a fresh instance.
var hasMetUnknown bool

func meetUnknown() error {
	hasMetUnknown = true
	return ErrUnknown
}

// An Output is a T that may be unknown in a preview, or secret. The zero Output holds the zero T.
//
// Whatever is computed from an unknown is unknown. A secret can be written somewhere or joined with [Concat] as it
// is. Anything else reads it, which needs a grant on the step and makes all later edits secret.
type Output[T any] struct {
	value     T
	isUnknown bool
	// secret is the place of one that has not been read.
	secret *Place
}

// Known returns an output that holds value.
func Known[T any](value T) Output[T] {
	return Output[T]{value: value}
}

// Unknown returns an output that is not known until the update.
func Unknown[T any]() Output[T] {
	return Output[T]{isUnknown: true}
}

// Known returns the value, and whether it is known. If an unknown leads to a known result, the preview may lie.
func (o Output[T]) Known() (T, bool) {
	if o.secret != nil {
		return read[T](o.secret.Value.Reveal(), o.secret.Path).Known()
	}
	return o.value, !o.isUnknown
}

// Get returns the value, or [ErrUnknown], which a plain rule passes on.
func (o Output[T]) Get() (T, error) {
	value, isKnown := o.Known()
	if !isKnown {
		return value, meetUnknown()
	}
	return value, nil
}

// String describes the output for debugging. It reads no secret. To make text of the value, use [Concat] or [Map].
func (o Output[T]) String() string {
	switch {
	case o.secret != nil:
		return "Output([secret])"
	case o.isUnknown:
		return "Output([unknown])"
	}
	return fmt.Sprintf("Output(%v)", o.value)
}

// Map computes from the value of o, if it is known.
func Map[T, U any](o Output[T], compute func(T) U) Output[U] {
	return AndThen(o, func(value T) Output[U] { return Known(compute(value)) })
}

// AndThen computes another output from the value of o, if it is known.
func AndThen[T, U any](o Output[T], compute func(T) Output[U]) Output[U] {
	value, isKnown := o.Known()
	if !isKnown {
		return Unknown[U]()
	}
	return compute(value)
}

// Map2 computes from two values, if both are known.
func Map2[A, B, U any](a Output[A], b Output[B], compute func(A, B) U) Output[U] {
	// Both are read either way, so that an unknown result has the dependencies of both.
	first, isFirstKnown := a.Known()
	second, isSecondKnown := b.Known()
	if !isFirstKnown || !isSecondKnown {
		return Unknown[U]()
	}
	return Known(compute(first, second))
}

// All returns all the values, if all are known.
func All[T any](outputs ...Output[T]) Output[[]T] {
	all := Known(make([]T, 0, len(outputs)))
	for _, output := range outputs {
		value, isKnown := output.Known()
		all.value, all.isUnknown = append(all.value, value), all.isUnknown || !isKnown
	}
	if all.isUnknown {
		return Unknown[[]T]()
	}
	return all
}

// Concat joins text, numbers, booleans and outputs of those. A secret part makes the result secret, and is not read.
func Concat(parts ...any) Output[string] {
	handles := make([]host.Value, len(parts))
	for index, part := range parts {
		handles[index] = ValueOf(part).handle
	}
	return Read[string](Value{host.Concat(handles)})
}

// anyOutput is what reading, writing and schemas need of an Output, whatever it holds.
type anyOutput interface {
	holds() reflect.Type
	readFrom(value Value, path string) any
	standIn() any
	// resolved is like standIn, but reads a secret that may be nil.
	resolved() any
}

func (Output[T]) holds() reflect.Type { return reflect.TypeFor[T]() }

func (Output[T]) readFrom(value Value, path string) any { return read[T](value, path) }

func (o Output[T]) standIn() any {
	switch {
	case o.secret != nil:
		return o.secret.Value
	case o.isUnknown:
		return map[string]any{"fn::unknown": nil}
	}
	return o.value
}

func (o Output[T]) resolved() any {
	if o.secret != nil && mayBeNil(o.holds()) {
		return read[T](o.secret.Value.Reveal(), o.secret.Path).standIn()
	}
	return o.standIn()
}

// asOutput returns the zero output of the type t, if that is an Output.
func asOutput(t reflect.Type) (anyOutput, bool) {
	if t.Kind() != reflect.Struct {
		return nil, false
	}
	output, isOutput := reflect.Zero(t).Interface().(anyOutput)
	return output, isOutput
}
