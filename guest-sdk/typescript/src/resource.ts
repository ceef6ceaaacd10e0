// The resource that a transform is called for.

import type { Target } from "inlay:pack/host@0.1.1";
import { type Input, Output } from "./output.ts";
import { Place, places } from "./place.ts";
import { Unknown } from "./unknown.ts";
import { type Shape, Value } from "./value.ts";

/** The keys of a pod spec that hold containers. */
export const CONTAINER_LISTS = ["initContainers", "containers", "ephemeralContainers"] as const;

/** The deployment, and a resource's place in it. */
export interface Context {
  /** The Pulumi project, or nothing for a manifest stream. */
  readonly project: string;
  /** The Pulumi stack, or nothing for a manifest stream. */
  readonly stack: string;
  /** Whether values may be unknown. */
  readonly preview: boolean;
  /** The resources above this one, the parent first. */
  readonly ancestors: readonly { readonly type: string; readonly name: string }[];
  /** What kind of Kubernetes object this is, if it is one. */
  readonly kubernetes?: { readonly group: string; readonly version: string; readonly kind: string };
}

/** A resource's type, properties and options, as the steps before this one left them. `Rule` is what may be reported. */
export class Resource<Rule extends string = never> {
  readonly #target: Target;

  /** @internal */
  constructor(target: Target) {
    this.#target = target;
  }

  /** Its Pulumi type, such as `kubernetes:apps/v1:Deployment`. */
  get type(): string {
    return this.#target.type();
  }

  /** Its Pulumi name. */
  get name(): string {
    return this.#target.name();
  }

  /** The deployment, and this resource's place in it. */
  get context(): Context {
    // Only these keys are read. Another may be large, or stand for something that cannot be seen here.
    const context = this.#target.context();
    const keys = ["project", "stack", "preview", "ancestors", "kubernetes"];
    const entries = keys.map((key) => [key, JSON.parse(context.at(key).json())]);
    return Object.fromEntries(entries.filter(([, value]) => value !== null));
  }

  /** Its URN. */
  get urn(): string {
    return String(this.#needed("urn").json());
  }

  /** Its provider's `urn`, `type`, `name` and `inputs`. This takes the need `provider`. */
  get provider(): Value {
    return this.#needed("provider");
  }

  /** The map of the stack's tags. This takes the need `stack-tags`. */
  get stackTags(): Value {
    return this.#needed("stack-tags");
  }

  /** Its outputs. This takes the need `outputs`. */
  get outputs(): Value {
    return this.#needed("outputs");
  }

  /**
   * Each related resource called `name`. At their end it throws {@link Unknown} if there may be more.
   *
   * Each has the `object`, `name`, `urn`, `dependencies` and so on that an expression sees.
   */
  related(name: string): Generator<Value, void> {
    const resources = this.#needed("related").get(name);
    if (resources.kind() === "absent") throw new Error(`it asks for \`${name}\`, which is not among its \`related\``);
    return items(resources);
  }

  /** The same for those that have `text` at `path`, or in a list there. It does not go through the others. */
  relatedBy(name: string, path: string, text: string): Generator<Value, void> {
    return items(new Value(this.#target.findRelated(name, path, text)));
  }

  #needed(need: string): Value {
    const value = new Value(this.#target.context()).get(need);
    if (value.kind() === "absent")
      throw new Error(`it is not told of \`${need}\`: declare that need, or upgrade inlay`);
    return value;
  }

  /** All its properties. */
  get props(): Value {
    return new Value(this.#target.props());
  }

  /** All its options, under the names that Pulumi YAML gives them. */
  get options(): Value {
    return new Value(this.#target.options());
  }

  /** Reads the property at `path`. See {@link Value.read}. */
  prop<T>(path: string, shape: Shape<T>): Output<T> {
    return new Place(path, this.props.at(path)).read(shape);
  }

  /** Reads the option at `path`. One that is not set is absent. */
  option<T>(path: string, shape: Shape<T>): Output<T> {
    return new Place(path, this.options.at(path)).read(shape);
  }

  /**
   * Each place that any of `paths` names. An unknown list gives one unknown place.
   *
   * Secret places come last, so that reading them taints no edit to the others. They come revealed, so reaching one
   * fails the call unless the step allows `secrets`.
   */
  *select(...paths: string[]): Generator<Place, void> {
    yield* this.selectPublic(...paths);
    yield* this.selectSecret(...paths);
  }

  /** The places that any of `paths` names, other than secret ones. */
  selectPublic(...paths: string[]): Place[] {
    return places(this.props, paths).filter((place) => !place.value.isSecret());
  }

  /** The secret places that any of `paths` names, each revealed when it is reached. */
  *selectSecret(...paths: string[]): Generator<Place, void> {
    const { props } = this;
    for (const place of places(props, paths)) {
      if (place.value.isSecret()) yield* places(props.reveal(), [place.path]);
    }
  }

  /** Whether it has a pod spec, so that `$pod` and `$podMetadata` name something. */
  isWorkload(): boolean {
    return this.#target.keyOf("$pod") !== undefined;
  }

  /** Every container of a workload: init, regular and ephemeral. None for other resources. */
  containers(): Generator<Place, void> {
    return this.select(...CONTAINER_LISTS.map((list) => `$pod.${list}[*]`));
  }

  /** Judges a rule: a message is a violation, `undefined` passes, and an unknown is undecided. */
  check(rule: Rule, path: string, problem: Input<string | undefined>): void {
    const known = Output.of(problem).known();
    if (!known) this.undecided(rule, path);
    else if (known.value !== undefined) this.violation(rule, path, known.value);
  }

  /** Reports a broken rule, which the transform must declare. */
  violation(rule: Rule, path: string, message: string): void {
    this.#target.violation(rule, path, String(message));
  }

  /** Reports that an unknown keeps a rule from being judged. */
  undecided(rule: Rule, path: string): void {
    this.#target.undecided(rule, path);
  }

  /** Tells the user something about a place, without blocking. */
  note(path: string, message: string): void {
    this.#target.note(path, String(message));
  }

  /** Leaves the resource out. Where that cannot be done, the step fails and says so. */
  omit(): void {
    this.#target.omit();
  }
}

function* items(resources: Value): Generator<Value, void> {
  const count = resources.handle.length();
  for (let index = 0; index < count; index++) {
    const item = resources.at(`[${index}]`);
    if (item.kind() === "unknown") throw new Unknown();
    yield item;
  }
}
