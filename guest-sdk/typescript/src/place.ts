// The places that a path names.

import { decode } from "./decode.ts";
import type { Output } from "./output.ts";
import { keyPath } from "./path.ts";
import { type Shape, Value } from "./value.ts";

/** One of the places that a path names. */
export class Place {
  constructor(
    /** Its own path, to write to or to report. */
    readonly path: string,
    /** What is there, which may be nothing. */
    readonly value: Value,
  ) {}

  /** Reads what is there. See {@link Value.read}. */
  read<T>(shape: Shape<T>): Output<T> {
    return decode(shape, this.value, this.path);
  }

  /** The place of the entry `key` below this one. */
  get(key: string): Place {
    return new Place(keyPath(this.path, key), this.value.get(key));
  }
}

/** The places below `root` that any of `paths` names. */
export function places(root: Value, paths: readonly string[]): Place[] {
  return paths.flatMap((path) => root.handle.select(path)).map(([path, held]) => new Place(path, new Value(held)));
}
