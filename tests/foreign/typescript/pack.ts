// A pack that uses all of the TypeScript SDK, with one transform for each group of features.

import { indexPath, KUBERNETES_OBJECTS, keyPath, log, Output, Outputs, pack, t, transform, Value } from "inlay-sdk";

const settings = transform({
  name: "settings",
  settings: {
    at: t.path(),
    size: t.oneOf("small", "large").default("small"),
    ratio: t.number({ maximum: 1 }).optional(),
    ports: t.list(t.object({ port: t.integer(), open: t.boolean().default(true) })).default([]),
    labels: t.map(t.output(t.string())).optional(),
    extra: t.value().optional(),
  },
  run: (_, { at, ...rest }) => new Outputs().set(at, rest),
});

const combinators = transform({
  name: "combinators",
  run(resource) {
    const host = resource.prop("spec.host", t.string());
    const port = resource.prop("spec.listener", t.object({ port: t.integer() })).map((it) => it.port);
    return new Outputs()
      .set(
        "spec.upper",
        host.map((host) => host.toUpperCase()),
      )
      .set("spec.pair", host.zip(port))
      .set(
        "spec.all",
        Output.all([port, "tcp"]).map(([port, protocol]) => `${port + 1}/${protocol}`),
      )
      .set("spec.address", Output.concat(host, ":", port))
      .setIfSome(
        "spec.secure",
        port.andThen((port) => (port === 443 ? host : undefined)),
      );
  },
});

const secrets = transform({
  name: "secrets",
  settings: { token: t.output(t.string()), read: t.boolean().default(false) },
  run(_, { token, read }) {
    const outputs = new Outputs().set("spec.copy", token).set("spec.header", Output.concat("Bearer ", token));
    return read
      ? outputs.set(
          "spec.length",
          token.map((token) => token.length),
        )
      : outputs;
  },
});

const edits = transform({
  name: "edits",
  run(resource) {
    const outputs = new Outputs()
      .set(keyPath("metadata.labels", "example.com/team"), "shop")
      .setDefault("spec.replicas", 2)
      .ensure("spec.zones", "a")
      .merge("env", [{ name: "a", value: 2 }])
      .fill("env", [{ name: "a", value: 3, more: 4 }])
      .prependOnce("flags", ["-a", "1"])
      .appendOnce("flags", ["-z", "1"])
      .remove("spec.legacy")
      .makeSecret("spec.password")
      .update("spec.names[*]", t.string(), (name) => name.toLowerCase());
    const args = resource.prop("spec.args", t.list(t.string())).known();
    if (!args) return outputs.set("spec.args", Output.unknown());
    if (args.value.includes("first")) return outputs;
    return outputs.insert(indexPath("spec.args", 0), "first").append("spec.args", "last");
  },
});

const options = transform({
  name: "options",
  run: (resource) =>
    new Outputs()
      .setOption("protect", resource.option("retainOnDelete", t.boolean().default(false)))
      .ensureOption("ignoreChanges", "spec.replicas")
      .removeOption("deleteBeforeReplace"),
});

const workloads = transform({
  name: "workloads",
  types: KUBERNETES_OBJECTS,
  rules: { pinned: "No image is `latest`" },
  run(resource) {
    if (!resource.isWorkload()) resource.note("", "it has no pods");
    for (const container of resource.containers()) {
      const image = container.get("image");
      const problem = image.read(t.string()).map((name) => (name.endsWith(":latest") ? `${name} floats` : undefined));
      resource.check("pinned", image.path, problem);
    }
    return new Outputs().set("$podMetadata.labels.seen", "true");
  },
});

const context = transform({
  name: "context",
  run(resource) {
    const { type, name, context } = resource;
    const source = resource.props.get("spec").at("source");
    console.log("context", { name, later: Output.unknown() });
    log(source.kind(), source.isSecret(), source.dependencies(), Value.of([1, 2]).json());
    return new Outputs().set("spec.about", { type, name, kind: context.kubernetes?.kind, source });
  },
});

const omit = transform({
  name: "omit",
  run(resource) {
    resource.omit();
    return new Outputs();
  },
});

function recurse(depth: number): number {
  return recurse(depth + 1) + 1;
}

const MISTAKES: Record<string, () => unknown> = {
  error: () => {
    throw new Error("no such tier");
  },
  text: () => `${Output.of("web")}`,
  json: () => JSON.stringify({ name: Output.of("web") }),
  shape: () => Value.of({ ports: ["80"] }).read(t.object({ ports: t.list(t.integer()) })),
  nan: () => Value.of(Number.NaN),
  now: () => Date.now(),
  date: () => new Date(),
  random: () => Math.random(),
  recursion: () => recurse(0),
  async: async () => new Outputs(),
  nothing: () => undefined,
};

const throws = transform({
  name: "throws",
  settings: { mistake: t.oneOf(...Object.keys(MISTAKES)) },
  run: (_, { mistake }) => MISTAKES[mistake]?.() as Outputs,
});

export default pack({
  name: "foreign-typescript",
  version: "0.1.0",
  transforms: [settings, combinators, secrets, edits, options, workloads, context, omit, throws],
});
