// The component's exports: how the host's calls reach the author's functions.

import * as host from "inlay:pack/host@0.1.1";
import { enter } from "./call.ts";
import { explain } from "./failure.ts";
import { replaceGlobals } from "./globals.ts";
import { connectLog } from "./log.ts";
import type { Pack } from "./pack.ts";
import { Resource } from "./resource.ts";
import { Value } from "./value.ts";

/** Runs the author's top-level code, once, while the pack is built. What it throws fails every call. */
export function serve(load: () => Pack | undefined) {
  replaceGlobals();
  let loaded: { pack: Pack } | { thrown: unknown };
  try {
    const pack = load();
    if (!pack?.transforms) throw new Error("pack.ts must have `export default pack({ name, version, transforms })`");
    loaded = { pack };
  } catch (thrown) {
    loaded = { thrown };
  }

  // An exception that left the component would be a bare trap.
  function guarded<T>(call: (pack: Pack) => T): T {
    try {
      connectLog();
      if ("thrown" in loaded) throw loaded.thrown;
      return call(loaded.pack);
    } catch (thrown) {
      return host.fail(explain(thrown));
    }
  }

  return {
    describe: (): string =>
      guarded(({ name, version, transforms }) =>
        JSON.stringify({ name, version, transforms: transforms.map(({ description }) => description) }),
      ),
    transform: (name: string, target: host.Target, settings: host.Value): host.Output[] =>
      guarded(({ transforms }) => {
        const transform = transforms.find(({ description }) => description.name === name);
        if (!transform) throw new Error(`the pack has no transform called \`${name}\``);
        enter(target);
        return transform.run(new Resource(target), new Value(settings)).handles();
      }),
  };
}
