// Saving files.

import { read } from "./gateway.js";
import { language } from "./session.js";

const KEEP_URL_MS = 60_000;

export function save(name, blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_URL_MS);
}

export const original = async (file) => (await read(`/files/${file}/original`)).blob();
export const saveOriginal = async (file, name) => save(name, await original(file));

/** A figure that a spreadsheet in this language takes for a number. */
export const figure = (digits) => (language === "ru" ? digits.replace(".", ",") : digits);

/** A spreadsheet runs a cell that starts like a formula, also after a separator of its own choosing. */
function inert(text) {
  return /^-?\d+([.,]\d+)?$/.test(text) ? text : text.replace(/(^|[;,\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
}

export function saveTable(name, rows) {
  const cell = (value) => `"${inert(String(value ?? "")).replaceAll('"', '""')}"`;
  const lines = rows.map((row) => row.map(cell).join(language === "ru" ? ";" : ","));
  save(name, new Blob(["\ufeff", lines.join("\r\n")], { type: "text/csv" }));
}
