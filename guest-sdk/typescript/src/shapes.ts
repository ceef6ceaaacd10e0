// The shapes, which the SDK exports as `t`.

import { decode, expectKind, mismatch } from "./decode.ts";
import type { Fields, InferFields } from "./infer.ts";
import type { Output } from "./output.ts";
import { indexPath, keyPath } from "./path.ts";
import { type Schema, Shape, type Value } from "./value.ts";

/** Inclusive limits of a number. */
export type Bounds = { readonly minimum?: number; readonly maximum?: number };

function scalar<T>(
  kind: "text" | "number" | "boolean",
  schema: Schema,
  demand?: (found: T) => string | undefined,
): Shape<T> {
  return new Shape(schema, (value, path) => {
    expectKind(value, kind, path);
    const found = value.json() as T;
    const expected = demand?.(found);
    if (expected) throw mismatch(path, expected, JSON.stringify(found));
    return found;
  });
}

function bounded(type: "number" | "integer", bounds: Bounds): Shape<number> {
  const { minimum = -Infinity, maximum = Infinity } = bounds;
  return scalar<number>("number", { type, ...bounds }, (found) => {
    if (type === "integer" && !Number.isInteger(found)) return "a whole number";
    if (found < minimum) return `at least ${minimum}`;
    return found > maximum ? `at most ${maximum}` : undefined;
  });
}

/** Text. */
export function string(): Shape<string> {
  return scalar("text", { type: "string" });
}

/** A property path. As a setting, the host checks its syntax before any resource is touched. */
export function path(): Shape<string> {
  return scalar("text", { type: "string", format: "property-path" });
}

/** True or false. */
export function boolean(): Shape<boolean> {
  return scalar("boolean", { type: "boolean" });
}

/** A number. */
export function number(bounds: Bounds = {}): Shape<number> {
  return bounded("number", bounds);
}

/** A whole number. */
export function integer(bounds: Bounds = {}): Shape<number> {
  return bounded("integer", bounds);
}

/** One of some words: an enum. */
export function oneOf<const Word extends string>(...words: Word[]): Shape<Word> {
  return scalar<Word>("text", { type: "string", enum: words }, (found) =>
    words.includes(found) ? undefined : `one of ${words.join(", ")}`,
  );
}

/** A list of items of one shape. */
export function list<T>(item: Shape<T>): Shape<T[]> {
  return new Shape({ type: "array", items: item.schema }, (value, path) => {
    expectKind(value, "sequence", path);
    const read = (_: unknown, index: number) => item.read(value.at(indexPath("", index)), indexPath(path, index));
    return Array.from({ length: value.handle.length() }, read);
  });
}

/** A map from any keys to entries of one shape. */
export function map<T>(entry: Shape<T>): Shape<Record<string, T>> {
  return new Shape({ type: "object", additionalProperties: entry.schema }, (value, path) => {
    expectKind(value, "mapping", path);
    const entries = value.handle.keys().map((key) => [key, entry.read(value.get(key), keyPath(path, key))]);
    // Without a prototype, looking up a key such as `constructor` finds only what the map holds.
    return Object.setPrototypeOf(Object.fromEntries(entries), null);
  });
}

/** Named fields. In settings any other key is an error; in a property it is never read, so it may be unknown or secret. */
export function object<F extends Fields>(fields: F): Shape<InferFields<F>> {
  const entries = Object.entries(fields);
  const schema = {
    type: "object",
    properties: Object.fromEntries(entries.map(([key, field]) => [key, field.schema])),
    required: entries.filter(([, field]) => field.required).map(([key]) => key),
    additionalProperties: false,
  };
  return new Shape(schema, (value, path) => {
    expectKind(value, "mapping", path);
    return Object.fromEntries(
      entries.map(([key, field]) => [key, field.read(value.get(key), keyPath(path, key))]),
    ) as InferFields<F>;
  });
}

/** A part that may be unknown or secret by itself. To the user, such a setting is just an `inner`. */
export function output<T>(inner: Shape<T>): Shape<Output<T>> {
  return new Shape(inner.schema, (value, path) => decode(inner, value, path), inner.required);
}

/** Anything, left unread with the host. */
export function value(): Shape<Value> {
  return new Shape({}, (held) => held);
}
