// Deploys a chart that shared steps patch, as an inline program of the Automation API.
package main

import (
	"context"
	"log"
	"os"

	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	helmv4 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/helm/v4"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Transforms patches the siblings that name it in DependsOn, and their descendants.
type Transforms struct {
	pulumi.ResourceState
}

// NewTransforms registers a list of steps.
func NewTransforms(
	ctx *pulumi.Context, name string, transforms pulumi.Array, opts ...pulumi.ResourceOption,
) (*Transforms, error) {
	var resource Transforms
	inputs := pulumi.Map{"transforms": transforms}
	if err := ctx.RegisterRemoteComponentResource("inlay:index:Transforms", name, inputs, &resource, opts...); err != nil {
		return nil, err
	}
	return &resource, nil
}

func program(ctx *pulumi.Context) error {
	platform, err := corev1.NewConfigMap(ctx, "platform", &corev1.ConfigMapArgs{
		Metadata: metav1.ObjectMetaArgs{Name: pulumi.String("platform"), Namespace: pulumi.String("default")},
		Data:     pulumi.StringMap{"registry": pulumi.String("registry.example.com")},
	})
	if err != nil {
		return err
	}

	patches, err := NewTransforms(ctx, "patches", pulumi.Array{
		pulumi.Map{
			"uses": pulumi.String("../steps.yaml"),
			"with": pulumi.Map{
				"registry": platform.Data.MapIndex(pulumi.String("registry")),
				"replicas": pulumi.Int(3),
			},
		},
	})
	if err != nil {
		return err
	}

	_, err = helmv4.NewChart(ctx, "ingress", &helmv4.ChartArgs{
		Chart:     pulumi.String("../../ingress/chart"),
		Namespace: pulumi.String("default"),
	}, pulumi.DependsOn([]pulumi.Resource{patches}))
	return err
}

func main() {
	ctx := context.Background()
	stack, err := auto.UpsertStackInlineSource(ctx, "dev", "languages", program, auto.WorkDir("."))
	if err != nil {
		log.Fatal(err)
	}
	if _, err := stack.Up(ctx, optup.ProgressStreams(os.Stdout)); err != nil {
		log.Fatal(err)
	}
}
