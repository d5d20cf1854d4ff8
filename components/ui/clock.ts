import { useSyncExternalStore } from 'react';

let offsetMs = 0;
let ticker: ReturnType<typeof setInterval> | undefined;
const listeners = new Set<() => void>();

/** The server's time. The browser's own clock may be minutes off. */
const serverNow = () => Date.now() + offsetMs;

let tickMs = serverNow();

function tick() {
  tickMs = serverNow();
  for (const listener of listeners) listener();
}

export function setServerTime(now: string): void {
  offsetMs = Date.parse(now) - Date.now();
  tick();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  ticker ??= setInterval(tick, 1000);
  return () => void listeners.delete(listener);
}

/** A value derived from the time, on a shared timer. The component renders again only when the value changes. */
export function useClock<Reading extends string | number | boolean>(
  read: (nowMs: number) => Reading,
): Reading {
  return useSyncExternalStore(subscribe, () => read(tickMs));
}
