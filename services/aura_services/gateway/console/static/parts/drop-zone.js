// Takes files and folders, by a drag or from a chooser.

import { classes, html, useRef, useState } from "../core/ui.js";
import { addFiles } from "../core/uploads.js";
import { t } from "../core/words.js";
import { Icon } from "./icons.js";
import { tell } from "./toasts.js";

async function filesIn(entry) {
  if (entry.isFile)
    return [{ file: await new Promise((...done) => entry.file(...done)), path: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const batch = await new Promise((...done) => reader.readEntries(...done));
    if (!batch.length) return (await Promise.all(found.map(filesIn))).flat();
    found.push(...batch);
  }
}

const withPaths = (files) => [...files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));

async function take(finding) {
  try {
    if (!(await addFiles(await finding)))
      tell(t("There is nothing to import here: only system files, or none at all."), true);
  } catch {
    tell(t("The browser could not read this folder. Choose its files instead."), true);
  }
}

function Chooser({ label, style, ...rest }) {
  const input = useRef();
  function onChange({ target }) {
    take(withPaths(target.files));
    target.value = "";
  }
  return html`<button type="button" class=${style} onClick=${() => input.current.click()}>${label}</button>
    <input ref=${input} type="file" hidden multiple onChange=${onChange} ...${rest} />`;
}

export function DropZone() {
  const [isOver, setOver] = useState(false);
  function onDragOver(event) {
    event.preventDefault();
    setOver(true);
  }
  function onDrop(event) {
    event.preventDefault();
    setOver(false);
    const { items, files } = event.dataTransfer;
    const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    take(entries.length ? Promise.all(entries.map(filesIn)).then((found) => found.flat()) : withPaths(files));
  }
  return html`<div class=${classes("drop", isOver && "over")} onDragOver=${onDragOver} onDragLeave=${() => setOver(false)} onDrop=${onDrop}>
    <${Icon} name="upload" />
    <div class="grow">
      <strong>${t("Drop files or a folder here")}</strong>
      <p class="quiet">${t("PDF, Word, scans, Excel, CSV, bank statements, mail, Telegram, WhatsApp, ZIP")}</p>
    </div>
    <${Chooser} label=${t("Choose files")} style="primary" /><${Chooser} label=${t("Choose a folder")} webkitdirectory />
  </div>`;
}
