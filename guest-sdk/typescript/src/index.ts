/// <reference path="./ambient.d.ts" />

/**
 * Write a pack for inlay: functions from a {@link Resource} and your settings to {@link Outputs}.
 *
 * @module
 */

export type { Fields, Infer, InferFields } from "./infer.ts";
export { log } from "./log.ts";
export { type Input, Output } from "./output.ts";
export { Outputs } from "./outputs.ts";
export {
  type Guidance,
  KUBERNETES_OBJECTS,
  type Pack,
  pack,
  type Transform,
  type TransformSpec,
  transform,
} from "./pack.ts";
export { indexPath, keyPath } from "./path.ts";
export { Place } from "./place.ts";
export { CONTAINER_LISTS, type Context, Resource } from "./resource.ts";
export { type RuleSpec, rule } from "./rule.ts";
export * as t from "./shapes.ts";
export { Unknown } from "./unknown.ts";
export { type Json, type Kind, type Shape, Value, type Writable } from "./value.ts";
