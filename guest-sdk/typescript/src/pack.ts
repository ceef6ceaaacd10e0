// What a pack holds.

import { decode } from "./decode.ts";
import type { Fields, InferFields } from "./infer.ts";
import { Outputs } from "./outputs.ts";
import type { Resource } from "./resource.ts";
import { object } from "./shapes.ts";
import type { Json, Value } from "./value.ts";

/** Type globs for every Kubernetes object, without the provider's Charts, Releases and file loaders. */
export const KUBERNETES_OBJECTS = [
  "kubernetes:*/*:*",
  "!kubernetes:helm.sh/*",
  "!kubernetes:yaml/*",
  "!kubernetes:kustomize/*",
] as const;

/** What a rule demands, and what else the user is told with each finding. */
export interface Guidance {
  /** What it demands. */
  readonly description: string;
  /** How much a finding matters. The step's level alone decides whether it blocks. */
  readonly severity?: "low" | "medium" | "high" | "critical";
  /** Where to read more. */
  readonly url?: string;
  /** What to do about a finding. */
  readonly remediation?: string;
}

/** A transform, as its author declares it. */
export interface TransformSpec<Settings extends Fields, Rule extends string> {
  /** Its name within the pack. */
  readonly name: string;
  /** What it does, in one line. */
  readonly summary?: string;
  /** Globs over the types that it is called for; one that starts with `!` excludes. The default is every type. */
  readonly types?: readonly string[];
  /** The rules that it may report, each with what it demands. */
  readonly rules?: Readonly<Record<Rule, string | Guidance>>;
  /** What it is to be told beyond the resource's inputs and options. */
  readonly needs?: readonly ("related" | "provider" | "stack-tags" | "outputs")[];
  /** Names for other resources, each with a match as in a step. It then runs once all are seen, and makes no edit. */
  readonly related?: Readonly<Record<string, { readonly [key: string]: Json }>>;
  /** The top-level properties that it may add even after it has read a secret. */
  readonly adds?: readonly string[];
  /** The shape of each setting. Wrap one in `t.output` if it may be unknown or secret. */
  readonly settings?: Settings;
  /** Called for each resource. It cannot be `async`. */
  readonly run: (resource: Resource<NoInfer<Rule>>, settings: InferFields<Settings>) => Outputs;
}

/** A function that the host calls for each resource, with its description. {@link transform} makes it. */
export interface Transform {
  /** What the host is told about it. */
  readonly description: { readonly name: string; readonly [key: string]: unknown };
  /** Reads the settings, and runs the author's function. */
  readonly run: (resource: Resource<string>, settings: Value) => Outputs;
}

/** A named list of transforms: the default export of `pack.ts`. */
export interface Pack {
  /** The name that reports show. */
  readonly name: string;
  /** Its version, such as `1.0.0`. */
  readonly version: string;
  /** Its transforms, in the order in which they run. */
  readonly transforms: readonly Transform[];
}

/** Declares a transform. The types of its settings and rules follow from the declaration. */
export function transform<Settings extends Fields = Record<never, never>, Rule extends string = never>(
  spec: TransformSpec<Settings, Rule>,
): Transform {
  const { name, summary = "", types = [], related, adds } = spec;
  const needs = [...new Set([...(spec.needs ?? []), ...(related ? ["related"] : [])])];
  const shape = object(spec.settings ?? ({} as Settings));
  const rules = Object.entries<string | Guidance>(spec.rules ?? {}).map(([id, rule]) =>
    typeof rule === "string" ? { id, description: rule } : { id, ...rule },
  );
  return {
    description: { name, summary, types, rules, needs, related, adds, settings: shape.schema },
    run(resource, given) {
      const settings = decode(shape, given, "with").known();
      if (!settings)
        throw new Error("a setting is unknown, and the pack does not declare that setting with `t.output`");
      const outputs: unknown = spec.run(resource, settings.value);
      if (outputs instanceof Outputs) return outputs;
      if (outputs instanceof Promise) throw new Error("`run` cannot be async: a pack has nothing to wait for");
      throw new Error("`run` must return an `Outputs`; `new Outputs()` changes nothing");
    },
  };
}

/** Declares a pack: `export default pack({ name, version, transforms })`. */
export function pack(declaration: Pack): Pack {
  return declaration;
}
