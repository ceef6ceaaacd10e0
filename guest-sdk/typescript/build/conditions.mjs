// Finds `if (output)`. An `Output` is an object, so JavaScript takes it for true, and the compiler has no objection.

import { relative, sep } from "node:path";
import { SyntaxKind } from "typescript/ast";
import { API } from "typescript/sync";

/** A message for each place in the author's files of `project` at which an `Output` is a condition. */
export function outputsAsConditions({ project, pack, sdk }) {
  const api = new API({ cwd: pack });
  try {
    const [{ program, checker }] = api.createSnapshot({ openProjects: [project] }).getProjects();
    const isAuthors = (name) => !name.includes("/node_modules/") && !name.startsWith(sdk + sep);
    const messages = [];
    for (const name of program.getSourceFileNames().filter(isAuthors)) {
      const file = program.getSourceFile(name);
      for (const condition of conditionsIn(file)) {
        if (checker.getTypeAtLocation(condition).getSymbol()?.name !== "Output") continue;
        const line = file.text.slice(0, condition.end).split("\n").length;
        const advice = "an Output is always true, whatever it holds. Test its value inside `map`, or use `get()`";
        messages.push(`${relative(pack, name)}:${line}: ${advice}`);
      }
    }
    return messages;
  } finally {
    api.close();
  }
}

/** Every expression below `root` that is asked whether it is true. */
function conditionsIn(root) {
  const conditions = new Set();
  const isLogic = (node) =>
    [SyntaxKind.AmpersandAmpersandToken, SyntaxKind.BarBarToken].includes(node.operatorToken?.kind);
  function add(node) {
    if (node.kind === SyntaxKind.ParenthesizedExpression) add(node.expression);
    else if (isLogic(node)) add(node.right);
    else conditions.add(node);
  }
  function visit(node) {
    const statements = [SyntaxKind.IfStatement, SyntaxKind.WhileStatement, SyntaxKind.DoStatement];
    if (statements.includes(node.kind)) add(node.expression);
    else if (node.condition) add(node.condition);
    else if (isLogic(node)) add(node.left);
    else if (node.operator === SyntaxKind.ExclamationToken) add(node.operand);
    node.forEachChild(visit);
  }
  visit(root);
  return conditions;
}
