// A pack to learn from: Deployments of one tier get a minimum number of replicas.
//
// It reads `metadata` and `spec`, and returns only `spec`. In a preview, `spec.replicas` is unknown
// exactly when something that decides it is.

import { Outputs, pack, t, transform } from "inlay-sdk";

const count = t.integer({ minimum: 0 });

const minimumReplicas = transform({
  name: "minimum-replicas",
  summary: "Gives Deployments of one tier a minimum number of replicas",
  types: ["kubernetes:apps/v1:Deployment"],
  settings: {
    tier: t.string().describe("The value of the `tier` label to look for."),
    minimum: t.output(count).describe("The fewest replicas that such a Deployment may have."),
  },
  run(resource, settings) {
    const tier = resource.prop("metadata.labels.tier", t.string().optional());
    const replicas = resource.prop("spec.replicas", count.default(1));

    // `undefined` leaves the replicas as they are.
    const raised = tier.andThen((tier) => {
      if (tier !== settings.tier) return undefined;
      return replicas.zip(settings.minimum).map(([replicas, minimum]) => (replicas < minimum ? minimum : undefined));
    });
    return new Outputs().setIfSome("spec.replicas", raised);
  },
});

export default pack({ name: "teaching", version: "0.1.0", transforms: [minimumReplicas] });
