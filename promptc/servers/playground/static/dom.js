export const $ = (id) => document.getElementById(id);

/** An element from "tag.class.class". Children that are text stay text, and empty ones are left out. */
export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

export const number = (value) => value.toLocaleString("en");
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const facts = (...parts) => parts.filter(Boolean).join(" · ");
export const dollars = (cost) => (cost ? `$${cost >= 0.1 ? cost.toFixed(2) : Number(cost.toPrecision(2))}` : "");
export const spent = (usage) =>
  usage?.calls ? facts(`${number(usage.inputTokens)} in, ${number(usage.outputTokens)} out`, dollars(usage.cost)) : "";
