// Runs in a sandboxed frame that has no origin, no token and no network. It turns Mermaid text into SVG text.
let drawn = 0;

addEventListener("message", async ({ source, data, ports: [port] }) => {
  if (source !== parent) return;
  if (!globalThis.mermaid) return port.postMessage({ error: "Install the Python package mermaidx." });
  mermaid.initialize({
    startOnLoad: false,
    securityLevel: "strict",
    suppressErrorRendering: true,
    htmlLabels: false,
    theme: data.dark ? "dark" : "default",
    fontFamily: "system-ui, sans-serif",
  });
  try {
    const holder = document.createElement("template");
    holder.innerHTML = (await mermaid.render(`diagram${drawn++}`, data.text)).svg;
    const svg = holder.content.querySelector("svg");
    const [, , width, height] = svg.getAttribute("viewBox").split(" ");
    svg.setAttribute("width", width);
    svg.setAttribute("height", height);
    port.postMessage({ svg: new XMLSerializer().serializeToString(svg) });
  } catch (error) {
    port.postMessage({ error: String(error.message ?? error) });
  }
});
