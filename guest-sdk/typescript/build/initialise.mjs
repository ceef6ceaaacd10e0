// Runs a pack's top-level code in the JavaScript engine.
//
// Wizer does this for componentize-js, but compiles the whole engine first, and shows it the real clock, randomness and
// temporary folders. Those end up in its memory, so that it never gives the same bytes twice.

import { openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { WASI } from "node:wasi";

/** The file of a pack's code. */
export const BUNDLE = "inlay-bundle.js";
/** The files in the engine's folder. */
export const [ENGINE, BINDINGS, VARIABLES] = ["engine.wasm", "initializer.js", "variables.json"];
/** The exports that `initialise` calls, and that nothing may call again. */
export const INITIALISERS = ["_initialize", "componentize.wizer"];

/** The memory of the engine in the folder `engine`, once it has run the bundle in the folder `sources`. */
export function initialise(engine, sources) {
  // The engine reads its arguments from standard input.
  const input = join(sources, "arguments");
  writeFileSync(input, `--initializer-script-path /engine/${BINDINGS} --strip-path-prefix /sources/ ${BUNDLE}`);
  const wasi = new WASI({
    version: "preview1",
    env: JSON.parse(readFileSync(join(engine, VARIABLES), "utf8")),
    preopens: { "/engine": engine, "/": sources },
    stdin: openSync(input),
    stdout: 2,
    returnOnExit: false,
  });
  const module = new WebAssembly.Module(readFileSync(join(engine, ENGINE)));
  const memory = () => new Uint8Array(instance.exports.memory.buffer);
  const imports = { ...refusals(module), wasi_snapshot_preview1: repeatable(wasi.wasiImport, memory) };
  const instance = new WebAssembly.Instance(module, imports);
  wasi.initialize(instance);
  instance.exports["componentize.wizer"]();
  return memory();
}

/** For each import of `module`, a function that throws. */
function refusals(module) {
  const imports = {};
  for (const { module: owner, name } of WebAssembly.Module.imports(module)) {
    imports[owner] ??= {};
    imports[owner][name] = () => {
      throw new Error(`top-level code cannot use \`${name}\` of ${owner}`);
    };
  }
  return imports;
}

/** `system`, with the same answers on every machine and every day. */
function repeatable(system, memory) {
  const fill = (address, length, byte) => void memory().fill(byte, address, address + length);
  const SUCCESS = 0;
  return {
    ...system,
    clock_time_get(_clock, _precision, time) {
      fill(time, 8, 1);
      return SUCCESS;
    },
    random_get(address, length) {
      fill(address, length, 1);
      return SUCCESS;
    },
    // What standard error is, such as a terminal or a pipe.
    fd_fdstat_get(file, status) {
      if (file > 2) return system.fd_fdstat_get(file, status);
      fill(status, 24, 0);
      return SUCCESS;
    },
    path_filestat_get(folder, flags, path, length, status) {
      const error = system.path_filestat_get(folder, flags, path, length, status);
      // The device and the inode, and the three times.
      fill(status, 16, 0);
      fill(status + 40, 24, 0);
      return error;
    },
  };
}
