// A value that the host holds.

import type * as host from "inlay:pack/host@0.1.0";
import { decode } from "./decode.ts";
import { encode, type Writable } from "./encode.ts";
import type { Output } from "./output.ts";
import { keyPath } from "./path.ts";
import type { Shape } from "./shape.ts";

/** What a value is. `withheld` is a secret that has not been revealed. */
export type Kind = host.Kind;

/** Plain data. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/**
 * Any value, left with the host until it is read. It may be absent, unknown, secret or an asset.
 *
 * Writing it somewhere keeps its secrecy and its dependencies without reading it.
 */
export class Value {
  /** @internal */
  constructor(readonly handle: host.Value) {}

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
    return decode(shape, this, "");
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
