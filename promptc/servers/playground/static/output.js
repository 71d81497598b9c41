// What a run gives: the answer, the trace tree, edits and test results.
import { drawDiagrams } from "./diagrams.js";
import { $, el, facts, plural, spent } from "./dom.js";
import { messageCard } from "./preview.js";
import { ask } from "./server.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
for (const tab of tabs) tab.onclick = () => showPanel(tab.dataset.panel);

export function showPanel(name) {
  for (const tab of tabs) $(tab.dataset.panel).hidden = (tab.ariaSelected = String(tab.dataset.panel === name)) === "false";
}

export function setBadge(name, text = "") {
  tabs.find((tab) => tab.dataset.panel === name).dataset.badge = text;
}

export function clear(...names) {
  for (const name of names) {
    $(name).replaceChildren();
    setBadge(name);
  }
}

function finding({ severity, file, line, message }) {
  const place = [file, line].filter(Boolean).join(":");
  return el(`p.finding.${severity === "error" ? "bad" : "warn"}`, {}, el("b", {}, severity), place && el("code", {}, place), message);
}

export function answerView(result) {
  const node = el("div.markdown");
  if (result.finishReason === "skipped") node.append(el("p.note", {}, "Skipped: the spec's condition is false."));
  else if (result.html === null) node.append(el("pre", {}, result.text));
  // The server's Markdown renderer has escaped all of the answer's own HTML.
  else node.innerHTML = result.html;
  for (const link of node.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noreferrer", title: link.href });
  node.append(...result.annotations.map(finding));
  drawDiagrams(node);
  return node;
}

function detailsOf({ detail, error }) {
  const texts = Object.entries({ arguments: detail.arguments, answer: detail.answer, result: detail.result, error });
  const cards = texts.filter(([, text]) => text).map(([role, content]) => messageCard({ role, content }));
  return [...(detail.messages ?? []).map((message) => messageCard(message)), ...cards];
}

/** Gives a function that takes each event of one run. */
export function traceTree() {
  const nodes = new Map();
  return (event) => {
    const parent = nodes.get(event.parent)?.children ?? $("trace");
    if (event.kind === "note") return parent.append(el("p.note", {}, event.label));
    if (!nodes.has(event.id)) {
      const node = { facts: el("span"), children: el("div.children"), body: el("div") };
      const summary = el("summary", {}, el("i", {}, event.kind), el("b", {}, event.label), node.facts);
      node.own = el("details.running", {}, summary, node.body);
      parent.append(el("div.span", {}, node.own, node.children));
      nodes.set(event.id, node);
      setBadge("trace", nodes.size);
    }
    if (!event.ended) return;
    const node = nodes.get(event.id);
    node.own.className = event.error ? "bad" : "";
    node.facts.textContent = facts(event.error && "failed", spent(event.usage), `${event.seconds.toFixed(2)} s`);
    // Long conversations are drawn only for the calls that the user opens.
    node.own.ontoggle = () => node.body.replaceChildren(...detailsOf(event));
    if (node.own.open) node.own.ontoggle();
  };
}

function diffView(edit) {
  const kinds = { "+": ".added", "-": ".removed", "@": ".hunk" };
  // Characters that hide or reorder text are spelt out, so that what is approved is what is seen.
  const visible = (line) => line.replace(/(?!\t)[\p{Cc}\p{Bidi_Control}]/gu, (mark) => `\\u{${mark.codePointAt(0).toString(16)}}`);
  const rows = edit.diff.split("\n").slice(2, -1).map((line) => el(`div${kinds[line[0]] ?? ""}`, {}, visible(line)));
  const checks = edit.checks.map((argv) => el("p.muted", {}, `Checked after writing with: ${argv.join(" ")}`));
  const head = el("header", {}, el("b", {}, visible(edit.path)), el("span", {}, edit.created ? "new file" : "changed"));
  return el("article.diff", {}, head, el("pre", {}, rows), checks);
}

export function showEdits({ edits, key }, onApplied) {
  if (!edits.length) return;
  const button = el("button.primary", {}, `Apply to ${plural(edits.length, "file")}`);
  const bar = el("div.actions", {}, button, el("span.muted", {}, "Nothing is written until you apply."));
  button.onclick = async () => {
    button.disabled = true;
    const outcome = await ask("apply", { key }).catch((error) => error);
    const written = (outcome.edits ?? []).filter((edit) => edit.applied).map((edit) => edit.path);
    const done = written.length > 0 && el("p.done", {}, `Wrote ${written.join(", ")}. To take it back, run promptc undo.`);
    bar.replaceWith(el("div", {}, done, outcome instanceof Error && el("pre.error", {}, outcome.message)));
    onApplied();
  };
  $("edits").replaceChildren(bar, ...edits.map(diffView));
  setBadge("edits", edits.length);
}

function verdictView({ status, check, reason }) {
  return el(`p.finding.${status === "passed" ? "good" : "bad"}`, {}, el("b", {}, status), check && el("code", {}, check), reason);
}

export function testView({ name, status, verdicts, faults, answer, usage }) {
  const passed = status === "passed";
  const summary = el("summary", {}, el("i", {}, status), el("b", {}, name), el("span", {}, spent(usage)));
  const body = [...verdicts.map(verdictView), ...faults.map((fault) => el("pre.error", {}, fault))];
  if (answer) body.push(messageCard({ role: "answer", content: answer }));
  return el("div.span", {}, el(`details.${passed ? "good" : "bad"}`, { open: !passed }, summary, body));
}
