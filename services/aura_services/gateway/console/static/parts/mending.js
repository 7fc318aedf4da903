// The control that mends a file's failure or notice, chosen by the cause's code.

import { address, go, may } from "../core/address.js";
import { original } from "../core/downloads.js";
import { post } from "../core/gateway.js";
import { html } from "../core/ui.js";
import { addForMapping, addWithOptions, isTable } from "../core/uploads.js";
import { t } from "../core/words.js";
import { Button, DateField, Select } from "./controls.js";
import { Decision } from "./dialogs.js";

const OF_TABLES =
  /^(date_order|decimal|column|mapping|subject|undo)_|^(cell_not_|cell_currency|row_no_|no_value_columns)/;
const ENCODINGS = ["windows-1251", "utf-8", "koi8-r", "cp866", "windows-1252", "windows-1250"];

const copyOf = async (file) =>
  new File([await original(file.id)], file.name, { lastModified: Date.parse(file.recorded_at) });
const brought = (file) => file.state !== "undone" && file.new > 0;

export function SetUpTable({ file, style = "small" }) {
  async function open() {
    addForMapping(await copyOf(file), brought(file) && file.id);
    go(address("files"));
  }
  return may("decide") && html`<${Button} class=${style} onClick=${open}>${t("Set up the table")}<//>`;
}

function Again({ file, label, field }) {
  async function act(options) {
    const copy = await copyOf(file);
    if (brought(file)) await post(`/files/${file.id}/undo`, { reason: t("It is imported again, another way.") });
    addWithOptions(copy, options);
    go(address("files"));
  }
  return html`<${Decision} label=${label} class="small" body=${field} submit=${t("Import again")} done=${false} act=${act}
    about=${brought(file) ? t("Its earlier import is undone first.") : file.name} />`;
}

export function Mend({ file, code }) {
  if (file.erased || !code) return null;
  if (OF_TABLES.test(code) || (code.startsWith("bad_") && isTable(file.name)))
    return html`<${SetUpTable} file=${file} />`;
  if (code.startsWith("encoding_")) {
    const field = html`<${Select} label=${t("Encoding")} name="encoding" options=${ENCODINGS.map((each) => [each, each])} />`;
    return html`<${Again} file=${file} label=${t("Choose the encoding")} field=${field} />`;
  }
  if (/^(export_|as_of_)/.test(code)) {
    const field = html`<${DateField} label=${t("When it was exported")} name="as_of" required />`;
    return html`<${Again} file=${file} label=${t("Give its date")} field=${field} />`;
  }
  return null;
}
