// From the host's values to JavaScript's, reading only what a shape asks for.

import type { Kind } from "inlay:pack/host@0.1.1";
import type { Held } from "./held.ts";
import { Output } from "./output.ts";

/** Thrown by a shape that needs an unknown or a withheld part, and caught by the nearest {@link decode}. */
const UNKNOWN = Symbol("unknown");
const WITHHELD = Symbol("withheld");

const FOUND: Record<Exclude<Kind, "unknown" | "withheld">, string> = {
  absent: "nothing; make its shape `optional()` if that may be",
  null: "null",
  boolean: "a boolean",
  number: "a number",
  text: "text",
  sequence: "a list",
  mapping: "a map",
  opaque: "an asset or the like, which only `t.value()` can read",
};

/** What decoding needs of a shape: a way to read a `T` from a `V`. */
type Reader<V, T> = { readonly read: (value: V, path: string) => T };

/** Reads `value` as `shape`. Errors name it by `path`. */
export function decode<V extends Held & { reveal(): V }, T>(shape: Reader<V, T>, value: V, path: string): Output<T> {
  try {
    return new Output({ is: "known", value: shape.read(value, path) });
  } catch (stop) {
    if (stop === UNKNOWN) return Output.unknown();
    if (stop === WITHHELD) {
      return new Output({ is: "secret", value, reveal: () => decode(shape, value.reveal(), path) });
    }
    throw stop;
  }
}

/** Ends the decoding unless `value` is of the kind `wanted`. */
export function expectKind(value: Held, wanted: keyof typeof FOUND, path: string): void {
  const kind = value.handle.kind();
  if (kind === "unknown") throw UNKNOWN;
  if (kind === "withheld") throw WITHHELD;
  if (kind !== wanted) throw mismatch(path, FOUND[wanted], FOUND[kind]);
}

/** The error for a value that does not fit its shape. */
export function mismatch(path: string, expected: string, found: string): TypeError {
  return new TypeError(`cannot read ${path ? `\`${path}\`` : "the value"}: expected ${expected}, found ${found}`);
}
