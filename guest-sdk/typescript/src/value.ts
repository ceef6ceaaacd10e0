// A value that the host holds, and the shape by which it is read. Each takes the other, so they are defined together.

import type * as host from "inlay:pack/host@0.1.1";
import { decode } from "./decode.ts";
import { encode } from "./encode.ts";
import { Held } from "./held.ts";
import type { Output } from "./output.ts";
import { keyPath } from "./path.ts";

/** What a value is. `withheld` is a secret that has not been revealed. */
export type Kind = host.Kind;

/** Plain data. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** A JSON Schema. */
export type Schema = { readonly [keyword: string]: Json };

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

/**
 * Any value, left with the host until it is read. It may be absent, unknown, secret or an asset.
 *
 * Writing it somewhere keeps its secrecy and its dependencies without reading it.
 */
export class Value extends Held {
  /** Hands `value` to the host. Any output or value inside it keeps its meaning. */
  static of(value: Writable): Value {
    return new Value(encode(value));
  }

  /** What it is. */
  kind(): Kind {
    return this.handle.kind();
  }

  /** Whether it is a secret or lies inside one. */
  isSecret(): boolean {
    return this.handle.isSecret();
  }

  /** The URNs of the resources that it came from. */
  dependencies(): string[] {
    return this.handle.dependencies();
  }

  /** The value at a path that names one place. */
  at(path: string): Value {
    return new Value(this.handle.at(path));
  }

  /** The entry called `key`, whatever characters that has. */
  get(key: string): Value {
    return this.at(keyPath("", key));
  }

  /** Reads it as `shape`. The result is unknown only if a part that the shape needs is. */
  read<T>(shape: Shape<T>): Output<T> {
    return decode<Value, T>(shape, this, "");
  }

  /** All of it at once, with markers such as `{"fn::unknown": null}` for what cannot be read. */
  json(): Json {
    return JSON.parse(this.handle.json());
  }

  /** The same value with its secrets readable. The call fails unless the step allows `secrets`. */
  reveal(): Value {
    return new Value(this.handle.reveal());
  }

  /** Throws, since the text would not be the value. */
  toString(): never {
    throw new TypeError("a Value is held by the host, so it is not text or a number: use `read`");
  }

  /** Throws, since the JSON would not be the value. */
  toJSON(): never {
    return this.toString();
  }
}

/** What a setting or a property must look like to be read as a `T`. The functions of `t` make shapes. */
export class Shape<T> {
  /** @internal */
  constructor(
    readonly schema: Schema,
    readonly read: (value: Value, path: string) => T,
    readonly required = true,
  ) {}

  /** Tells the user what the setting means. */
  describe(description: string): Shape<T> {
    return new Shape({ ...this.schema, description }, this.read, this.required);
  }

  /** Reads as `undefined` where the value is absent or null. */
  optional(): Shape<T | undefined> {
    return this.#orElse(() => undefined, {});
  }

  /** Reads as `fallback` where the value is absent or null. For an output, put the default inside `t.output`. */
  default(fallback: T & Json): Shape<T> {
    return this.#orElse((): T => JSON.parse(JSON.stringify(fallback)), { default: fallback });
  }

  #orElse<U>(fallback: () => U, keywords: Schema): Shape<T | U> {
    const schema = { ...this.schema, ...keywords };
    if (typeof schema.type === "string") schema.type = [schema.type, "null"];
    if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum = [...schema.enum, null];
    const read = (value: Value, path: string) =>
      ["absent", "null"].includes(value.kind()) ? fallback() : this.read(value, path);
    return new Shape(schema, read, false);
  }
}
