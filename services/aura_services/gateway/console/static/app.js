// Signs the person in, and shows the screen that the address names.

import { asked, route } from "./core/address.js";
import { own, Problem, refusedToken, request } from "./core/gateway.js";
import { useLoad } from "./core/loading.js";
import { followNews } from "./core/news.js";
import { keepPlaces } from "./core/scrolling.js";
import { session, token } from "./core/session.js";
import { useStore } from "./core/store.js";
import { html, render, useEffect } from "./core/ui.js";
import { t } from "./core/words.js";
import { Dialogs } from "./parts/dialogs.js";
import { Frame } from "./parts/frame.js";
import { Empty, Heading, Link } from "./parts/layout.js";
import { Toasts } from "./parts/toasts.js";
import { Contained, Spinner } from "./parts/troubles.js";
import { Action, Actions } from "./screens/actions.js";
import { Ask } from "./screens/ask.js";
import { Documents } from "./screens/documents.js";
import { Due } from "./screens/due.js";
import { Dossier, Entities } from "./screens/entities.js";
import { Entity } from "./screens/entity.js";
import { StoredFile } from "./screens/file.js";
import { Files } from "./screens/files.js";
import { Inbox } from "./screens/inbox.js";
import { Mind } from "./screens/mind.js";
import { Impact, Why } from "./screens/provenance.js";
import { Register } from "./screens/register.js";
import { Review } from "./screens/review.js";
import { Search } from "./screens/search.js";
import { Settings } from "./screens/settings.js";
import { SignIn } from "./screens/sign-in.js";

const SCREENS = new Map(
  Object.entries({
    register: Register,
    due: Due,
    inbox: Inbox,
    documents: Documents,
    source: Review,
    files: Files,
    import: Files,
    file: StoredFile,
    search: Search,
    ask: Ask,
    entities: Entities,
    entity: Entity,
    dossier: Dossier,
    why: Why,
    impact: Impact,
    actions: Actions,
    action: Action,
    mind: Mind,
    settings: Settings,
  }),
);

const NoSuchScreen = () => html`<${Heading} title=${t("There is no such page")} />
  <${Empty} title=${t("Check the address.")}><${Link} to="register">${t("Register")}<//><//>`;

/** The settings and the counts are always those of the present. */
async function enter(before) {
  if (!before) {
    const me = await (await request("me")).json();
    const cortex = asked("cortex") ?? (me.cortexes.includes("default") ? "default" : me.cortexes[0]);
    if (!cortex) throw new Problem(403, { detail: t("This link opens no cortex.") });
    Object.assign(session, { me, cortex, position: 0 });
  }
  const load = async (path) => (await own(path, { after: session.position })).json();
  const [charter, overview] = await Promise.all([load(""), load("/overview")]);
  return Object.assign(session, { charter, overview });
}

function Cortex({ page, query }) {
  const { data, error, reload } = useLoad(enter, [], { timeless: true });
  useEffect(() => data && followNews(), [data]);
  if (!data) return error ? html`<${SignIn} error=${error} retry=${reload} />` : html`<${Spinner} />`;
  const Screen = SCREENS.get(page) ?? NoSuchScreen;
  const key = [page, query.get("id"), query.get("subject")].join();
  return html`<${Frame}><${Contained} key=${key}><${Screen} /><//><//><${Dialogs} /><${Toasts} />`;
}

function App() {
  const { page, query } = useStore(route);
  const current = useStore(token);
  const refused = useStore(refusedToken);
  if (!current || current === refused) return html`<${SignIn} isRefused=${Boolean(current)} />`;
  return html`<${Cortex} key=${[current, query.get("cortex")].join()} page=${page} query=${query} />`;
}

keepPlaces();
render(html`<${App} />`, document.getElementById("app"));
