// The call in progress. Every call gets a fresh instance, so there is at most one.

import type { Target } from "inlay:pack/host@0.1.1";

let current: Target | undefined;

/** Starts the call for `target`. */
export function enter(target: Target): void {
  current = target;
}

/** The resource of the call. Top-level code runs while the pack is built, where there is no host to ask. */
export function currentTarget(): Target {
  if (!current) throw new Error("this needs the host, so it can only be done inside a transform's `run`");
  return current;
}
