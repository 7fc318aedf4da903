// People's sign-in links.

import { day } from "../../core/formats.js";
import { noteChange, request } from "../../core/gateway.js";
import { useLoad } from "../../core/loading.js";
import { constants, session } from "../../core/session.js";
import { html } from "../../core/ui.js";
import { capitalized, t, term } from "../../core/words.js";
import { Field, Select } from "../../parts/controls.js";
import { Decision, openDialog } from "../../parts/dialogs.js";
import { Badge, Banner, Table } from "../../parts/layout.js";
import { Loaded } from "../../parts/troubles.js";

const DAY_SECONDS = 86_400;
const ROLES = {
  reader: t("Reader: only looks"),
  reviewer: t("Reviewer: decides, but cannot erase"),
  operator: t("Operator: decides and erases"),
  admin: t("Administrator: also changes the settings"),
};

async function invite({ name, role, days }) {
  const body = { name, role, cortexes: [session.cortex], expires_in_seconds: days ? days * DAY_SECONDS : null };
  const { token } = await (await request("tokens", {}, { method: "POST", body: JSON.stringify(body) })).json();
  const base = constants.publicUrl ? `${constants.publicUrl.replace(/\/$/, "")}/` : location.origin + location.pathname;
  noteChange();
  openDialog({
    title: t("The link for {0}", name),
    about: t("Copy it now: it is shown only once. Whoever has it acts under this name."),
    body: html`<${Field} label=${t("Link")} initial=${`${base}#token=${token}`} readonly />`,
  });
}

function Invite() {
  const roles = constants.roles.filter((each) => ROLES[each]).map((each) => [each, ROLES[each]]);
  const body = html`
    <${Field} label=${t("Person's name")} name="name" required maxlength="200" />
    <${Select} label=${t("Role")} name="role" options=${roles} initial="reviewer" />
    <${Field} label=${t("Days that it works for")} name="days" type="number" min="1" initial="90" hint=${t("If empty, it never expires.")} />`;
  return html`<${Decision} label=${t("Invite a person")} right="administer" class="primary" icon="plus" body=${body} submit=${t("Make the link")} done=${false} act=${invite} />`;
}

function Revoke({ token }) {
  async function act() {
    await request(`tokens/${token.id}`, {}, { method: "DELETE" });
    noteChange();
  }
  const about =
    token.cortexes.length > 1 || token.cortexes[0] === "*"
      ? t("The link of {0} stops working at once, in every cortex.", token.name)
      : t("The link of {0} stops working at once.", token.name);
  return html`<${Decision} label=${t("Revoke")} right="administer" class="small" about=${about} danger submit=${t("Revoke")} act=${act} />`;
}

export function People() {
  const reaches = ({ cortexes }) => cortexes.includes("*") || cortexes.includes(session.cortex);
  const tokens = useLoad(async () => (await (await request("tokens")).json()).items.filter(reaches), []);
  if (tokens.error?.status === 403) {
    return html`<${Banner} tone="info" title=${t("Links are made by an administrator of the whole installation.")} />`;
  }
  const expiry = ({ expires_at: at }) =>
    at && Date.parse(at) < Date.now() ? html`<${Badge} name="expired" />` : at ? day(at) : t("never");
  const columns = [
    { title: t("Person's name"), cell: (each) => html`<strong>${each.name}</strong>` },
    { title: t("Role"), cell: (each) => capitalized(term(each.role)) },
    { title: t("Expires"), cell: expiry },
    { title: "", tight: true, cell: (each) => each.name !== session.me.name && html`<${Revoke} token=${each} />` },
  ];
  return html`
    <div class="row"><p class="quiet grow">${t("Each gets a link of their own, so that decisions carry their name.")}</p><${Invite} /></div>
    <${Loaded} from=${tokens}>${(rows) => html`<${Table} columns=${columns} rows=${rows} />`}<//>`;
}
