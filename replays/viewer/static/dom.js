export const LOOPS_PER_SECOND = 22.4;

export const byId = (id) => document.getElementById(id);
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
export const mix = (from, to, share) => from + (to - from) * share;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const thousands = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 }).format;
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export function clock(loop) {
  const seconds = Math.floor(loop / LOOPS_PER_SECOND + 1e-6);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

// `element("div.a.b", {title}, "text", child)`. Strings become text nodes, never markup.
export function element(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const node = tag.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  node.classList.add(...classes);
  for (const part of parts.flat()) {
    if (part?.constructor === Object) for (const name in part) node.setAttribute(name, part[name]);
    else if (part || part === 0) node.append(part);
  }
  return node;
}

export function setText(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}
