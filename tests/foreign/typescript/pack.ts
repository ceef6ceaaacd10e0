// The transforms that every SDK is held to, and then those for what is particular to TypeScript.

import {
  indexPath,
  KUBERNETES_OBJECTS,
  keyPath,
  log,
  Output,
  Outputs,
  pack,
  rule,
  t,
  transform,
  Value,
} from "inlay-sdk";

const port = t.object({ containerPort: t.integer({ minimum: 1 }), protocol: t.oneOf("TCP", "UDP").default("TCP") });

const settings = transform({
  name: "settings",
  settings: {
    at: t.path(),
    ratio: t.number().optional(),
    size: t.oneOf("small", "large").default("small"),
    anything: t.value().optional(),
    ports: t.list(port).default([]),
    labels: t.map(t.output(t.string())).default({}),
  },
  run: (_, given) => new Outputs().set(given.at, given),
});

const edits = transform({
  name: "edits",
  run(resource) {
    const outputs = new Outputs()
      .set(keyPath("spec", "a.b/c"), { on: true })
      .setDefault("spec.kept", 2)
      .setDefault("spec.filled", 2)
      .ensure("spec.tags", "x")
      .remove("spec.old")
      .makeSecret("spec.token")
      .merge("spec.env", [{ name: "a", value: 2 }])
      .fill("spec.env", [{ name: "a", value: 3, more: 4 }])
      .prependOnce("spec.flags", ["-a", "1"])
      .appendOnce("spec.flags", ["-z", "1"]);
    const steps = resource.prop("spec.steps", t.list(t.string())).known();
    if (!steps) return outputs.set("spec.steps", Output.unknown());
    if (steps.value.includes("first")) return outputs;
    return outputs.insert(indexPath("spec.steps", 0), "first").append("spec.steps", "last");
  },
});

const options = transform({
  name: "options",
  run: (resource) =>
    new Outputs()
      .set("protected", resource.option("protect", t.boolean().default(false)))
      .setOption("customTimeouts.create", "5m")
      .ensureOption("ignoreChanges", "spec.replicas")
      .removeOption("retainOnDelete"),
});

const combinators = transform({
  name: "combinators",
  settings: { password: t.output(t.string()) },
  run(resource, { password }) {
    const total = Output.all([resource.prop("a", t.integer()), resource.prop("b", t.integer())]).map(([a, b]) => a + b);
    const url = Output.concat("db://", password, "@", resource.prop("host", t.string()), ":", 5432);
    return new Outputs().set("total", total).set("url", url).set("copy", password);
  },
});

const update = transform({
  name: "update",
  run: () =>
    new Outputs().update("data[*]", t.string(), (text) => (/\p{Ll}/u.test(text) ? text.toUpperCase() : undefined)),
});

const workloads = transform({
  name: "workloads",
  types: KUBERNETES_OBJECTS,
  rules: { pinned: "Every image has a tag" },
  run(resource) {
    if (!resource.isWorkload()) resource.omit();
    for (const container of resource.containers()) {
      const problem = container
        .read(t.object({ image: t.string() }))
        .map(({ image }) => (image.includes(":") ? undefined : `${image} has no tag`));
      resource.check("pinned", container.get("image").path, problem);
    }
    return new Outputs();
  },
});

const context = transform({
  name: "context",
  run(resource) {
    const { type, name, context } = resource;
    console.log("context", { name, later: Output.unknown() });
    log(resource.props.kind(), resource.props.isSecret(), Value.of([1, 2]).json());
    resource.note("metadata", `${type} ${name} ${context.kubernetes?.kind ?? "none"} ${context.ancestors.length}`);
    return new Outputs();
  },
});

const isPrivate = rule({
  name: "private",
  description: "Things are private",
  severity: "high",
  url: "https://example.com/private",
  remediation: "Take out the ACL",
  check(resource) {
    const acl = resource.prop("acl", t.string().default("private")).get();
    if (acl !== "private") return `it is ${acl}`;
  },
});

const encrypt = transform({
  name: "encrypt",
  adds: ["encrypted"],
  run: (resource) =>
    new Outputs().set(
      "encrypted",
      resource.prop("tags.tier", t.string()).map((tier) => tier === "prod"),
    ),
});

const fenced = rule({
  name: "fenced",
  description: "Each thing has a fence",
  related: { fences: { type: "test:index:Fence" } },
  check(resource) {
    if (!resource.relatedBy("fences", "object.around", resource.name).next().done) return;
    const names = Array.from(resource.related("fences"), (fence) => fence.get("name").read(t.string()).get());
    return `not among ${names.join(", ")}`;
  },
});

const facts = rule({
  name: "facts",
  description: "Says what it is told",
  needs: ["provider", "stack-tags", "outputs"],
  check({ urn, provider, stackTags, outputs }) {
    const told = [provider.at("inputs.region"), stackTags.get("team"), outputs.get("id")];
    return [urn, ...told.map((value) => value.read(t.string()).get())].join(" ");
  },
});

const shapes = transform({
  name: "shapes",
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

const common = [settings, edits, options, combinators, update, workloads, context, isPrivate, encrypt, fenced, facts];

export default pack({ name: "foreign-typescript", version: "0.1.0", transforms: [...common, shapes, secrets, throws] });
