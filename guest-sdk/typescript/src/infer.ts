// The TypeScript types that follow from shapes.

import type { Shape } from "./value.ts";

/** The type that a shape reads. */
export type Infer<S> = S extends Shape<infer T> ? T : never;

/** The shape of each field of an object. */
export type Fields = { readonly [key: string]: Shape<unknown> };

/** The object that some fields read. */
export type InferFields<F extends Fields> = { -readonly [K in keyof F]: Infer<F[K]> };
