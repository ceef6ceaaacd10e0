// Package inlay is for writing a pack: functions from a [Resource] and your settings to [Outputs], or to a message.
//
//	func init() {
//		inlay.Serve("storage", "1.0.0", inlay.NewRule(inlay.Rule{ID: "private"}, private))
//	}
//
// A request that the host refuses, or a value that does not fit its type, ends the call with a message. So few
// functions return an error, and none can be overlooked.
package inlay

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"inlay/internal/host"
)

// KubernetesObjects are type globs for every Kubernetes object, without Charts, Releases and file loaders.
var KubernetesObjects = []string{
	"kubernetes:*/*:*", "!kubernetes:helm.sh/*", "!kubernetes:yaml/*", "!kubernetes:kustomize/*",
}

// A Need is something that a transform asks to be told, beyond a resource's own inputs and options.
type Need string

// The needs, each for the method of [Resource] with its name.
const (
	NeedRelated   Need = "related"
	NeedProvider  Need = "provider"
	NeedStackTags Need = "stack-tags"
	NeedOutputs   Need = "outputs"
)

// A Match chooses resources, with the keys of a step's `match`.
type Match map[string]any

// NoSettings are those of a transform that takes none.
type NoSettings struct{}

// A Transform is a function that the host calls for each resource. [NewTransform] and [NewRule] make one.
type Transform struct {
	name     string
	summary  string
	types    []string
	rules    []Rule
	needs    []Need
	related  map[string]Match
	adds     []string
	settings reflect.Type
	run      func(resource *Resource, settings Value, outputs *Outputs) error
}

// NewTransform declares a transform for every type of resource. The schema of its settings is derived from S.
func NewTransform[S any](name, summary string, run func(*Resource, S, *Outputs) error) *Transform {
	withSettings := func(resource *Resource, given Value, outputs *Outputs) error {
		settings, isKnown := read[S](given, "with").Known()
		if !isKnown {
			return errors.New("a setting is unknown, and the pack does not declare that setting as an `Output`")
		}
		return run(resource, settings, outputs)
	}
	return &Transform{name: name, summary: summary, settings: reflect.TypeFor[S](), run: withSettings}
}

// Types limits it to the types that match these globs. One that starts with `!` excludes.
func (t *Transform) Types(globs ...string) *Transform {
	t.types = append(t.types, globs...)
	return t
}

// Rules declares rules that it may report.
func (t *Transform) Rules(rules ...Rule) *Transform {
	t.rules = append(t.rules, rules...)
	return t
}

// Needs has it told of something more.
func (t *Transform) Needs(needs ...Need) *Transform {
	t.needs = slices.Compact(slices.Sorted(slices.Values(append(t.needs, needs...))))
	return t
}

// Related has it see the resources that match, under name. It then runs once all are seen, and can make no edit.
func (t *Transform) Related(name string, match Match) *Transform {
	if t.related == nil {
		t.related = map[string]Match{}
	}
	t.related[name] = match
	return t.Needs(NeedRelated)
}

// Adds lets it add these top-level properties even after it has read a secret.
func (t *Transform) Adds(keys ...string) *Transform {
	t.adds = append(t.adds, keys...)
	return t
}

func (t *Transform) description() any {
	return struct {
		Name     string           `json:"name"`
		Summary  string           `json:"summary"`
		Types    []string         `json:"types,omitempty"`
		Rules    []Rule           `json:"rules,omitempty"`
		Needs    []Need           `json:"needs,omitempty"`
		Related  map[string]Match `json:"related,omitempty"`
		Adds     []string         `json:"adds,omitempty"`
		Settings schema           `json:"settings"`
	}{t.name, t.summary, t.types, t.rules, t.needs, t.related, t.adds, schemaOf(t.settings, nil)}
}

// Serve declares the pack, with its transforms in the order in which they run. Call it from `init`: `main` never runs.
func Serve(name, version string, transforms ...*Transform) {
	host.Describe = func() string {
		defer explainPanic()
		var described []any
		for _, transform := range transforms {
			described = append(described, transform.description())
		}
		text, err := json.Marshal(map[string]any{"name": name, "version": version, "transforms": described})
		failOn(err)
		return string(text)
	}
	host.Transform = func(name string, target host.Target, settings host.Value) []host.Output {
		defer explainPanic()
		index := slices.IndexFunc(transforms, func(transform *Transform) bool { return transform.name == name })
		outputs := newOutputs(target)
		failOn(transforms[index].run(&Resource{target}, Value{settings}, outputs))
		return outputs.handles()
	}
}

func init() {
	host.Describe = func() string {
		host.Fail("the pack must call `inlay.Serve` from its `init`")
		return ""
	}
}

// Log shows the user a line, for debugging. So does printing.
func Log(parts ...any) {
	host.Log(fmt.Sprint(parts...))
}

// failOn ends the call if there is an error.
func failOn(err error) {
	if err != nil {
		host.Fail(err.Error())
	}
}

// explainPanic ends the call with the author's line. A panic that left the component would be a bare trap.
func explainPanic() {
	cause := recover()
	if cause == nil {
		return
	}
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	for hasMore := true; hasMore; {
		var frame runtime.Frame
		if frame, hasMore = frames.Next(); strings.HasPrefix(frame.Function, "main.") {
			file := frame.File[strings.LastIndex(frame.File, "/")+1:]
			host.Fail(fmt.Sprintf("panic: %v (at %s:%d)", cause, file, frame.Line))
		}
	}
	host.Fail(fmt.Sprintf("panic: %v", cause))
}
