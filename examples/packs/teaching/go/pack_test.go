package main

import (
	"testing"

	"inlay"
)

var settings = Settings{Tier: "web", Minimum: inlay.Known(3)}

func TestRaisesTheTierThatIsNamed(t *testing.T) {
	tier, one := "web", 1
	replicas, _ := raised(inlay.Known(&tier), inlay.Known(&one), settings).Known()
	if replicas == nil || *replicas != 3 {
		t.Errorf("got %v, want 3", replicas)
	}
}

func TestAnUnknownTierMakesTheReplicasUnknown(t *testing.T) {
	if _, isKnown := raised(inlay.Unknown[*string](), inlay.Known[*int](nil), settings).Known(); isKnown {
		t.Error("the replicas are known")
	}
}
