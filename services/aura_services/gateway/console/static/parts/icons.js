// Line icons, on a grid of 20.

import { html } from "../core/ui.js";

const PATHS = {
  register: "M3 4h14v12H3zM3 8h14M3 12h14M8 4v12",
  due: "M3.5 5h13v11.5h-13zM3.5 8.5h13M7 3v3.5M13 3v3.5",
  inbox: "M3 11l2.5-7h9L17 11v5H3zM3 11h4l1 2h4l1-2h4",
  documents: "M5 3h7l3.5 3.5V17H5zM7.5 11l2 2 3.5-4",
  files: "M3 5h5l1.5 2H17v9H3z",
  entities: "M4 17V4h8v13M12 9h4v8M2.5 17h15M7 7h2M7 10h2M7 13h2",
  search: "M9 14.5a5.5 5.5 0 100-11 5.5 5.5 0 000 11zM13 13l4 4",
  ask: "M3.5 4h13v9.5H9L5.5 16.5v-3h-2z",
  actions: "M11 2.5L4.5 11H9l-.5 6.5L15.5 9H11z",
  mind: "M2.5 10H6l2-5.5 4 11 2-5.5h3.5",
  settings: "M3 6h8M15 6h2M3 14h2M9 14h8M13 4v4M7 12v4",
  upload: "M10 13V3.5M6.5 7L10 3.5 13.5 7M3.5 12.5v4h13v-4",
  download: "M10 3.5V13M6.5 9.5L10 13l3.5-3.5M3.5 13v3.5h13V13",
  plus: "M10 4v12M4 10h12",
  check: "M4 10.5l4 4 8-9",
  close: "M5 5l10 10M15 5L5 15",
  back: "M12 4l-6 6 6 6",
  forward: "M8 4l6 6-6 6",
};

export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 20 20" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
