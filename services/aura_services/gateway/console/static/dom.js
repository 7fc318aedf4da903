// Builds the page from nodes. No string is ever parsed as HTML, so users' text stays text.

function build(element, parts) {
  for (const part of parts.flat(Infinity)) {
    if (part === null || part === undefined || part === false) continue;
    if (part instanceof Node || typeof part !== "object") {
      element.append(part);
      continue;
    }
    for (const [name, value] of Object.entries(part)) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, value === true ? "" : value);
    }
  }
  return element;
}

/** `h("p.quiet", {title: "…"}, "text", child)` */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag || "div"), [classes.length ? { class: classes.join(" ") } : null, parts]);
}

export const svg = (tag, ...parts) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), parts);

export function fill(element, ...parts) {
  element.replaceChildren();
  return build(element, parts);
}

export function save(name, blob) {
  const link = h("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** A spreadsheet runs a cell that starts like a formula, also after a separator of its own choosing. */
export function saveTable(name, rows) {
  const inert = (text) => (/^-?\d+(\.\d+)?$/.test(text) ? text : text.replace(/(^|[;,\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'"));
  const cell = (value) => `"${inert(String(value ?? "")).replaceAll('"', '""')}"`;
  const separator = document.documentElement.lang === "ru" ? ";" : ",";
  save(name, new Blob(["\ufeff", rows.map((row) => row.map(cell).join(separator)).join("\r\n")], { type: "text/csv" }));
}
