// Starts `aocdsl lsp` for language files, and one more server for each language in the setting `aocdsl.programs`.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { enterRules } = require("./enter");

let clients = [];
let waiting = []; // Servers that start when their first file is opened.

function server(name, selector, extra) {
  const settings = vscode.workspace.getConfiguration("aocdsl");
  const run = { command: settings.get("command"), args: ["lsp", ...extra, ...settings.get("arguments")] };
  return { selector, client: new LanguageClient("aocdsl", name, run, { documentSelector: [selector] }) };
}

function startFor(document) {
  for (const each of waiting.filter(({ selector }) => vscode.languages.match(selector, document))) {
    waiting = waiting.filter((other) => other !== each);
    clients.push(each.client);
    each.client.start().catch(() => {
      const advice = "Install aocdsl with the extra lsp, and put its path in the setting aocdsl.command.";
      vscode.window.showErrorMessage(`${each.client.name} did not start. ${advice}`);
    });
  }
}

async function restart() {
  await deactivate();
  const programs = Object.entries(vscode.workspace.getConfiguration("aocdsl").get("programs"));
  waiting = [
    server("aocdsl", { language: "lark" }, []),
    ...programs.map(([pattern, language]) => server(`aocdsl (${language})`, { pattern }, [`--language=${language}`])),
  ];
  vscode.workspace.textDocuments.forEach(startFor);
}

function runAllExamples() {
  return vscode.commands.executeCommand("aocdsl.runExamples", vscode.window.activeTextEditor.document.uri.toString());
}

function activate(context) {
  const onEnterRules = enterRules.map(({ beforeText, appendText }) => ({
    beforeText,
    action: { indentAction: vscode.IndentAction.None, appendText },
  }));
  context.subscriptions.push(
    vscode.languages.setLanguageConfiguration("lark", { onEnterRules }),
    vscode.commands.registerCommand("aocdsl.runAllExamples", runAllExamples),
    vscode.commands.registerCommand("aocdsl.restart", restart),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("aocdsl") && restart()),
  );
  return restart();
}

function deactivate() {
  return Promise.allSettled(clients.splice(0).map((client) => client.dispose()));
}

module.exports = { activate, deactivate };
