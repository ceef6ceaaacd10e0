// Package host is the contract in wit/pack.wit, which documents each function.
package host

import (
	"strings"
	"structs"
	"unsafe"
)

// Value, Output and Target are handles to the host's resources.
type (
	Value  uint32
	Output uint32
	Target uint32
)

// Describe and Transform answer the component's exports.
var (
	Describe  func() string
	Transform func(name string, target Target, settings Value) []Output
)

// Place is one of the places that a path names.
type Place struct {
	Path  string
	Value Value
}

// valid returns text that the host can take. It traps on anything but UTF-8.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func Log(message string)  { log(valid(message)) }
func Fail(message string) { fail(valid(message)) }

func FromJSON(json string, parts []Value) Value {
	return valueFromJSON(json, unsafe.Pointer(unsafe.SliceData(parts)), uint32(len(parts)))
}

func Concat(parts []Value) Value {
	return valueConcat(unsafe.Pointer(unsafe.SliceData(parts)), uint32(len(parts)))
}

func (v Value) Kind() uint32         { return valueKind(v) }
func (v Value) IsSecret() bool       { return valueIsSecret(v) }
func (v Value) At(path string) Value { return valueAt(v, path) }
func (v Value) Length() int          { return int(valueLength(v)) }
func (v Value) Reveal() Value        { return valueReveal(v) }
func (v Value) Drop()                { valueDrop(v) }

func (v Value) Dependencies() []string {
	var result span
	valueDependencies(v, &result)
	return result.texts()
}

func (v Value) Keys() []string {
	var result span
	valueKeys(v, &result)
	return result.texts()
}

func (v Value) JSON() string {
	var result span
	valueJSON(v, &result)
	return result.text()
}

func (v Value) Select(path string) []Place {
	type place struct {
		_     structs.HostLayout
		path  span
		value Value
	}
	var result span
	valueSelect(v, path, &result)
	places := make([]Place, 0, result.length)
	for _, found := range take[place](result) {
		places = append(places, Place{found.path.text(), found.value})
	}
	return places
}

func (o Output) Set(path string, value Value)         { outputSet(o, path, value) }
func (o Output) SetDefault(path string, value Value)  { outputSetDefault(o, path, value) }
func (o Output) Insert(path string, value Value)      { outputInsert(o, path, value) }
func (o Output) Append(path string, value Value)      { outputAppend(o, path, value) }
func (o Output) Ensure(path string, value Value)      { outputEnsure(o, path, value) }
func (o Output) AppendOnce(path string, value Value)  { outputAppendOnce(o, path, value) }
func (o Output) PrependOnce(path string, value Value) { outputPrependOnce(o, path, value) }
func (o Output) Merge(path string, value Value)       { outputMerge(o, path, value) }
func (o Output) Fill(path string, value Value)        { outputFill(o, path, value) }
func (o Output) Remove(path string)                   { outputRemove(o, path) }
func (o Output) MakeSecret(path string)               { outputMakeSecret(o, path) }

func (t Target) Context() Value { return targetContext(t) }
func (t Target) FindRelated(name, path, text string) Value {
	return targetFindRelated(t, name, path, text)
}
func (t Target) Props() Value                         { return targetProps(t) }
func (t Target) Options() Value                       { return targetOptions(t) }
func (t Target) PropOutput(key string) Output         { return targetPropOutput(t, key) }
func (t Target) OptionOutput(key string) Output       { return targetOptionOutput(t, key) }
func (t Target) Violation(rule, path, message string) { targetViolation(t, rule, path, valid(message)) }
func (t Target) Undecided(rule, path string)          { targetUndecided(t, rule, path) }
func (t Target) Note(path, message string)            { targetNote(t, path, valid(message)) }
func (t Target) Omit()                                { targetOmit(t) }

func (t Target) Type() string {
	var result span
	targetType(t, &result)
	return result.text()
}

func (t Target) Name() string {
	var result span
	targetName(t, &result)
	return result.text()
}

func (t Target) KeyOf(path string) (key string, isThere bool) {
	var result variant
	if targetKeyOf(t, path, &result); result.tag == 0 {
		return "", false
	}
	return result.content.text(), true
}
