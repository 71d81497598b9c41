// Sends one turn through the built extension's chat handler to the real `promptc lsp`, and prints what it shows.
// Only the `vscode` module is a stand-in. Usage: node chat-turn.cjs PROMPTC TURN_JSON, in the workspace.

const Module = require("node:module");
const { pathToFileURL } = require("node:url");

const [program, given] = process.argv.slice(2);
const turn = JSON.parse(given);
const disposable = () => ({ dispose() {} });
const orElse = (known, make) => new Proxy(known, { get: (target, name) => (name in target ? target[name] : make(name)) });
const namespace = (known) => orElse(known, () => disposable);
let handler;

class Uri {
  constructor(fsPath) {
    Object.assign(this, { scheme: "file", fsPath });
  }
  static file = (path) => new Uri(path);
  toString() {
    return pathToFileURL(this.fsPath).href;
  }
}

const vscode = {
  version: "1.100.0",
  env: { appName: "stand-in", language: "en" },
  Uri,
  EventEmitter: class {
    event = disposable;
    fire() {}
    dispose() {}
  },
  chat: { createChatParticipant: (_, given) => (handler = given) },
  lm: namespace({ tools: [] }),
  commands: namespace({}),
  languages: namespace({ createDiagnosticCollection: () => namespace({}) }),
  window: namespace({
    activeTextEditor: undefined,
    visibleTextEditors: [],
    tabGroups: namespace({ all: [] }),
    createOutputChannel: () => orElse({}, () => (text) => text && console.error(text)),
    showErrorMessage: async (text) => console.error(text),
  }),
  workspace: namespace({
    isTrusted: turn.trusted ?? true,
    textDocuments: [],
    notebookDocuments: [],
    workspaceFolders: [{ uri: new Uri(process.cwd()), name: "workspace", index: 0 }],
    getConfiguration: () => ({ get: (name, otherwise) => (name === "path" ? program : otherwise) }),
    createFileSystemWatcher: () => namespace({}),
  }),
};
const classes = `CallHierarchyItem CancellationError CodeAction CodeActionKind CodeLens CompletionItem Diagnostic
  DiagnosticSeverity Disposable DocumentLink InlayHint Location SymbolInformation TypeHierarchyItem`;
for (const name of classes.split(/\s+/)) vscode[name] = class {};

const load = Module._load;
Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));
const extension = require("../dist/extension.js");

(async () => {
  extension.activate({ subscriptions: [] });
  let shown = "";
  const references = (turn.files ?? []).map((path) => ({ id: "vscode.file", value: new Uri(path) }));
  const request = { command: turn.command, prompt: turn.prompt, references, toolReferences: [] };
  const stream = { markdown: (text) => (shown += text), progress() {} };
  const token = { isCancellationRequested: false, onCancellationRequested: disposable };
  const result = await handler(request, { history: [] }, stream, token);
  await extension.deactivate();
  console.log(JSON.stringify({ shown, result }));
  process.exit();
})();
