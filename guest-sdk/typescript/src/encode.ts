// From JavaScript's values to the host's.

import * as host from "inlay:pack/host@0.1.1";
import { currentTarget } from "./call.ts";
import { Held } from "./held.ts";

/** The method by which an object that is not plain data, such as an output, says what to write in its place. */
export const STAND_IN = Symbol("stand-in");

/** Hands `value` to the host, without reading any secret in it. */
export function encode(value: unknown): host.Value {
  currentTarget();
  if (value instanceof Held) return value.handle;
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
  if (value instanceof Held) return { "fn::part": parts.push(value.handle) - 1 };
  if (hasStandIn(value)) return withMarkers(value[STAND_IN](), parts);
  if (Array.isArray(value)) return value.map((item) => withMarkers(item, parts));
  const prototype = Object.getPrototypeOf(value);
  if (prototype !== null && prototype !== Object.prototype) {
    throw new TypeError(`cannot write a ${prototype.constructor.name}: only JSON, an Output or a Value can be written`);
  }
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, withMarkers(entry, parts)]));
}

function hasStandIn(value: NonNullable<unknown>): value is { [STAND_IN](): unknown } {
  return typeof value === "object" && STAND_IN in value;
}
