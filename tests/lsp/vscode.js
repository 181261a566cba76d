// Prints as JSON what the extension makes of the lines on standard input: each one's tokens, and what Enter adds to it.

const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");

const load = createRequire(join(__dirname, "../../editors/vscode/package.json"));
const { Registry, INITIAL } = load("vscode-textmate");
const { loadWASM, OnigScanner, OnigString } = load("vscode-oniguruma");
const { enterRules } = load("./enter");

const grammars = {
  "source.lark": load("./lark.tmLanguage.json"),
  "source.python": load("tm-grammars/grammars/python.json"),
};
const onigLib = loadWASM(readFileSync(load.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => ({
  createOnigScanner: (patterns) => new OnigScanner(patterns),
  createOnigString: (text) => new OnigString(text),
}));

new Registry({ onigLib, loadGrammar: async (scope) => grammars[scope] }).loadGrammar("source.lark").then((grammar) => {
  let stack = INITIAL;
  const lines = readFileSync(0, "utf8").split("\n").map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    return {
      tokens: tokens.map(({ startIndex, endIndex, scopes }) => [line.slice(startIndex, endIndex).trim(), scopes.at(-1)]),
      enter: enterRules.find((rule) => rule.beforeText.test(line))?.appendText ?? "",
    };
  });
  console.log(JSON.stringify(lines));
});
