// Lines for debugging.

import * as host from "inlay:pack/host@0.1.1";
import { Output } from "./output.ts";
import { Value } from "./value.ts";

/** What top-level code logged while the pack was built, where there is no host. Unset once there is one. */
let early: string[] | undefined = [];

/** Shows the user a line, for debugging, as `console.log` does. It reads no secret. */
export function log(...parts: unknown[]): void {
  const line = parts.map((part) => (typeof part === "string" ? part : show(part, []))).join(" ");
  if (early) early.push(line);
  else host.log(line);
}

/** Sends the host the lines so far, and every later one. */
export function connectLog(): void {
  for (const line of early ?? []) host.log(line);
  early = undefined;
}

/** `value` as text for a person. `within` holds the objects around it, to stop at a cycle. */
export function show(value: unknown, within: readonly object[]): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
  if (within.includes(value)) return "[circular]";
  const inner = (part: unknown) => show(part, [...within, value]);
  if (value instanceof Value) return "Value";
  if (value instanceof Output)
    return `Output(${value.state.is === "known" ? inner(value.state.value) : value.state.is})`;
  if (Symbol.iterator in value) return `[${Array.from(value as Iterable<unknown>, inner).join(", ")}]`;
  const entries = Object.entries(value).map(([key, entry]) => `${key}: ${inner(entry)}`);
  return `{${entries.join(", ")}}`;
}
