// Stands in for Wizer, and keeps what componentize-js gives that: `node record.mjs FOLDER WIZER_ARGUMENTS...`.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINDINGS, ENGINE, INITIALISERS, initialise, VARIABLES } from "./initialise.mjs";
import { moduleWithMemory } from "./snapshot.mjs";

/** The variables by which componentize-js tells the engine of the contract. */
const CONTRACT_VARIABLE = /^(DEBUG|SOURCE_NAME|EXPORT|IMPORT|FEATURE_)/;

const flag = (start) => process.argv.find((argument) => argument.startsWith(start)).slice(start.length);
const [folder, engine] = [process.argv[2], process.argv.at(-1)];

copyFileSync(engine, join(folder, ENGINE));
copyFileSync(join(flag("--dir="), BINDINGS), join(folder, BINDINGS));
const variables = Object.entries(process.env).filter(([name]) => CONTRACT_VARIABLE.test(name));
writeFileSync(join(folder, VARIABLES), JSON.stringify(Object.fromEntries(variables.sort())));
writeFileSync(flag("-o="), moduleWithMemory(readFileSync(engine), initialise(folder, folder), INITIALISERS));
