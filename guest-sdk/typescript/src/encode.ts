// From JavaScript's values to the host's.

import * as host from "inlay:pack/host@0.1.0";
import { currentTarget } from "./call.ts";
import { Output } from "./output.ts";
import { Value } from "./value.ts";

/** What can be written: JSON with outputs and values at any depth. An entry that is `undefined` is left out. */
export type Writable =
  | null
  | boolean
  | number
  | string
  | Value
  | Output<Writable>
  | readonly Writable[]
  | { readonly [key: string]: Writable | undefined | Output<Writable | undefined> };

/** Hands `value` to the host, without reading any secret in it. */
export function encode(value: Writable): host.Value {
  currentTarget();
  if (value instanceof Value) return value.handle;
  const parts: host.Value[] = [];
  const json = JSON.stringify(withMarkers(value, parts) ?? null);
  return host.Value.fromJson(json, parts);
}

/** Refuses whatever `JSON.stringify` would silently turn into something else. */
function withMarkers(value: unknown, parts: host.Value[]): unknown {
  if (value === undefined || value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") {
    if (!Number.isFinite(value)) throw new TypeError(`cannot write ${value}: a number must be finite`);
    return value;
  }
  if (value instanceof Value) return { "fn::part": parts.push(value.handle) - 1 };
  if (value instanceof Output) {
    return value.state.is === "unknown" ? { "fn::unknown": null } : withMarkers(value.state.value, parts);
  }
  if (Array.isArray(value)) return value.map((item) => withMarkers(item, parts));
  const prototype = Object.getPrototypeOf(value);
  if (prototype !== null && prototype !== Object.prototype) {
    throw new TypeError(`cannot write a ${prototype.constructor.name}: only JSON, an Output or a Value can be written`);
  }
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, withMarkers(entry, parts)]));
}
