// A bucket lies in its provider's region, unless it names its own.
package main

import (
	"slices"

	"inlay"
)

type Settings struct {
	Regions []string `doc:"Where data may be kept."`
}

func allowedRegion(bucket *inlay.Resource, settings Settings) (string, error) {
	region, err := inlay.Prop[*string](bucket, "region").Get()
	if err == nil && region == nil {
		region, err = inlay.Read[*string](bucket.Provider().At("inputs.region")).Get()
	}
	switch {
	case err != nil:
		return "", err
	case region == nil:
		return "neither it nor its provider names a region", nil
	case !slices.Contains(settings.Regions, *region):
		return "it is in " + *region, nil
	}
	return "", nil
}

func init() {
	rule := inlay.Rule{ID: "allowed-region", Description: "Buckets lie in an allowed region", Severity: inlay.High}
	inlay.Serve("bucket-region", "1.0.0", inlay.NewRule(rule, allowedRegion).Types("aws:s3*:Bucket").Needs(inlay.NeedProvider))
}

func main() {}
