// From the host's values to JavaScript's, reading only what a shape asks for.

import { Output } from "./output.ts";
import type { Shape } from "./shape.ts";
import type { Kind, Value } from "./value.ts";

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

/** Reads `value` as `shape`. Errors name it by `path`. */
export function decode<T>(shape: Shape<T>, value: Value, path: string): Output<T> {
  try {
    return new Output({ is: "known", value: shape.read(value, path) });
  } catch (stop) {
    if (stop === UNKNOWN) return Output.unknown();
    if (stop === WITHHELD) return new Output({ is: "secret", value, read: (shown) => decode(shape, shown, path) });
    throw stop;
  }
}

/** Ends the decoding unless `value` is of the kind `wanted`. */
export function expectKind(value: Value, wanted: keyof typeof FOUND, path: string): void {
  const kind = value.kind();
  if (kind === "unknown") throw UNKNOWN;
  if (kind === "withheld") throw WITHHELD;
  if (kind !== wanted) throw mismatch(path, FOUND[wanted], FOUND[kind]);
}

/** The error for a value that does not fit its shape. */
export function mismatch(path: string, expected: string, found: string): TypeError {
  return new TypeError(`cannot read ${path ? `\`${path}\`` : "the value"}: expected ${expected}, found ${found}`);
}
