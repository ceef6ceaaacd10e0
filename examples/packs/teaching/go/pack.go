// A pack to learn from: Deployments of one tier get a minimum number of replicas.
//
// It reads `metadata` and `spec`, and edits only `spec`. In a preview, `spec.replicas` is unknown exactly when
// something that decides it is.
package main

import "inlay"

// Settings are what a step gives in `with`.
type Settings struct {
	Tier    string            `doc:"The value of the tier label to look for."`
	Minimum inlay.Output[int] `doc:"The fewest replicas that such a Deployment may have." minimum:"0"`
}

func minimumReplicas(resource *inlay.Resource, settings Settings, outputs *inlay.Outputs) error {
	tier := inlay.Prop[*string](resource, "metadata.labels.tier")
	replicas := inlay.Prop[*int](resource, "spec.replicas")
	outputs.SetIfSome("spec.replicas", raised(tier, replicas, settings))
	return nil
}

// raised returns the new number of replicas, or nil to leave them as they are.
func raised(tier inlay.Output[*string], replicas inlay.Output[*int], settings Settings) inlay.Output[*int] {
	return inlay.AndThen(tier, func(tier *string) inlay.Output[*int] {
		if tier == nil || *tier != settings.Tier {
			return inlay.Known[*int](nil)
		}
		return inlay.Map2(replicas, settings.Minimum, atLeast)
	})
}

// atLeast returns the minimum, if there are fewer replicas than that. Kubernetes runs one by default.
func atLeast(replicas *int, minimum int) *int {
	if replicas == nil && minimum > 1 || replicas != nil && minimum > *replicas {
		return &minimum
	}
	return nil
}

func init() {
	const summary = "Gives Deployments of one tier a minimum number of replicas"
	transform := inlay.NewTransform("minimum-replicas", summary, minimumReplicas)
	inlay.Serve("teaching", "0.1.0", transform.Types("kubernetes:apps/v1:Deployment"))
}

// A pack is a library, so this never runs.
func main() {}
