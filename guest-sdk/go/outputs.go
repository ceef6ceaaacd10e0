package inlay

import (
	"maps"
	"reflect"
	"slices"

	"inlay/internal/host"
)

// Outputs are the edits that a transform makes, gathered into one output for each top-level key.
//
// They apply in the order in which they are made, unless the transform returns an error. Each path may use `[*]`,
// `[name=web]`, `$pod` and `$podMetadata`. A value is plain data, with any [Output] or [Value] at any depth.
type Outputs struct {
	props, options section
}

// A section is the properties or the options of a resource.
type section struct {
	target  host.Target
	start   func(key string) host.Output
	outputs map[string]host.Output
}

func newOutputs(target host.Target) *Outputs {
	return &Outputs{
		section{target, target.PropOutput, map[string]host.Output{}},
		section{target, target.OptionOutput, map[string]host.Output{}},
	}
}

func (s section) edit(edit func(host.Output, string), path string) {
	key, isThere := s.target.KeyOf(path)
	if !isThere {
		return
	}
	if _, isStarted := s.outputs[key]; !isStarted {
		s.outputs[key] = s.start(key)
	}
	edit(s.outputs[key], path)
}

func (s section) write(write func(host.Output, string, host.Value), path string, value any) {
	s.edit(func(output host.Output, path string) { write(output, path, ValueOf(value).handle) }, path)
}

func (o *Outputs) handles() []host.Output {
	var handles []host.Output
	for _, section := range []section{o.props, o.options} {
		for _, key := range slices.Sorted(maps.Keys(section.outputs)) {
			handles = append(handles, section.outputs[key])
		}
	}
	return handles
}

// Set puts value at path, making the maps on the way.
func (o *Outputs) Set(path string, value any) { o.props.write(host.Output.Set, path, value) }

// SetDefault sets path only where it is absent or null.
func (o *Outputs) SetDefault(path string, value any) {
	o.props.write(host.Output.SetDefault, path, value)
}

// Insert puts value into a list, before the index that path ends in.
func (o *Outputs) Insert(path string, value any) { o.props.write(host.Output.Insert, path, value) }

// Append puts value at the end of the list at path, making the list if need be.
func (o *Outputs) Append(path string, value any) { o.props.write(host.Output.Append, path, value) }

// Ensure appends value unless the list has an equal item.
func (o *Outputs) Ensure(path string, value any) { o.props.write(host.Output.Ensure, path, value) }

// AppendOnce puts the items of value at the end of the list at path, unless it holds them in a row.
func (o *Outputs) AppendOnce(path string, value any) {
	o.props.write(host.Output.AppendOnce, path, value)
}

// PrependOnce puts the items of value at the start of the list at path, unless it holds them in a row.
func (o *Outputs) PrependOnce(path string, value any) {
	o.props.write(host.Output.PrependOnce, path, value)
}

// Merge merges value into what is at path: maps by key, and lists by merge key. The given values win.
func (o *Outputs) Merge(path string, value any) { o.props.write(host.Output.Merge, path, value) }

// Fill is like Merge, but the resource's values win.
func (o *Outputs) Fill(path string, value any) { o.props.write(host.Output.Fill, path, value) }

// SetIfSome sets path to value, leaves it as it is for nil or an output of nil, and makes it unknown for an unknown.
func (o *Outputs) SetIfSome(path string, value any) {
	if output, isOutput := value.(anyOutput); isOutput && !isNil(reflect.ValueOf(value)) {
		value = output.resolved()
	}
	if !isNil(reflect.ValueOf(value)) {
		o.Set(path, value)
	}
}

// Update replaces each existing value at path with what change makes of it. Nil leaves it as it is.
//
// An unknown item, or an unknown list of them, stays unknown.
func Update[T, U any](o *Outputs, path string, change func(T) *U) {
	for place := range (&Resource{o.props.target}).Select(path) {
		if place.Value.Kind() > KindNull {
			o.SetIfSome(place.Path, Map(read[T](place.Value, place.Path), change))
		}
	}
}

// Remove takes out whatever is at path.
func (o *Outputs) Remove(path string) { o.props.edit(host.Output.Remove, path) }

// MakeSecret makes whatever is at path secret.
func (o *Outputs) MakeSecret(path string) { o.props.edit(host.Output.MakeSecret, path) }

// SetOption sets an option, such as `protect` or `customTimeouts.create`.
func (o *Outputs) SetOption(path string, value any) { o.options.write(host.Output.Set, path, value) }

// EnsureOption adds item to a list option, such as `ignoreChanges`, unless it is there.
func (o *Outputs) EnsureOption(path string, item any) {
	o.options.write(host.Output.Ensure, path, item)
}

// RemoveOption unsets an option, or takes an item out of one.
func (o *Outputs) RemoveOption(path string) { o.options.edit(host.Output.Remove, path) }
