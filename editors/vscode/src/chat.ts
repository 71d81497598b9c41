// The participant @promptc and the tool #promptc.

import * as vscode from "vscode";
import { Outcome, Server } from "./server";

type File = string | { path: string; content: string };

// VS Code attaches the open file and its own instruction files unasked.
const UNASKED = /^vscode\.(implicit|prompt|instructions)/;

export function chatHandler(server: Server): vscode.ChatRequestHandler {
  return async (request, context, stream, token) => {
    const earlier = context.history.flatMap((each) => ("result" in each && each.result.metadata) || []) as Outcome[];
    const editor = vscode.window.activeTextEditor;
    const open = ["file", "untitled"].includes(editor?.document.uri.scheme ?? "") ? editor : undefined;
    const turn = {
      text: request.command ? `/${request.command} ${request.prompt}` : request.prompt,
      history: earlier.flatMap((each) => [
        { role: "user", content: each.question ?? "" },
        { role: "assistant", content: each.text },
      ]),
      spec: request.command ? null : earlier.at(-1)?.picked,
      editor: open?.document.getText(),
      selection: open?.document.getText(open.selection),
      editorPath: open?.document.uri.fsPath,
      files: [...request.references]
        .sort((a, b) => (a.range?.[0] ?? -1) - (b.range?.[0] ?? -1))
        .flatMap((each) => (UNASKED.test(each.id) ? [] : referenced(each))),
    };
    const tools = vscode.lm.tools
      .filter((tool) => request.toolReferences.some((each) => each.name === tool.name))
      .map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    const outcome = await server.run(
      { turn, tools },
      {
        token,
        toolInvocationToken: request.toolInvocationToken,
        progress({ text, status, note }) {
          if (text) stream.markdown(text);
          if (status) stream.progress(status);
          if (note) stream.markdown(new vscode.MarkdownString("\n\n> ").appendText(note).appendMarkdown("\n\n"));
        },
      },
    );
    if (outcome.error) return { errorDetails: { message: outcome.error } };
    return outcome.dismissed ? {} : { metadata: outcome };
  };
}

function referenced({ id, value }: vscode.ChatPromptReference): File[] {
  if (typeof value === "string") return [{ path: id, content: value }];
  const uri = value instanceof vscode.Location ? value.uri : value;
  if (!(uri instanceof vscode.Uri)) return [];
  const document = vscode.workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
  if (document && (document.isDirty || uri.scheme !== "file")) {
    return [{ path: vscode.workspace.asRelativePath(uri, false), content: document.getText() }];
  }
  return [uri.fsPath];
}

export function specTool(server: Server): vscode.LanguageModelTool<{ spec: string; vars?: object; files?: string[] }> {
  return {
    prepareInvocation: ({ input }) => ({
      confirmationMessages: {
        title: "Run a promptc spec",
        message: new vscode.MarkdownString().appendCodeblock(JSON.stringify(input, null, 2), "json"),
      },
    }),
    async invoke({ input: { spec, vars, files } }, token) {
      const outcome = await server.run({ spec, vars, files }, { token, progress() {} });
      if (outcome.error) throw new Error(outcome.error);
      return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(outcome.text)]);
    },
  };
}
