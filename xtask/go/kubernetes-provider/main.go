// Command pulumi-resource-kubernetes serves Pulumi's Kubernetes provider.
//
// The provider's own command embeds generated files that its Go module lacks.
// This one reads the schema from beside the executable, where `cargo xtask tools` puts it.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version"
)

func main() {
	schema, err := readSchema()
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot read the provider's schema; run `cargo xtask tools`:", err)
		os.Exit(1)
	}
	noTerraformMapping := []byte("{}")
	provider.Serve("kubernetes", version.Version, schema, noTerraformMapping)
}

func readSchema() ([]byte, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// Pulumi starts the provider through a link in its plugin folder.
	executable, err = filepath.EvalSymlinks(executable)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(filepath.Dir(executable), "kubernetes-schema.json"))
}
