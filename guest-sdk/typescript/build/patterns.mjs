// Spells out `\p{...}` in regular expressions. The engine in a pack has no Unicode tables.

import { parse } from "acorn";
import { simple } from "acorn-walk";
import rewritePattern from "regexpu-core";

/** `code`, with each such literal rewritten on its own line. */
export function withPropertiesSpelt(code) {
  const hasProperty = /\\p\{/i;
  if (!hasProperty.test(code)) return code;
  const literals = [];
  simple(parse(code, { ecmaVersion: "latest", sourceType: "module" }), { Literal: (node) => literals.push(node) });
  let spelt = code;
  for (const { regex, start, end } of literals.sort((one, other) => other.start - one.start)) {
    if (!regex || !hasProperty.test(regex.pattern)) continue;
    const pattern = rewritePattern(regex.pattern, regex.flags, { unicodePropertyEscapes: "transform" });
    spelt = `${spelt.slice(0, start)}/${pattern}/${regex.flags}${spelt.slice(end)}`;
  }
  return spelt;
}
