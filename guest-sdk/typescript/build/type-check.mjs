// Runs the TypeScript compiler over a pack.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { outputsAsConditions } from "./conditions.mjs";

/** Throws the compiler's errors, if it has any. The pack's own `tsconfig.json` overrides the SDK's options. */
export async function typeCheck({ sdk, pack, scratch }) {
  const bases = [join(sdk, "tsconfig.pack.json"), join(pack, "tsconfig.json")].filter((file) => existsSync(file));
  const project = join(scratch, "tsconfig.json");
  await writeFile(project, JSON.stringify({ extends: bases, files: [join(pack, "pack.ts")] }));
  const compiler = join(sdk, "node_modules/typescript/bin/tsc");
  const run = spawnSync(process.execPath, [compiler, "--project", project], { cwd: pack, encoding: "utf8" });
  if (run.error) throw run.error;
  if (run.status !== 0) throw new Error(`the pack has type errors\n${run.stdout}${run.stderr}`.trimEnd());
  const mistakes = outputsAsConditions({ project, pack, sdk });
  if (mistakes.length > 0) throw new Error(mistakes.join("\n"));
}
