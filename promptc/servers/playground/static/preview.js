// The request: its messages, and where its tokens go.
import { $, dollars, el, facts, number, plural } from "./dom.js";

const ROLE_COLOURS = { system: 0, developer: 0, user: 1, assistant: 2, tool: 2, tools: 3, schema: 3, framing: 3 };
const BLOCK_COLOURS = [4, 5, 6, 7];

function part(piece) {
  if ("text" in piece) return el("pre", {}, piece.text);
  const url = piece.image_url?.url ?? "";
  if (url.startsWith("data:image/")) return el("img", { src: url, alt: "Attached image" });
  return el("pre.muted", {}, `[${piece.type.replace("_url", "")}] ${url || (piece.file?.filename ?? "")}`);
}

export function messageCard(message, tokens) {
  const content = typeof message.content === "string" ? [{ text: message.content }] : (message.content ?? []);
  const calls = (message.tool_calls ?? []).map(({ function: call }) => el("pre.muted", {}, `${call.name} ${call.arguments}`));
  const head = el("header", {}, el("b", {}, message.role), tokens && el("span", {}, plural(tokens, "token")));
  return el(`article.message.c${ROLE_COLOURS[message.role] ?? 3}`, {}, head, content.map(part), calls);
}

function tokenBar({ shares, tokens, ceiling }) {
  const bar = el("div.bar");
  const legend = el("div.legend");
  let blocks = 0;
  for (const share of shares.filter((share) => share.tokens > 0)) {
    const colour = "flex" in share ? BLOCK_COLOURS[blocks++ % BLOCK_COLOURS.length] : ROLE_COLOURS[share.name];
    const piece = el(`span.c${colour}`, { title: `${share.name}: ${plural(share.tokens, "token")}` });
    piece.style.flexGrow = share.tokens;
    bar.append(piece);
    const name = share.flex ? `${share.name} (flex ${share.flex})` : share.name;
    legend.append(el(`span.c${colour}`, {}, `${name} `, el("b", {}, number(share.tokens))));
  }
  // A request that takes a sliver of its ceiling would leave nothing to see.
  if (ceiling && tokens > ceiling / 10) bar.appendChild(el("span.free")).style.flexGrow = Math.max(0, ceiling - tokens);
  return [bar, legend];
}

function card(label, ...content) {
  return el("article.message.c3", {}, el("header", {}, el("b", {}, label)), ...content);
}

function task(one) {
  const size = one.messages && (one.ceiling ? `${number(one.tokens)} of ${plural(one.ceiling, "token")}` : plural(one.tokens, "token"));
  const what = { each: one.pending ? "each" : `each of ${plural(one.items, "item")}`, skip: "skipped: its condition is false" };
  const head = el("h3", {}, one.title, el("span", {}, facts(one.model ?? what[one.action] ?? one.action, size)));
  const node = el("div.task", {}, head, one.pending && el("p.muted", {}, "Compiled again once its steps have run."));
  if (one.messages) {
    node.append(...tokenBar(one), ...one.messages.map((message, index) => messageCard(message, one.messageTokens[index])));
    const tools = one.tools.map((tool) => el("code", { title: tool.description }, tool.name));
    if (tools.length) node.append(card("tools", el("div.chips", {}, tools)));
    if (one.schema) node.append(card("schema", el("pre", {}, JSON.stringify(one.schema, null, 2))));
  } else if (one.text || one.argv.length) {
    node.append(card(one.action, el("pre", {}, one.text || JSON.stringify(one.argv))));
  }
  if (one.hiddenItems) node.append(el("p.muted", {}, `${plural(one.hiddenItems, "more item")} not shown.`));
  return node;
}

let shown = "";

export function showPlan(plan) {
  showFault("");
  // Drawing the same again would drop the user's selection.
  if (shown === (shown = JSON.stringify(plan))) return;
  $("total").textContent = plan ? facts(plural(plan.tokens, "token"), dollars(plan.cost)) : "";
  $("preview").replaceChildren(...(plan ? [...plan.notes.map((note) => el("p.note", {}, note)), ...plan.tasks.map(task)] : []));
}

/** The last request that compiled stays in sight, dimmed. */
export function showFault(message, className = "error") {
  Object.assign($("fault"), { textContent: message, hidden: !message, className });
  $("preview").classList.toggle("stale", Boolean(message));
}
