// Builds a pack's `pack.ts` into a component: `node --no-warnings build.mjs PACK_DIR OUT.wasm`.
//
// Without that flag, Node.js 20 says each time that its WASI is experimental.

import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { bundle } from "./build/bundle.mjs";
import { preparedEngine } from "./build/engine.mjs";
import { BUNDLE, initialise } from "./build/initialise.mjs";
import { componentWithMemory } from "./build/snapshot.mjs";
import { typeCheck } from "./build/type-check.mjs";

const sdk = dirname(fileURLToPath(import.meta.url));

async function build(folder, out) {
  if (!existsSync(join(folder, "pack.ts"))) throw new Error(`there is no pack.ts in ${folder}`);
  const pack = await realpath(folder);
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "inlay-")));
  try {
    await typeCheck({ sdk, pack, scratch });
    await writeFile(join(scratch, BUNDLE), await bundle({ sdk, pack }));
    const engine = await preparedEngine(sdk);
    const component = componentWithMemory(engine.component, initialise(engine.folder, scratch));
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
