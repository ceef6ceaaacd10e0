// A value that may be unknown or secret.

import * as host from "inlay:pack/host@0.1.1";
import { encode, STAND_IN } from "./encode.ts";
import { Held } from "./held.ts";
import { Unknown } from "./unknown.ts";

/** A `T`, or an output of one. */
export type Input<T> = T | Output<T>;

type Unwrapped<Inputs> = { -readonly [K in keyof Inputs]: Inputs[K] extends Output<infer T> ? T : Inputs[K] };

type State<T> =
  | { readonly is: "known"; readonly value: T }
  | { readonly is: "unknown" }
  | { readonly is: "secret"; readonly value: Held; readonly reveal: () => Output<T> };

/**
 * A `T` that may be unknown in a preview, or secret.
 *
 * Whatever is computed from an unknown is unknown. A secret can be written somewhere or joined with
 * {@link Output.concat} as it is; anything else reads it, which needs `allow: [secrets]` on the step and makes all
 * later edits secret. Callbacks run at once or never, and the host tracks dependencies by itself.
 */
export class Output<T> {
  /** @internal */
  constructor(readonly state: State<T>) {}

  /** `value` as an output, unless it is one. */
  static of<T>(value: Input<T>): Output<T> {
    return value instanceof Output ? value : new Output({ is: "known", value });
  }

  /** A value that is not known until the update. */
  static unknown<T = never>(): Output<T> {
    return new Output({ is: "unknown" });
  }

  /** All the values, if all are known. */
  static all<const Inputs extends readonly unknown[]>(inputs: Inputs): Output<Unwrapped<Inputs>> {
    // All are read either way, so that an unknown result has the dependencies of all.
    const known = inputs.map((input) => Output.of(input).known());
    if (known.includes(undefined)) return Output.unknown();
    return Output.of(known.map((item) => item?.value)) as Output<Unwrapped<Inputs>>;
  }

  /** Joins text, numbers and booleans. A secret part makes the result secret, and is not read. */
  static concat(...parts: Input<string | number | boolean>[]): Output<string> {
    const handles = parts.map(encode);
    return joinedText(host.Value.concat(handles));
  }

  /**
   * `{ value }`, or `undefined` if it is unknown.
   *
   * Prefer {@link Output.map}: if `undefined` leads to a known result here, the preview may lie.
   */
  known(): { readonly value: T } | undefined {
    const { state } = this;
    if (state.is === "secret") return state.reveal().known();
    return state.is === "known" ? { value: state.value } : undefined;
  }

  /** The value, for a plain rule. If it is unknown this throws {@link Unknown}, which leaves the rule undecided. */
  get(): T {
    const known = this.known();
    if (!known) throw new Unknown();
    return known.value;
  }

  /** Computes from the value, if it is known. */
  map<U>(compute: (value: T) => U): Output<U> {
    return this.andThen((value) => new Output({ is: "known", value: compute(value) }));
  }

  /** Computes another output, or a plain value, from the value, if it is known. */
  andThen<U>(compute: (value: T) => Input<U>): Output<U> {
    const known = this.known();
    return known ? Output.of(compute(known.value)) : Output.unknown();
  }

  /** Both values, if both are known. */
  zip<U>(other: Input<U>): Output<[T, U]> {
    return Output.all([this, other]) as Output<[T, U]>;
  }

  /** @internal */
  [STAND_IN](): unknown {
    return this.state.is === "unknown" ? { "fn::unknown": null } : this.state.value;
  }

  /** Throws, since the text would not be the value. */
  toString(): never {
    throw new TypeError(
      "an Output may be unknown or secret, so it is not text or a number: use `map` or `Output.concat`",
    );
  }

  /** Throws, since the JSON would not be the value. */
  toJSON(): never {
    return this.toString();
  }
}

function joinedText(handle: host.Value): Output<string> {
  const kind = handle.kind();
  if (kind === "withheld") {
    return new Output({ is: "secret", value: new Held(handle), reveal: () => joinedText(handle.reveal()) });
  }
  return kind === "unknown" ? Output.unknown() : Output.of(JSON.parse(handle.json()) as string);
}
