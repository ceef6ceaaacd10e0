// The one thing that encoding and outputs need of a `Value`.

import type * as host from "inlay:pack/host@0.1.1";

/** Something that the host holds. It is written by its handle, so writing it reads nothing. */
export class Held {
  /** @internal */
  constructor(readonly handle: host.Value) {}
}
