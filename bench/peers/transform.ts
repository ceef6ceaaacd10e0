// A Node.js program that registers the benchmark's job as a stack transform.

import * as pulumi from "@pulumi/pulumi";

const MIRROR = "mirror.test";

/** The image under the mirror, with its registry as the first folder. */
function mirrored(image: string): string {
  if (!image.includes("/")) return `${MIRROR}/docker.io/library/${image}`;
  return /^[^/]*[.:]/.test(image) ? `${MIRROR}/${image}` : `${MIRROR}/docker.io/${image}`;
}

pulumi.runtime.registerResourceTransform(({ props, opts }) => {
  props.metadata.annotations = { ...props.metadata.annotations, "pulumi.com/patchForce": "true" };
  const pod = props.spec?.template?.spec;
  for (const container of [...(pod?.initContainers ?? []), ...(pod?.containers ?? [])]) {
    container.image = mirrored(container.image);
  }
  return { props, opts };
});
