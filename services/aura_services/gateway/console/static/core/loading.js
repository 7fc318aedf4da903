// Hooks that load what a component shows, and load it again when the cortex changes.

import { asked } from "./address.js";
import { changes, get, times } from "./gateway.js";
import { useEffect, useRef, useState } from "./ui.js";

const REST_FACTOR = 3; // a screen that follows others' changes keeps the gateway busy a quarter of the time at most
const MAX_SETTLED_KEPT = 40;

/**
 * `load` is given what it returned before for the same `inputs`. With `keep`, the last answer stays on the screen
 * while that for other inputs loads. With `live: false`, it is loaded once. The two dates count as inputs, unless it is
 * `timeless`. `everyMs` is for what changes with no news.
 */
export function useLoad(load, inputs, { live = true, keep = false, timeless = false, everyMs } = {}) {
  const key = JSON.stringify([inputs, timeless || times()]);
  const [state, setState] = useState({});
  const reload = useRef();
  useEffect(() => {
    const run = { data: undefined, busy: false, again: null, ended: false, timer: 0, restsUntil: 0 };
    async function start() {
      const began = performance.now();
      Object.assign(run, { busy: true, again: null });
      let error = null;
      try {
        run.data = await load(run.data);
      } catch (caught) {
        error = caught;
      }
      if (run.ended) return;
      setState({ key, data: run.data, error });
      Object.assign(run, { busy: false, restsUntil: performance.now() + REST_FACTOR * (performance.now() - began) });
      if (run.again) ask(run.again);
    }
    function ask({ own }) {
      clearTimeout(run.timer);
      run.again = { own: own || run.again?.own };
      if (!run.busy) run.timer = setTimeout(start, run.again.own ? 0 : run.restsUntil - performance.now());
    }
    reload.current = () => {
      setState({});
      ask({ own: true });
    };
    start();
    const unsubscribe = live ? changes.subscribe(ask) : null;
    const clock = everyMs && setInterval(ask, everyMs, { own: false });
    return () => {
      run.ended = true;
      clearInterval(clock);
      clearTimeout(run.timer);
      unsubscribe?.();
    };
  }, [key]);
  const busy = state.key !== key;
  return {
    data: busy && !keep ? undefined : state.data,
    error: busy ? null : state.error,
    busy,
    reload: () => reload.current(),
  };
}

export const useGet = (path, query = {}, options = {}) => useLoad(() => get(path, query), [path, query], options);

/** Which page of a list the address asks for. A screen with several lists gives each a `name`. */
export function pageOf(limit, name = "page") {
  const number = Math.max(1, Math.floor(Number(asked(name))) || 1);
  return { limit, offset: (number - 1) * limit };
}

/**
 * A page of things to decide. Nothing moves under a person who is about to decide: what has left the list keeps its
 * place, in its new state, and what is new goes last.
 */
export function useSteadyList(path, query) {
  async function load(before) {
    const page = await get(path, query);
    const fresh = new Map(page.items.map((each) => [each.id, each]));
    const earlier = before?.items ?? [];
    const dropped = earlier.filter((each) => !fresh.has(each.id)).slice(0, -MAX_SETTLED_KEPT);
    const kept = await Promise.all(
      earlier
        .filter((each) => !dropped.includes(each))
        .map((each) => fresh.get(each.id) ?? get(`${path}/${each.id}`, { valid_at: null })),
    );
    const added = page.items.filter((each) => !earlier.some(({ id }) => id === each.id));
    return { ...page, items: [...kept, ...added], listed: page.items.length };
  }
  return useLoad(load, [path, query]);
}
