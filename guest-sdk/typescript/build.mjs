// Builds a pack's `pack.ts` into a component: `node build.mjs PACK_DIR OUT.wasm`.

import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { componentize } from "@bytecodealliance/componentize-js";
import { bundle } from "./build/bundle.mjs";
import { typeCheck } from "./build/type-check.mjs";

const sdk = dirname(fileURLToPath(import.meta.url));

async function build(folder, out) {
  if (!existsSync(join(folder, "pack.ts"))) throw new Error(`there is no pack.ts in ${folder}`);
  const pack = await realpath(folder);
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "inlay-")));
  try {
    await typeCheck({ sdk, pack, scratch });
    const sourcePath = join(scratch, "inlay-bundle.js");
    await writeFile(sourcePath, await bundle({ sdk, pack }));
    const { component } = await componentize({
      sourcePath,
      // As text, since the part of componentize-js that would open `witPath` is given no files.
      witWorld: await readFile(join(sdk, "../../wit/pack.wit"), "utf8"),
      worldName: "pack",
      disableFeatures: ["stdio", "random", "clocks", "http", "fetch-event"],
    });
    await mkdir(dirname(out), { recursive: true });
    await writeFile(out, component);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

try {
  const [folder, out] = process.argv.slice(2);
  if (!folder || !out) throw new Error("usage: node build.mjs PACK_DIR OUT.wasm");
  await build(folder, out);
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
