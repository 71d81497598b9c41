// Read-only editors for the compiled messages and for a run's answer.

import { basename } from "node:path";
import * as vscode from "vscode";
import { reason, Server } from "./server";

export const SCHEME = "promptc";
const PAUSE_MS = 100;

export class Views implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly answers = new Map<string, string>();
  private timer?: NodeJS.Timeout;
  private runs = 0;

  constructor(private readonly server: Server) {}

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    if (uri.authority === "answer") return this.answers.get(uri.query) ?? "";
    try {
      const client = await this.server.client();
      const spec = await vscode.workspace.openTextDocument(vscode.Uri.file(uri.query));
      return (await client.sendRequest<{ text: string }>("promptc/preview", { uri: spec.uri.toString() })).text;
    } catch (error) {
      return reason(error);
    }
  }

  async preview(spec = vscode.window.activeTextEditor?.document.uri): Promise<void> {
    if (spec) await show("compiled", `${basename(spec.fsPath)} (compiled)`, spec.fsPath);
  }

  refreshPreviews(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      for (const { uri } of vscode.workspace.textDocuments) {
        if (uri.scheme === SCHEME && uri.authority === "compiled") this.changed.fire(uri);
      }
    }, PAUSE_MS);
  }

  forget({ scheme, authority, query }: vscode.Uri): void {
    if (scheme === SCHEME && authority === "answer") this.answers.delete(query);
  }

  async run(target?: vscode.Uri, selected?: unknown): Promise<void> {
    const one = target instanceof vscode.Uri ? target : vscode.window.activeTextEditor?.document.uri;
    const uris = Array.isArray(selected) && selected.length ? (selected as vscode.Uri[]) : one ? [one] : [];
    const files = uris.filter((uri) => uri.scheme === "file").map((uri) => uri.fsPath);
    await this.server.client();
    // A run reads files from disk, as a task does.
    await vscode.workspace.saveAll(false);
    const key = String(++this.runs);
    let shown: Promise<vscode.Uri> | undefined;
    const append = (text: string) => {
      this.answers.set(key, (this.answers.get(key) ?? "") + text);
      void (shown ??= show("answer", `answer ${key}.md`, key)).then((uri) => this.changed.fire(uri));
    };
    const options = { location: vscode.ProgressLocation.Notification, title: "promptc", cancellable: true };
    const outcome = await vscode.window.withProgress(options, (bar, token) =>
      this.server.run(
        { files },
        {
          token,
          progress: ({ text, status, note }) => {
            if (text) append(text);
            if (status) bar.report({ message: status });
            if (note) append(`${this.answers.has(key) ? "\n" : ""}> ${note}\n\n`);
          },
        },
      ),
    );
    if (outcome.error) {
      append(`${this.answers.has(key) ? "\n\n" : ""}${outcome.error}\n`);
      void vscode.window.showErrorMessage("promptc: the run failed. Its answer says why.");
    }
  }
}

async function show(authority: string, title: string, query: string): Promise<vscode.Uri> {
  const uri = vscode.Uri.from({ scheme: SCHEME, authority, path: `/${title}`, query });
  // An answer gives way to the next one; the compiled messages stay.
  const preview = authority === "answer";
  await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview });
  return uri;
}
