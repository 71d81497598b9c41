// The connection to `promptc lsp`, which does all the work.

import { homedir } from "node:os";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

export interface Progress {
  text?: string;
  status?: string;
  note?: string;
}

export interface Outcome {
  text: string;
  question?: string;
  picked?: string | null;
  error?: string;
  dismissed?: boolean;
}

export interface Listener {
  progress(progress: Progress): void;
  token: vscode.CancellationToken;
  toolInvocationToken?: vscode.ChatParticipantToolToken;
}

type Question = { run?: number } & (
  | { kind: "pick"; title: string; items: vscode.QuickPickItem[] }
  | { kind: "input"; title: string; prompt: string }
  | { kind: "tool"; name: string; input: object }
  | { kind: "unsaved" }
);

export class Server {
  private started?: Promise<LanguageClient>;
  private log?: vscode.OutputChannel;
  private readonly listeners = new Map<number | undefined, Listener>();
  private runs = 0;

  /** The only way to the program, so that nothing can start it in an untrusted workspace. */
  async client(): Promise<LanguageClient> {
    if (!vscode.workspace.isTrusted) {
      throw new Error("promptc runs nothing until you trust this workspace.");
    }
    return (this.started ??= this.start());
  }

  async stop(): Promise<void> {
    const started = this.started;
    this.started = undefined;
    await started?.then((client) => client.dispose()).catch(() => undefined);
  }

  async run(job: object, listener: Listener): Promise<Outcome> {
    const run = ++this.runs;
    this.listeners.set(run, listener);
    try {
      return await (await this.client()).sendRequest<Outcome>("promptc/run", { ...job, run }, listener.token);
    } catch (error) {
      return listener.token.isCancellationRequested ? { text: "", dismissed: true } : { text: "", error: reason(error) };
    } finally {
      this.listeners.delete(run);
    }
  }

  private async start(): Promise<LanguageClient> {
    const command = vscode.workspace.getConfiguration("promptc").get<string>("path") || "promptc";
    const client = new LanguageClient(
      "promptc",
      // Started outside the workspace, where Windows would look for the program first.
      { command, args: ["lsp"], options: { cwd: homedir() } },
      {
        documentSelector: [{ scheme: "file", language: "promptc" }],
        outputChannel: (this.log ??= vscode.window.createOutputChannel("promptc")),
      },
    );
    client.onNotification("promptc/progress", (progress: Progress & { run: number }) =>
      this.listeners.get(progress.run)?.progress(progress),
    );
    client.onRequest("promptc/ask", async (question: Question) =>
      (await answer(question, this.listeners.get(question.run))) ?? null,
    );
    try {
      await client.start();
    } catch (error) {
      throw new Error(`Cannot start "${command} lsp". Install promptc, or set promptc.path. (${reason(error)})`);
    }
    return client;
  }
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

async function answer(question: Question, listener?: Listener): Promise<unknown> {
  const token = listener?.token;
  switch (question.kind) {
    case "pick": {
      const options = { title: question.title, matchOnDescription: true, ignoreFocusOut: true };
      return (await vscode.window.showQuickPick(question.items, options, token))?.label;
    }
    case "input":
      return vscode.window.showInputBox({ title: question.title, prompt: question.prompt, ignoreFocusOut: true }, token);
    case "unsaved":
      return vscode.workspace.textDocuments.filter((each) => each.isDirty).map((each) => each.uri.fsPath);
    case "tool":
      try {
        const options = { input: question.input, toolInvocationToken: listener?.toolInvocationToken };
        const { content } = await vscode.lm.invokeTool(question.name, options, token);
        return { text: content.map(partText).join("") };
      } catch (error) {
        return { error: reason(error) };
      }
  }
}

function partText(part: unknown): string {
  if (part instanceof vscode.LanguageModelTextPart) return part.value;
  return part instanceof vscode.LanguageModelPromptTsxPart ? JSON.stringify(part.value) : "";
}
