// The transforms that every SDK is held to, and then those for what is particular to Go.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"inlay"
)

type port struct {
	Number   int    `json:"containerPort" minimum:"1"`
	Protocol string `enum:"TCP,UDP" default:"TCP"`
}

type everything struct {
	At       inlay.Path
	Ratio    *float64
	Size     string `enum:"small,large" default:"small"`
	Anything *inlay.Value
	Ports    []port                          `default:"[]"`
	Labels   map[string]inlay.Output[string] `default:"{}"`
}

type none = inlay.NoSettings

func settings(_ *inlay.Resource, given everything, outputs *inlay.Outputs) error {
	outputs.Set(string(given.At), given)
	return nil
}

func edits(resource *inlay.Resource, _ none, outputs *inlay.Outputs) error {
	outputs.Set(inlay.KeyPath("spec", "a.b/c"), map[string]bool{"on": true})
	outputs.SetDefault("spec.kept", 2)
	outputs.SetDefault("spec.filled", 2)
	outputs.Ensure("spec.tags", "x")
	outputs.Remove("spec.old")
	outputs.MakeSecret("spec.token")
	outputs.Merge("spec.env", []map[string]any{{"name": "a", "value": 2}})
	outputs.Fill("spec.env", []map[string]any{{"name": "a", "value": 3, "more": 4}})
	outputs.PrependOnce("spec.flags", []string{"-a", "1"})
	outputs.AppendOnce("spec.flags", []string{"-z", "1"})
	if steps, isKnown := inlay.Prop[[]any](resource, "spec.steps").Known(); !isKnown {
		outputs.Set("spec.steps", inlay.Unknown[any]())
	} else if !slices.Contains(steps, any("first")) {
		outputs.Insert(inlay.IndexPath("spec.steps", 0), "first")
		outputs.Append("spec.steps", "last")
	}
	return nil
}

func options(resource *inlay.Resource, _ none, outputs *inlay.Outputs) error {
	outputs.Set("protected", inlay.Option[*bool](resource, "protect"))
	outputs.SetOption("customTimeouts.create", "5m")
	outputs.EnsureOption("ignoreChanges", "spec.replicas")
	outputs.RemoveOption("retainOnDelete")
	return nil
}

func combinators(resource *inlay.Resource, login struct{ Password inlay.Output[string] }, outputs *inlay.Outputs) error {
	both := inlay.All(inlay.Prop[int](resource, "a"), inlay.Prop[int](resource, "b"))
	outputs.Set("total", inlay.Map(both, func(both []int) int { return both[0] + both[1] }))
	outputs.Set("url", inlay.Concat("db://", login.Password, "@", inlay.Prop[string](resource, "host"), ":", 5432))
	outputs.SetIfSome("copy", login.Password)
	return nil
}

func update(_ *inlay.Resource, _ none, outputs *inlay.Outputs) error {
	inlay.Update(outputs, "data[*]", func(text string) *string {
		if upper := strings.ToUpper(text); upper != text {
			return &upper
		}
		return nil
	})
	return nil
}

func workloads(resource *inlay.Resource, _ none, _ *inlay.Outputs) error {
	if !resource.IsWorkload() {
		resource.Omit()
	}
	type container struct{ Image string }
	for place := range resource.Containers() {
		resource.Check("pinned", place.Get("image").Path, inlay.Map(inlay.Read[container](place.Value), func(it container) string {
			if strings.Contains(it.Image, ":") {
				return ""
			}
			return it.Image + " has no tag"
		}))
	}
	return nil
}

func context(resource *inlay.Resource, _ none, _ *inlay.Outputs) error {
	found := resource.Context()
	fmt.Println("printed", inlay.Unknown[int]())
	resource.Note("metadata", fmt.Sprint(resource.Type(), " ", resource.Name(), " ", found.Kubernetes.Kind, " ", len(found.Ancestors)))
	return nil
}

func private(resource *inlay.Resource, _ none) (string, error) {
	acl, err := inlay.Prop[*string](resource, "acl").Get()
	if err != nil || acl == nil || *acl == "private" {
		return "", err
	}
	return "it is " + *acl, nil
}

func encrypt(resource *inlay.Resource, _ none, outputs *inlay.Outputs) error {
	outputs.Set("encrypted", inlay.Map(inlay.Prop[string](resource, "tags.tier"), func(tier string) bool { return tier == "prod" }))
	return nil
}

func fenced(resource *inlay.Resource, _ none) (string, error) {
	for _, err := range resource.RelatedBy("fences", "object.around", resource.Name()) {
		return "", err
	}
	var names []string
	for fence := range resource.Related("fences") {
		name, err := inlay.Read[string](fence.Get("name")).Get()
		if err != nil {
			return "", err
		}
		names = append(names, name)
	}
	return "not among " + strings.Join(names, ", "), nil
}

func facts(resource *inlay.Resource, _ none) (string, error) {
	words := []string{resource.URN()}
	for _, told := range []inlay.Value{resource.Provider().At("inputs.region"), resource.StackTags().Get("team"), resource.Outputs().Get("id")} {
		word, err := inlay.Read[string](told).Get()
		if err != nil {
			return "", err
		}
		words = append(words, word)
	}
	return strings.Join(words, " "), nil
}

var garbage []byte

func mistakes(resource *inlay.Resource, given struct{ Mistake string }, _ *inlay.Outputs) error {
	switch given.Mistake {
	case "panic":
		panic("boom")
	case "absent":
		inlay.Prop[int](resource, "missing")
	case "type":
		inlay.Prop[int](resource, "name")
	case "file":
		_, err := os.ReadFile("notes.txt")
		return err
	case "garbage":
		for range 400 {
			garbage = make([]byte, 1<<20)
			inlay.Prop[string](resource, "name")
		}
	}
	return errors.New("no such mistake")
}

func init() {
	isPrivate := inlay.Rule{
		ID: "private", Description: "Things are private",
		Severity: inlay.High, URL: "https://example.com/private", Remediation: "Take out the ACL",
	}
	inlay.Serve("foreign-go", "0.1.0",
		inlay.NewTransform("settings", "", settings),
		inlay.NewTransform("edits", "", edits),
		inlay.NewTransform("options", "", options),
		inlay.NewTransform("combinators", "", combinators),
		inlay.NewTransform("update", "", update),
		inlay.NewTransform("workloads", "", workloads).Types(inlay.KubernetesObjects...).Rules(inlay.Rule{ID: "pinned"}),
		inlay.NewTransform("context", "", context),
		inlay.NewRule(isPrivate, private),
		inlay.NewTransform("encrypt", "", encrypt).Adds("encrypted"),
		inlay.NewRule(inlay.Rule{ID: "fenced"}, fenced).Related("fences", inlay.Match{"type": "test:index:Fence"}),
		inlay.NewRule(inlay.Rule{ID: "facts"}, facts).Needs(inlay.NeedProvider, inlay.NeedStackTags, inlay.NeedOutputs),
		inlay.NewTransform("mistakes", "", mistakes),
	)
}

func main() {}
