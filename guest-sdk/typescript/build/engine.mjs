// The JavaScript engine with inlay's contract spliced in. Its code is the same in every pack, so it is made once.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, realpath, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { BUNDLE } from "./initialise.mjs";

const COMPONENT = "component.wasm";
/** What decides the engine's bytes, apart from the toolchain that it is kept in. */
const SOURCES = ["../../wit/pack.wit", "build/engine.mjs", "build/record.mjs", "build/snapshot.mjs"];

/** A pack that holds nothing, as a `component`, and the `folder` with all that running its engine takes. */
export async function preparedEngine(sdk) {
  const digest = createHash("sha256");
  for (const source of SOURCES) digest.update(await readFile(join(sdk, source)));
  const cache = join(await realpath(join(sdk, "node_modules")), ".cache/inlay");
  const folder = join(cache, digest.digest("hex"));
  if (!existsSync(folder)) {
    console.error("Preparing the JavaScript engine, once for all packs");
    await mkdir(cache, { recursive: true });
    const draft = await mkdtemp(join(cache, "draft-"));
    try {
      await prepare(sdk, draft);
      await rename(draft, folder);
    } catch (error) {
      await rm(draft, { recursive: true, force: true });
      // Another build may have got there first.
      if (!existsSync(folder)) throw error;
    }
  }
  return { folder, component: await readFile(join(folder, COMPONENT)) };
}

async function prepare(sdk, folder) {
  // componentize-js writes the time of the build into the engine, as its clock.
  Date.now = () => 1000;
  const { componentize } = await import("@bytecodealliance/componentize-js");
  const sourcePath = join(folder, BUNDLE);
  await writeFile(sourcePath, "export function describe() {}\nexport function transform() {}\n");
  const { component } = await componentize({
    sourcePath,
    // As text, since the part of componentize-js that would open `witPath` is given no files.
    witWorld: await readFile(join(sdk, SOURCES[0]), "utf8"),
    worldName: "pack",
    wizerBin: await recorder(sdk, folder),
    disableFeatures: ["stdio", "random", "clocks", "http", "fetch-event"],
  });
  await writeFile(join(folder, COMPONENT), component);
}

/** Writes the program that componentize-js is to run in place of Wizer. It will have no `PATH`. */
async function recorder(sdk, folder) {
  const command = [process.execPath, "--no-warnings", join(sdk, "build/record.mjs"), folder];
  const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  const script = join(folder, "record");
  await writeFile(script, `#!/bin/sh\nexec ${quoted.join(" ")} "$@"\n`, { mode: 0o700 });
  return script;
}
