// What a pack's surroundings provide: the host's interface, and a console.

/** The `host` interface of `wit/pack.wit`, which documents each item. */
declare module "inlay:pack/host@0.1.1" {
  export type Kind =
    "absent" | "null" | "boolean" | "number" | "text" | "sequence" | "mapping" | "opaque" | "unknown" | "withheld";

  export class Value {
    static fromJson(json: string, parts: Value[]): Value;
    static concat(parts: Value[]): Value;
    kind(): Kind;
    isSecret(): boolean;
    dependencies(): string[];
    at(path: string): Value;
    select(path: string): [string, Value][];
    keys(): string[];
    length(): number;
    json(): string;
    reveal(): Value;
  }

  export class Output {
    set(path: string, to: Value): void;
    setDefault(path: string, to: Value): void;
    insert(path: string, item: Value): void;
    append(path: string, item: Value): void;
    ensure(path: string, item: Value): void;
    appendOnce(path: string, items: Value): void;
    prependOnce(path: string, items: Value): void;
    merge(path: string, given: Value): void;
    fill(path: string, given: Value): void;
    remove(path: string): void;
    makeSecret(path: string): void;
  }

  export class Target {
    type(): string;
    name(): string;
    context(): Value;
    findRelated(name: string, path: string, text: string): Value;
    props(): Value;
    options(): Value;
    keyOf(path: string): string | undefined;
    propOutput(key: string): Output;
    optionOutput(key: string): Output;
    violation(rule: string, path: string, message: string): void;
    undecided(rule: string, path: string): void;
    note(path: string, message: string): void;
    omit(): void;
  }

  export function log(message: string): void;
  export function fail(message: string): never;
}

/** Each method shows the user a line, through the host's log. */
interface Console {
  log(...parts: unknown[]): void;
  debug(...parts: unknown[]): void;
  info(...parts: unknown[]): void;
  warn(...parts: unknown[]): void;
  error(...parts: unknown[]): void;
}

declare var console: Console;
