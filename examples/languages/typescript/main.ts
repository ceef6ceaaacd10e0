/** Deploys a chart that shared steps patch, as an inline program of the Automation API. */

import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

/** Patches the siblings that name it in `dependsOn`, and their descendants. */
class Transforms extends pulumi.ComponentResource {
  constructor(name: string, transforms: pulumi.Inputs[], options?: pulumi.ComponentResourceOptions) {
    const remote = true;
    super("inlay:index:Transforms", name, { transforms }, options, remote);
  }
}

async function program(): Promise<void> {
  const platform = new kubernetes.core.v1.ConfigMap("platform", {
    metadata: { name: "platform", namespace: "default" },
    data: { registry: "registry.example.com" },
  });

  const patches = new Transforms("patches", [
    { uses: "../steps.yaml", with: { registry: platform.data.registry, replicas: 3 } },
  ]);

  new kubernetes.helm.v4.Chart(
    "ingress",
    { chart: "../../ingress/chart", namespace: "default" },
    { dependsOn: [patches] },
  );
}

async function main(): Promise<void> {
  const stack = await pulumi.automation.LocalWorkspace.createOrSelectStack(
    { projectName: "languages", stackName: "dev", program },
    { workDir: process.cwd() },
  );
  await stack.up({ onOutput: (text) => process.stdout.write(text) });
}

main().catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
