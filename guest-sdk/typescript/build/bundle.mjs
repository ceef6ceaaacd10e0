// Joins a pack, its libraries and the SDK into one module.

import { SourceMap } from "node:module";
import { join, resolve, sep } from "node:path";
import { build } from "esbuild";
import { withPropertiesSpelt } from "./patterns.mjs";

/** The module's text. It ends with the table through which `src/failure.ts` finds the author's lines. */
export async function bundle({ sdk, pack }) {
  // `require` puts off the author's top-level code until `serve` can catch what it throws.
  const contents = `import { serve } from "inlay-sdk-exports";
    export const { describe, transform } = serve(() => require("./pack.ts").default);`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: pack },
    absWorkingDir: pack,
    alias: { "inlay-sdk": join(sdk, "src/index.ts"), "inlay-sdk-exports": join(sdk, "src/exports.ts") },
    external: ["inlay:pack/*"],
    bundle: true,
    format: "esm",
    target: "es2023",
    outfile: "bundle.js",
    sourcemap: "external",
    write: false,
    logLevel: "silent",
  });
  const text = (ending) => outputFiles.find((file) => file.path.endsWith(ending)).text;
  const isAuthors = (source) =>
    source !== "<stdin>" && !source.includes("node_modules/") && !resolve(pack, source).startsWith(sdk + sep);
  const table = origins(text(".js"), new SourceMap(JSON.parse(text(".map"))), isAuthors);
  return `${withPropertiesSpelt(text(".js"))}\nglobalThis.inlayOrigins = ${JSON.stringify(table)};\n`;
}

/** For each line of `code` that the author wrote, the columns at which its `file:line` changes. All count from 1. */
function origins(code, map, isAuthors) {
  const table = {};
  for (const [line, text] of code.split("\n").entries()) {
    const spans = [];
    for (let column = 0; column < text.length; column++) {
      const { generatedLine, originalSource, originalLine } = map.findEntry(line, column);
      if (generatedLine !== line) continue;
      if (!originalSource || !isAuthors(originalSource)) break;
      const origin = `${originalSource}:${originalLine + 1}`;
      if (spans.at(-1)?.[1] !== origin) spans.push([column + 1, origin]);
    }
    if (spans.length > 0) table[line + 1] = spans;
  }
  return table;
}
