// Preact, with templates that the browser reads as they are. No string is parsed as HTML, so users' text stays text.

import htm from "../vendor/htm.mjs";
import { h } from "../vendor/preact.mjs";

export { useEffect, useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } from "../vendor/hooks.mjs";
export { render } from "../vendor/preact.mjs";

export const html = htm.bind(h);

/** The names that are not false, as one `class` attribute. */
export const classes = (...names) => names.filter(Boolean).join(" ");
