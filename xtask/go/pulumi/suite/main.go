// Command suite gives access to Pulumi's language conformance suite, which pulumi-yaml's test programs are written for.
//
//	suite describe          prints each test's providers and config, as JSON
//	suite serve TEST INDEX  serves one of a test's providers on loopback, as a plugin does
//
// It is built in the module that pins the Pulumi CLI. The suite's providers keep their resources in memory.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/pkg/v3/testing/pulumi-test-language/providers"
	"github.com/pulumi/pulumi/pkg/v3/testing/pulumi-test-language/tests"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
)

type test struct {
	Providers []provider `json:"providers"`
	// The config of each run.
	Runs [][]setting `json:"runs"`
}

type provider struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type setting struct {
	Key    string `json:"key"`
	Text   string `json:"text"`
	Secret bool   `json:"secret"`
}

func main() {
	err := errors.New("usage: suite describe | suite serve TEST INDEX")
	switch {
	case len(os.Args) == 2 && os.Args[1] == "describe":
		err = describe()
	case len(os.Args) == 4 && os.Args[1] == "serve":
		err = serve(os.Args[2], os.Args[3])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func describe() error {
	all := map[string]test{}
	for name, source := range tests.LanguageTests {
		described := test{Providers: []provider{}, Runs: [][]setting{}}
		for _, create := range source.Providers {
			identity, err := identify(create())
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			described.Providers = append(described.Providers, identity)
		}
		for _, run := range source.Runs {
			settings, err := decrypt(run.Config)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			described.Runs = append(described.Runs, settings)
		}
		all[name] = described
	}
	return json.NewEncoder(os.Stdout).Encode(all)
}

// identify asks a provider for its name, which only its schema has, and its version.
func identify(source plugin.Provider) (provider, error) {
	var identity provider
	response, err := source.GetSchema(context.Background(), plugin.GetSchemaRequest{})
	if err != nil {
		return identity, err
	}
	if err := json.Unmarshal(response.Schema, &identity); err != nil {
		return identity, err
	}
	if info, err := source.GetPluginInfo(context.Background()); err == nil && info.Version != nil {
		identity.Version = info.Version.String()
	}
	return identity, nil
}

// decrypt gives config as text. The suite keeps its secrets in base64.
func decrypt(stored config.Map) ([]setting, error) {
	settings := []setting{}
	for key, value := range stored {
		text, err := value.Value(config.Base64Crypter)
		if err != nil {
			return nil, err
		}
		settings = append(settings, setting{Key: key.String(), Text: text, Secret: value.Secure()})
	}
	return settings, nil
}

func serve(name, index string) error {
	all := tests.LanguageTests[name].Providers
	position, err := strconv.Atoi(index)
	if err != nil || position < 0 || position >= len(all) {
		return fmt.Errorf("%s has no provider %s", name, index)
	}
	source := all[position]()
	server := plugin.NewProviderServer(source)
	if custom, ok := source.(providers.ProviderWithCustomServer); ok {
		server = custom.NewProviderServer()
	}
	handle, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{
		Init: func(listener *grpc.Server) error {
			pulumirpc.RegisterResourceProviderServer(listener, server)
			return nil
		},
	})
	if err != nil {
		return err
	}
	fmt.Println(handle.Port)
	return <-handle.Done
}
