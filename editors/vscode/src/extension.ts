import * as vscode from "vscode";
import { chatHandler, specTool } from "./chat";
import { reason, Server } from "./server";
import { SCHEME, Views } from "./views";

const server = new Server();

export function activate(context: vscode.ExtensionContext): void {
  const views = new Views(server);
  const start = () => {
    if (vscode.workspace.isTrusted) server.client().catch((error) => vscode.window.showErrorMessage(reason(error)));
  };
  const restart = () => server.stop().then(start);
  context.subscriptions.push(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, views),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.languageId === "promptc") views.refreshPreviews();
    }),
    vscode.workspace.onDidSaveTextDocument(() => views.refreshPreviews()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => views.forget(uri)),
    vscode.workspace.onDidGrantWorkspaceTrust(start),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("promptc.path") && restart()),
    vscode.commands.registerCommand("promptc.run", (target, selected) => views.run(target, selected)),
    vscode.commands.registerCommand("promptc.preview", (spec) => views.preview(spec)),
    vscode.commands.registerCommand("promptc.restart", restart),
    vscode.commands.registerCommand("promptc.clearFindings", async () =>
      (await server.client()).sendNotification("promptc/clearFindings", {}),
    ),
    vscode.chat.createChatParticipant("promptc.chat", chatHandler(server)),
    vscode.lm.registerTool("promptc_run", specTool(server)),
  );
  start();
}

export function deactivate(): Promise<void> {
  return server.stop();
}
