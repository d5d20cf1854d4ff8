import { Logger, makeWorkerUtils, run } from 'graphile-worker';

const logger = new Logger(() => () => {});

/** Both run 24 jobs at once. One at a time, it would be no fair rival. */
const concurrency = { concurrentJobs: 24, maxPoolSize: 25 };
const settings = {
  default: concurrency,
  batched: { ...concurrency, localQueue: { size: 500 }, completeJobBatchDelay: 0, failJobBatchDelay: 0 },
};

export async function startGraphile(
  connectionString: string,
  setting: keyof typeof settings,
  onJob: () => void,
  backlog = 0,
) {
  const utils = await makeWorkerUtils({ connectionString, logger });
  await utils.migrate();
  if (backlog > 0)
    await utils.addJobs(Array.from({ length: backlog }, () => ({ identifier: 'noop', payload: {} })));
  const began = performance.now();
  const runner = await run({
    connectionString,
    logger,
    noHandleSignals: true,
    taskList: { noop: onJob },
    preset: { worker: settings[setting] },
  });
  return {
    began,
    add: () => utils.addJob('noop', {}),
    async stop() {
      await runner.stop();
      await utils.release();
    },
  };
}

export async function jobsPerSecond(
  url: string,
  setting: keyof typeof settings,
  count: number,
): Promise<number> {
  let left = count;
  let finish = () => {};
  const finished = new Promise<void>((resolve) => (finish = resolve));
  const worker = await startGraphile(url, setting, () => void (--left === 0 && finish()), count);
  await finished;
  const seconds = (performance.now() - worker.began) / 1000;
  await worker.stop();
  return Math.round(count / seconds);
}
