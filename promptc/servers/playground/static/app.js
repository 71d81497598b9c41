// The page: picks a spec, keeps the preview in step with the form, and starts runs.
import { $, el, facts, plural, spent } from "./dom.js";
import { chatForm, specForm } from "./form.js";
import { answerView, clear, setBadge, showEdits, showPanel, testView, traceTree } from "./output.js";
import { showFault, showPlan } from "./preview.js";
import { ask, lines } from "./server.js";

const CHAT = "/chat";
const PAUSE_MS = 600;

const history = [];
let library = { specs: [] };
let form, formSource, running, pause;
let picked = "";

function listSpecs() {
  const wanted = $("filter").value.toLowerCase();
  const link = (id, text, title) => el("a", { href: `#${encodeURIComponent(id)}`, title, ariaCurrent: String(id === picked) }, text);
  const nodes = [link(CHAT, "Chat", "Try a chat turn")];
  let heading;
  for (const spec of library.specs.filter((spec) => `${spec.id} ${spec.title}`.toLowerCase().includes(wanted))) {
    const group = spec.builtIn ? "built in" : spec.group || "workspace";
    if (group !== heading) nodes.push(el("h4", {}, (heading = group)));
    nodes.push(link(spec.id, spec.id, spec.title || spec.description));
    nodes.at(-1).classList.toggle("bad", spec.faulty);
  }
  const drawn = el("div", {}, nodes);
  if (drawn.innerHTML !== $("specs").innerHTML) $("specs").replaceChildren(...nodes);
}

/** Reads the specs again. The form keeps what the user typed. */
async function refresh() {
  const id = picked;
  try {
    const describing = id === CHAT ? { title: "Chat", description: "A turn as the terminal and the editor send it." } : ask(`specs/${encodeURIComponent(id)}`);
    const [listed, spec] = await Promise.all([ask("specs"), Promise.resolve(describing).catch((error) => ({ id, error }))]);
    if (id !== picked) return;
    library = listed;
    listSpecs();
    showSpec(spec);
    if (spec.error) throw spec.error;
    preview(false);
  } catch (error) {
    showFault(error.message);
  }
}

function showSpec(spec) {
  $("title").textContent = spec.title || spec.id;
  $("path").textContent = spec.path ?? "";
  $("description").textContent = spec.description ?? "";
  $("test").hidden = !spec.hasTests;
  $("forget").hidden = picked !== CHAT;
  const source = JSON.stringify(picked === CHAT ? library : [spec.parameters, spec.files]);
  if (spec.error || source === formSource) return;
  const typed = [...$("fields").querySelectorAll("[data-typed]")];
  form = picked === CHAT ? chatForm(library, history) : specForm(spec);
  formSource = source;
  setRunning(Boolean(running));
  $("fields").replaceChildren(...form.fields);
  for (const { name, type, value, checked } of typed) {
    const input = $("form").elements.namedItem(name);
    if (input?.type === type) Object.assign(input, { value, checked }).dataset.typed = "";
  }
}

let latest = 0;

/** With `typing`, the server uses the spec as it last read it, which is quicker. */
async function preview(typing) {
  if (!form) return;
  const [number, asked, body] = [++latest, form, { ...form.read(), typing }];
  // A required field that is still blank shows as its name, where the spec takes that.
  const blanks = form.blanks().map((input) => input.ariaLabel);
  for (const name of blanks) body.turn ? (body.turn.text = `⟨${name}⟩`) : (body.vars[name] = `⟨${name}⟩`);
  const plan = await ask("preview", body).catch((error) => error);
  if (number !== latest || asked !== form) return;
  if (!(plan instanceof Error)) showPlan(plan);
  else if (blanks.length && plan.message.includes("⟨")) showFault(`Fill in ${blanks.join(", ")}.`, "note");
  else showFault(plan.message);
}

let unseen = false;
let following = false;

/** One preview of a keystroke is under way at a time, and the next takes whatever has been typed meanwhile. */
async function followTyping() {
  unseen = true;
  clearTimeout(pause);
  if (following) return;
  following = true;
  while (unseen) {
    unseen = false;
    await preview(true);
  }
  following = false;
  pause = setTimeout(() => preview(false), PAUSE_MS);
}

/** Runs `work`, which gives the status to show. One thing runs at a time. */
async function whileRunning(panel, work) {
  if (running || !form) return;
  const mine = (running = new AbortController());
  const started = performance.now();
  setRunning(true);
  showPanel(panel);
  $("status").textContent = "Running…";
  let status;
  try {
    status = facts(await work(mine.signal), `${((performance.now() - started) / 1000).toFixed(1)} s`);
  } catch (error) {
    status = mine.signal.aborted ? "Stopped" : "Failed";
    if (!mine.signal.aborted) $(panel).append(el("pre.error", {}, error.message));
  }
  if (running !== mine) return;
  setRunning(false);
  $("status").textContent = status;
  for (const node of document.querySelectorAll("details.running")) node.className = "";
}

function setRunning(on) {
  if (!on) running = null;
  $("run").disabled = $("test").disabled = $("forget").disabled = on || !form;
  $("stop").hidden = !on;
}

async function run(signal) {
  const body = form.read();
  clear("trace", "edits", ...(body.turn ? [] : ["answer"]));
  if (body.turn) $("answer").appendChild(el("p.said", {}, body.turn.text)).scrollIntoView();
  const panel = $("answer");
  const arriving = panel.appendChild(el("div.arriving"));
  const trace = traceTree();
  let result;
  for await (const line of lines("run", body, signal)) {
    const follows = panel.scrollHeight - panel.scrollTop - panel.clientHeight < 60;
    if (line.text) arriving.append(line.text);
    if (line.event) trace(line.event);
    if (line.result) {
      result = line.result;
      arriving.replaceWith(answerView(result));
      showEdits(result, () => preview(false));
    }
    if (follows && line.text) panel.scrollTop = panel.scrollHeight;
  }
  if (!result) throw new Error("The server ended the run before its answer.");
  if (body.turn && result.finishReason !== "skipped") {
    history.push({ role: "user", content: result.question }, { role: "assistant", content: result.text });
    if (form.text.value === body.turn.text) form.text.value = "";
    preview(false);
  }
  return spent(result.usage);
}

async function test(signal) {
  clear("tests");
  for await (const { done, total, tests } of lines("test", { spec: picked, model: form.read().model }, signal)) {
    if (!tests) {
      $("status").textContent = `Running… ${done} of ${total}`;
      continue;
    }
    const passed = tests.filter((one) => one.status === "passed").length;
    $("tests").append(...tests.map(testView));
    setBadge("tests", `${passed}/${tests.length}`);
    return `${passed} of ${plural(tests.length, "test")} passed`;
  }
}

function pick() {
  const first = library.specs.find((spec) => !spec.builtIn)?.id ?? CHAT;
  picked = decodeURIComponent(location.hash.slice(1)) || first;
  form = formSource = undefined;
  running?.abort();
  setRunning(false);
  $("fields").replaceChildren();
  forget();
  return refresh();
}

function forget() {
  history.length = 0;
  $("status").textContent = "";
  clear("answer", "trace", "edits", "tests");
  showPlan(null);
  showPanel("answer");
}

$("form").oninput = ({ target }) => {
  target.dataset.typed = "";
  followTyping();
};
$("form").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
};
$("form").onsubmit = (event) => {
  event.preventDefault();
  const [blank] = form?.blanks() ?? [];
  if (!blank) return whileRunning("answer", run);
  blank.focus();
  showFault(`Fill in ${blank.ariaLabel}.`, "note");
};
$("test").onclick = () => whileRunning("tests", test);
$("stop").onclick = () => running?.abort();
$("forget").onclick = () => (forget(), preview(false));
$("filter").oninput = listSpecs;
addEventListener("hashchange", pick);
addEventListener("focus", refresh);

library = await ask("specs").catch(() => library);
$("workspace").textContent = library.workspace ?? "";
await pick();
