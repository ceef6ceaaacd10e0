// One declaration that gives a type, a JSON Schema and a way to read.

import type { Json, Value } from "./value.ts";

/** A JSON Schema. */
export type Schema = { readonly [keyword: string]: Json };

/** The type that a shape reads. */
export type Infer<S> = S extends Shape<infer T> ? T : never;

/** The shape of each field of an object. */
export type Fields = { readonly [key: string]: Shape<unknown> };

/** The object that some fields read. */
export type InferFields<F extends Fields> = { -readonly [K in keyof F]: Infer<F[K]> };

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
