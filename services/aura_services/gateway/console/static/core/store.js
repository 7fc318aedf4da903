// A value that outlives any one screen, and that components can follow.

import { useLayoutEffect, useState } from "./ui.js";

export function createStore(value) {
  const listeners = new Set();
  const store = {
    value,
    set(next) {
      store.value = next;
      for (const listener of [...listeners]) listener(next);
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
  return store;
}

export function useStore(store) {
  const [, redraw] = useState();
  const drawn = store.value;
  useLayoutEffect(() => {
    if (store.value !== drawn) redraw({});
    return store.subscribe(() => redraw({}));
  }, [store]);
  return drawn;
}
