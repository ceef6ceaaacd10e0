package inlay

import (
	"iter"

	"inlay/internal/host"
)

// A Resource is the one that a transform is called for, as the steps before this one left it.
type Resource struct {
	target host.Target
}

// Context is the deployment, and a resource's place in it.
type Context struct {
	// Project and Stack are empty for manifests.
	Project, Stack string
	// Preview is whether values may be unknown.
	Preview bool
	// Ancestors are the resources above this one, the parent first.
	Ancestors []struct{ Type, Name string }
	// Kubernetes is what kind of object this is, if it is one.
	Kubernetes *struct{ Group, Version, Kind string }
}

// Type returns its Pulumi type, such as `kubernetes:apps/v1:Deployment`.
func (r *Resource) Type() string { return r.target.Type() }

// Name returns its Pulumi name.
func (r *Resource) Name() string { return r.target.Name() }

// URN returns its URN.
func (r *Resource) URN() string { return Read[string](r.needed("urn")).value }

// Context returns the deployment, and this resource's place in it.
func (r *Resource) Context() Context { return Read[Context](Value{r.target.Context()}).value }

// Props returns all its properties.
func (r *Resource) Props() Value { return Value{r.target.Props()} }

// Options returns all its options, under the names that Pulumi YAML gives them.
func (r *Resource) Options() Value { return Value{r.target.Options()} }

// Prop reads the property at path. See [Read].
func Prop[T any](r *Resource, path string) Output[T] { return read[T](r.Props().At(path), path) }

// Option reads the option at path. One that is not set is absent.
func Option[T any](r *Resource, path string) Output[T] { return read[T](r.Options().At(path), path) }

// Provider returns its provider's `urn`, `type`, `name` and `inputs`. This takes [NeedProvider].
func (r *Resource) Provider() Value { return r.needed(NeedProvider) }

// StackTags returns the map of the stack's tags. This takes [NeedStackTags].
func (r *Resource) StackTags() Value { return r.needed(NeedStackTags) }

// Outputs returns its outputs. This takes [NeedOutputs].
func (r *Resource) Outputs() Value { return r.needed(NeedOutputs) }

// Related yields each related resource called name, and then [ErrUnknown] if there may be more.
//
// Each has the `object`, `name`, `urn`, `dependencies` and so on that an expression sees.
func (r *Resource) Related(name string) iter.Seq2[Value, error] {
	resources := r.needed(NeedRelated).Get(name)
	if resources.Kind() == KindAbsent {
		host.Fail("it asks for `" + name + "`, which is not among its `related`")
	}
	return items(resources)
}

// RelatedBy does the same for those that have text at path, or in a list there. It does not go through the others.
func (r *Resource) RelatedBy(name, path, text string) iter.Seq2[Value, error] {
	return items(Value{r.target.FindRelated(name, path, text)})
}

func items(resources Value) iter.Seq2[Value, error] {
	return func(yield func(Value, error) bool) {
		for index := range resources.handle.Length() {
			item := resources.At(IndexPath("", index))
			var err error
			if item.Kind() == KindUnknown {
				err = meetUnknown()
			}
			if !yield(item, err) {
				return
			}
		}
	}
}

func (r *Resource) needed(need Need) Value {
	value := Value{r.target.Context()}.Get(string(need))
	if value.Kind() == KindAbsent {
		host.Fail("it is not told of `" + string(need) + "`: declare that need, or upgrade inlay")
	}
	return value
}

// Select yields each place that any of paths names. An unknown list gives one unknown place.
//
// Secret places come last, so that reading them taints no edit to the others. They come revealed, so reaching one
// fails the call unless the step allows that.
func (r *Resource) Select(paths ...string) iter.Seq[Place] {
	return func(yield func(Place) bool) {
		var secret []string
		for _, path := range paths {
			for _, found := range r.target.Props().Select(path) {
				if found.Value.IsSecret() {
					secret = append(secret, found.Path)
				} else if !yield(Place{found.Path, Value{found.Value}}) {
					return
				}
			}
		}
		for _, path := range secret {
			for _, found := range r.target.Props().Reveal().Select(path) {
				if !yield(Place{found.Path, Value{found.Value}}) {
					return
				}
			}
		}
	}
}

// IsWorkload reports whether it has a pod spec, so that `$pod` and `$podMetadata` name something.
func (r *Resource) IsWorkload() bool {
	_, hasPod := r.target.KeyOf("$pod")
	return hasPod
}

// Containers yields every container of a workload: init, regular and ephemeral.
func (r *Resource) Containers() iter.Seq[Place] {
	return r.Select("$pod.initContainers[*]", "$pod.containers[*]", "$pod.ephemeralContainers[*]")
}

// Check judges a rule: a message is a violation, no text passes, and an unknown is undecided.
func (r *Resource) Check(rule, path string, problem Output[string]) {
	if message, isKnown := problem.Known(); !isKnown {
		r.Undecided(rule, path)
	} else if message != "" {
		r.Violation(rule, path, message)
	}
}

// Violation reports a broken rule, which the transform must declare.
func (r *Resource) Violation(rule, path, message string) { r.target.Violation(rule, path, message) }

// Undecided reports that an unknown keeps a rule from being judged.
func (r *Resource) Undecided(rule, path string) { r.target.Undecided(rule, path) }

// Note tells the user something about a place, without blocking.
func (r *Resource) Note(path, message string) { r.target.Note(path, message) }

// Omit leaves the resource out. Where that cannot be done, the step fails and says so.
func (r *Resource) Omit() { r.target.Omit() }
