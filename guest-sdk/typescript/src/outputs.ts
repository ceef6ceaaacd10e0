// A transform's result.

import type * as host from "inlay:pack/host@0.1.1";
import { currentTarget } from "./call.ts";
import { encode } from "./encode.ts";
import { type Input, Output } from "./output.ts";
import { Resource } from "./resource.ts";
import type { Shape, Writable } from "./value.ts";

/**
 * The edits that a transform makes, gathered into one output for each top-level key. They apply only if it is returned.
 *
 * Edits apply in the order in which they are made. Each path may use `[*]`, `[name=web]`, `$pod` and `$podMetadata`.
 */
export class Outputs {
  readonly #target = currentTarget();
  readonly #props = new Map<string, host.Output>();
  readonly #options = new Map<string, host.Output>();

  /** Puts `value` at `path`, making the maps on the way. */
  set(path: string, value: Writable): this {
    this.#prop(path)?.set(path, encode(value));
    return this;
  }

  /** Sets `path` to `value`, leaves it as it is for `undefined`, and makes it unknown for an unknown. */
  setIfSome(path: string, value: Input<Writable | undefined>): this {
    const known = Output.of<Writable | undefined>(value).known();
    if (!known) return this.set(path, Output.unknown());
    return known.value === undefined ? this : this.set(path, known.value);
  }

  /** Sets `path` only where it is absent or null. */
  setDefault(path: string, value: Writable): this {
    this.#prop(path)?.setDefault(path, encode(value));
    return this;
  }

  /**
   * Replaces each existing value at `path` with what `change` makes of it; `undefined` leaves it as it is.
   *
   * An unknown item, or an unknown list of them, stays unknown.
   */
  update<T>(path: string, shape: Shape<T>, change: (value: T) => Input<Writable | undefined>): this {
    for (const place of new Resource(this.#target).select(path)) {
      if (["absent", "null"].includes(place.value.kind())) continue;
      this.setIfSome(place.path, place.read(shape).andThen<Writable | undefined>(change));
    }
    return this;
  }

  /** Puts `item` into a list, before the index that `path` ends in. */
  insert(path: string, item: Writable): this {
    this.#prop(path)?.insert(path, encode(item));
    return this;
  }

  /** Puts `item` at the end of the list at `path`, making the list if need be. */
  append(path: string, item: Writable): this {
    this.#prop(path)?.append(path, encode(item));
    return this;
  }

  /** Appends `item` unless the list has an equal one. */
  ensure(path: string, item: Writable): this {
    this.#prop(path)?.ensure(path, encode(item));
    return this;
  }

  /** Puts `items` at the end of the list at `path`, unless it holds them in a row. */
  appendOnce(path: string, items: Writable): this {
    this.#prop(path)?.appendOnce(path, encode(items));
    return this;
  }

  /** Puts `items` at the start of the list at `path`, unless it holds them in a row. */
  prependOnce(path: string, items: Writable): this {
    this.#prop(path)?.prependOnce(path, encode(items));
    return this;
  }

  /** Merges `value` into what is at `path`: maps by key, and lists by merge key. The given values win. */
  merge(path: string, value: Writable): this {
    this.#prop(path)?.merge(path, encode(value));
    return this;
  }

  /** As `merge`, but the resource's values win. */
  fill(path: string, value: Writable): this {
    this.#prop(path)?.fill(path, encode(value));
    return this;
  }

  /** Takes out whatever is at `path`. */
  remove(path: string): this {
    this.#prop(path)?.remove(path);
    return this;
  }

  /** Makes whatever is at `path` secret. */
  makeSecret(path: string): this {
    this.#prop(path)?.makeSecret(path);
    return this;
  }

  /** Sets an option, such as `protect` or `customTimeouts.create`. */
  setOption(path: string, value: Writable): this {
    this.#option(path)?.set(path, encode(value));
    return this;
  }

  /** Adds `item` to a list option, such as `ignoreChanges`, unless it is there. */
  ensureOption(path: string, item: Writable): this {
    this.#option(path)?.ensure(path, encode(item));
    return this;
  }

  /** Unsets an option, or takes an item out of one. */
  removeOption(path: string): this {
    this.#option(path)?.remove(path);
    return this;
  }

  /** @internal */
  handles(): host.Output[] {
    const byKey = (outputs: Map<string, host.Output>) => [...outputs].sort(([a], [b]) => (a < b ? -1 : 1));
    return [...byKey(this.#props), ...byKey(this.#options)].map(([, output]) => output);
  }

  #prop(path: string): host.Output | undefined {
    return this.#output(this.#props, path, (key) => this.#target.propOutput(key));
  }

  #option(path: string): host.Output | undefined {
    return this.#output(this.#options, path, (key) => this.#target.optionOutput(key));
  }

  #output(outputs: Map<string, host.Output>, path: string, ask: (key: string) => host.Output): host.Output | undefined {
    const key = this.#target.keyOf(path);
    if (key === undefined) return undefined;
    if (!outputs.has(key)) outputs.set(key, ask(key));
    return outputs.get(key);
  }
}
