// A diagram is shown as an image, where SVG can run no script, follow no link and load nothing.
import { el } from "./dom.js";

let renderer;

function loadRenderer() {
  return new Promise((resolve) => {
    const frame = el("iframe.renderer", { src: "/static/diagram.html", sandbox: "allow-scripts", inert: true });
    frame.onload = () => resolve(frame.contentWindow);
    document.body.append(frame);
  });
}

async function render(text) {
  const { port1, port2 } = new MessageChannel();
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  (await (renderer ??= loadRenderer())).postMessage({ text, dark }, "*", [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
}

export async function drawDiagrams(container) {
  for (const code of container.querySelectorAll("code.language-mermaid")) {
    const block = code.parentElement;
    const { svg, error } = await render(code.textContent);
    if (svg) {
      const image = el("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: "Diagram" });
      const source = el("details", {}, el("summary", {}, "Source"), block.cloneNode(true));
      block.replaceWith(el("figure", {}, image, source));
    } else {
      block.after(el("pre.note", {}, `This diagram cannot be drawn. ${error}`));
    }
  }
}
