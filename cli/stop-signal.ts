/** npm and a terminal each pass on the same Ctrl-C, a moment apart. */
const echoMs = 500;

/** Resolves at the first SIGTERM, SIGINT or SIGHUP. A later one calls `onRepeat`. */
export function stopSignal(onRepeat: () => void): Promise<void> {
  let firstAt: number | undefined;
  return new Promise((resolve) => {
    for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
      process.on(name, () => {
        firstAt ??= performance.now();
        if (performance.now() - firstAt > echoMs) onRepeat();
        resolve();
      });
    }
  });
}
