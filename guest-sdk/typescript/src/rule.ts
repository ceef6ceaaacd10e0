// Plain rules: functions from a resource to nothing, or to a message.

import type { Fields, InferFields } from "./infer.ts";
import { type Input, Output } from "./output.ts";
import { Outputs } from "./outputs.ts";
import { type Guidance, type Transform, type TransformSpec, transform } from "./pack.ts";
import type { Resource } from "./resource.ts";
import { Unknown } from "./unknown.ts";

/** A plain rule, as its author declares it. */
export interface RuleSpec<Settings extends Fields>
  extends Guidance,
    Pick<TransformSpec<Settings, never>, "name" | "types" | "needs" | "related" | "settings"> {
  /** Says what is wrong with a resource, if anything. It cannot be `async`. */
  readonly check: (resource: Resource, settings: InferFields<Settings>) => Input<string | undefined>;
}

/** Declares a plain rule. One that has met an unknown cannot pass, whatever it has made of that. */
export function rule<Settings extends Fields = Record<never, never>>(spec: RuleSpec<Settings>): Transform {
  const { name, description, severity, url, remediation } = spec;
  return transform<Settings, string>({
    ...spec,
    summary: description,
    rules: { [name]: { description, severity, url, remediation } },
    run(resource, settings) {
      const problem = problemOf(() => spec.check(resource, settings));
      if (typeof problem === "string") resource.violation(name, "", problem);
      else if (problem !== undefined) throw new TypeError("`check` must return a message or nothing, and not be async");
      else if (Unknown.isMet) resource.undecided(name, "");
      return new Outputs();
    },
  });
}

function problemOf(check: () => unknown): unknown {
  try {
    return Output.of(check()).get();
  } catch (thrown) {
    if (thrown instanceof Unknown) return undefined;
    throw thrown;
  }
}
