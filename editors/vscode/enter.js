// What Enter adds after a `//@` line. A rule of VS Code's can only add fixed text, so each depth has its own.

const DEEPEST = 48;
const STEP = 4;
const OPENS_BLOCK = /(?![|<#])[^#]*[:([{]\s*(#.*)?$/; // A line of an example's program or input opens none.

function rule(depth, rest, deeper) {
  return { beforeText: new RegExp(`^\\s*//@ {${depth}}(?! )${rest}`), appendText: "//@" + " ".repeat(depth + deeper) };
}

exports.enterRules = Array.from({ length: DEEPEST }, (_, depth) => [
  rule(depth, OPENS_BLOCK.source, STEP),
  rule(depth, "", 0),
]).flat();
