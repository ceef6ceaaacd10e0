// Turns an exception into a message with the author's own files and lines.

import { show } from "./log.ts";

/** For a line of the bundle, each column at which a `file:line` starts. `build/bundle.mjs` writes it. */
declare const inlayOrigins: Record<string, [column: number, origin: string][]>;

const MOST_FRAMES = 8;

/** The message of `thrown`, then the author's frames, innermost first. */
export function explain(thrown: unknown): string {
  if (!(thrown instanceof Error)) return `the pack threw ${show(thrown, [])}; throw an \`Error\` to see its line`;
  const frames = [...(thrown.stack ?? "").matchAll(/inlay-bundle\.js:(\d+):(\d+)/g)].flatMap(([, line, column]) => {
    const spans = inlayOrigins[line ?? ""] ?? [];
    return (spans.findLast(([start]) => start <= Number(column)) ?? spans[0])?.[1] ?? [];
  });
  const lines = [...new Set(frames)].slice(0, MOST_FRAMES);
  const message = thrown.name === "Error" ? thrown.message : `${thrown.name}: ${thrown.message}`;
  const cause = thrown.cause instanceof Error ? `: ${thrown.cause.message}` : "";
  return `${message}${cause}${lines.length > 0 ? ` (at ${lines.join(", from ")})` : ""}`;
}
