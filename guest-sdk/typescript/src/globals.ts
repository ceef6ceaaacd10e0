// Replaces the globals that would trap, since a pack has no output stream, clock, randomness or network.

import { log } from "./log.ts";

function refusal(what: string, lacking: string): () => never {
  return () => {
    throw new Error(`${what} is not available: a pack has no ${lacking}, so that a preview and its update agree`);
  };
}

function replace(owner: object, key: string, value: unknown): void {
  Object.defineProperty(owner, key, { value, writable: true, configurable: true });
}

/** Sends the console to the host's log, and makes the rest throw an error that says why. */
export function replaceGlobals(): void {
  for (const method of Object.keys(console)) replace(console, method, log);
  for (const method of ["log", "debug", "info", "warn", "error"]) replace(console, method, log);

  const now = refusal("`new Date()`", "clock");
  const construct = (date: DateConstructor, parts: unknown[], made: unknown) =>
    parts.length === 0 ? now() : Reflect.construct(date, parts, made as DateConstructor);
  replace(Date, "now", refusal("`Date.now()`", "clock"));
  replace(globalThis, "Date", new Proxy(Date, { apply: refusal("`Date()`", "clock"), construct }));
  replace(globalThis, "performance", { now: refusal("`performance.now()`", "clock") });
  for (const timer of ["setTimeout", "setInterval"]) replace(globalThis, timer, refusal(`\`${timer}\``, "clock"));

  const random = refusal("`crypto`", "randomness");
  replace(Math, "random", refusal("`Math.random()`", "randomness"));
  replace(globalThis, "crypto", { getRandomValues: random, randomUUID: random });
  replace(globalThis, "fetch", refusal("`fetch`", "network"));
}
