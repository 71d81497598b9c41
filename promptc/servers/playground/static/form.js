// Forms. Each has its fields, and a function that reads them as the body of a request.
// Values go as text, which the server converts just as it does a --var.
import { el } from "./dom.js";

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const area = (name, properties) => el("textarea", { name, rows: 1, spellcheck: false, ...properties });

function field(label, control, help, tag) {
  const caption = el("span", {}, el("b", {}, label), tag && el("i", {}, tag));
  control.ariaLabel = label;
  return el("label.field", {}, caption, control, help && el("small", {}, help));
}

function select(name, choices, value) {
  const options = choices.map(([value, text]) => el("option", { value }, text));
  return Object.assign(el("select", { name }, options), { value });
}

function control(name, schema) {
  const initial = schema.default == null ? "" : asText(schema.default);
  const choices = schema.enum ?? (schema.type === "boolean" && !initial ? [true, false] : null);
  if (choices) {
    const values = [...(initial ? [] : [""]), ...choices.map(asText)];
    return select(name, values.map((value) => [value, value]), initial);
  }
  if (schema.type === "boolean") return el("input", { name, type: "checkbox", checked: schema.default });
  if (schema.type === "number" || schema.type === "integer") return el("input", { name, value: initial, inputMode: "decimal" });
  const example = { array: '["a", "b"]', object: '{"a": 1}' }[schema.type];
  return area(name, { value: initial, placeholder: example ?? "", className: example ? "code" : "" });
}

const modelField = () => el("input", { name: ":model", placeholder: "the spec's own", spellcheck: false });

export function specForm(spec) {
  const { properties, required } = spec.parameters;
  const files = area(":files", { placeholder: spec.files?.join(" ") || "src/*.py README.md", className: "code" });
  const model = modelField();
  const inputs = Object.entries(properties).map(([name, schema]) => ({ name, schema, input: control(name, schema) }));
  const fields = inputs.map(({ name, schema, input }) =>
    field(name, input, schema.description, required.includes(name) ? "required" : [schema.type].flat().join(" or ")),
  );
  if (spec.files) fields.push(field("files", files, "Files, folders and globs."));
  fields.push(field("model", model));

  function read() {
    const vars = {};
    for (const { name, schema, input } of inputs) {
      // Text that is cleared is empty text, if that is a change. Any other empty field has no value.
      const cleared = schema.type === "string" && !schema.enum && schema.default;
      if (input.type === "checkbox") vars[name] = input.checked;
      else if (input.value || cleared) vars[name] = input.value;
    }
    return { spec: spec.id, vars, files: files.value, model: model.value.trim() };
  }
  const blanks = () => inputs.filter(({ name, input }) => required.includes(name) && !input.value).map(({ input }) => input);
  return { fields, read, blanks };
}

export function chatForm({ specs, chatSpec }, history) {
  const text = area("text", { rows: 4, placeholder: "Ask something, or /run ID and a question" });
  const ids = specs.filter((spec) => !spec.faulty).map((spec) => [spec.id, spec.id]);
  const spec = select("spec", ids, chatSpec ?? "assistant");
  const [editor, selection] = ["editor", "selection"].map((name) => area(name, { className: "code" }));
  const model = modelField();
  const fields = [
    field("message", text, "@path attaches a file."),
    field("spec", spec, "For a message without /run."),
    field("editor", editor, "Stands for the file that is open in an editor."),
    field("selection", selection),
    field("model", model),
  ];
  const turn = () => ({ text: text.value, history, spec: spec.value, editor: editor.value, selection: selection.value });
  const blanks = () => (text.value.trim() ? [] : [text]);
  return { fields, text, blanks, read: () => ({ turn: turn(), model: model.value.trim() }) };
}
