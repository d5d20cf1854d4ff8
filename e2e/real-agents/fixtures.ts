import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { canConfine, createSandbox } from '../../cli/testing/processes';
import { test as base, expect } from '../fixtures';
import { dialects, quietEnvironment, quietFiles } from './dialects';
import { startScriptedModel } from './scripted-model';

/** Each project of the configuration is one agent. */
export const test = base.extend({
  model: [
    async ({}, use) => {
      const model = await startScriptedModel();
      await use(model);
      model.close();
    },
    { scope: 'worker' },
  ],

  oneServer: [
    async ({ model }, use) => {
      const sandbox = createSandbox();
      const upstreams = ['ANTHROPIC', 'OPENAI', 'GEMINI'].flatMap((name) => [
        [`SIGNALBOX_UPSTREAM_${name}_URL`, model.url],
        [`SIGNALBOX_UPSTREAM_${name}_KEY`, 'a-dummy-key'],
      ]);
      await use(
        await sandbox.serve({
          env: { SIGNALBOX_SWEEP_INTERVAL_MS: '1000', ...Object.fromEntries(upstreams) },
        }),
      );
      await sandbox.close();
    },
    { scope: 'worker' },
  ],
  server: ({ oneServer }, use) => use(oneServer),

  async agent({ server, sandbox, model }, use, { project: { name }, testId }) {
    const { home } = sandbox;
    for (const [path, text] of Object.entries(quietFiles)) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), text);
    }
    const { token } = await server.post('/tokens', { name, role: 'daemon' });
    const queue = `${name}-${testId.slice(-6)}`;
    const [daemons, tasks] = [[], []];

    /** Nothing of this machine's environment reaches it. */
    function start(flags, env = {}) {
      const variables = {
        HOME: home,
        TMPDIR: home,
        PATH: `${process.env.REAL_AGENTS_DIR}/node_modules/.bin:${dirname(process.execPath)}:/usr/bin:/bin`,
        SIGNALBOX_URL: server.url,
        SIGNALBOX_TOKEN: token,
        ...quietEnvironment,
        ...env,
      };
      const within = ['env', '-i', ...Object.entries(variables).map((pair) => pair.join('='))];
      const fixed = [
        '--queue',
        queue,
        '--agent',
        name,
        '--start-wait',
        '2m',
        ...(canConfine ? [] : ['--unconfined']),
      ];
      daemons.push(sandbox.start(['daemon', ...fixed, ...flags], { within }));
      return daemons.at(-1);
    }

    const questions = () => server.list('/signals?kind=question&state=open');

    await use({
      ...dialects[name],
      name,
      start,
      async task(fields) {
        tasks.push(await server.task({ queue, failureLimit: 2, ...fields }));
        return tasks.at(-1);
      },
      /** The open question, once there is one. */
      async asked() {
        await expect.poll(questions).toHaveLength(1);
        return (await questions())[0];
      },
      answer: ({ id }, option, reason) =>
        server.post('/actions', { type: 'answer', signalIds: [id], option, reason }),
      /** The task, once it has come to rest after so many attempts. */
      async rested(task, attemptCount) {
        const hasRested = ({ state, attempts }) =>
          state === 'blocked' || attempts[attemptCount - 1]?.outcome != null;
        await expect.poll(async () => hasRested(await server.read(task))).toBe(true);
        return server.read(task);
      },
    });

    const { errors } = test.info();
    for (const task of tasks) {
      const spans = await server.list(`/tasks/${task.id}/spans?limit=500`);
      const whole = await Promise.all(spans.map(({ id }) => server.get(`/spans/${id}`)));
      writeFileSync(
        test.info().outputPath(`${task.id}.json`),
        JSON.stringify({ ...(await server.read(task)), spans: whole }),
      );
      await server.act('cancel', { taskIds: [task.id] });
    }
    writeFileSync(test.info().outputPath('requests.json'), `[${model.requests.splice(0).join(',')}]`);
    if (errors.length > 0) console.log(daemons.map((daemon) => daemon.output()).join(''));
  },
});
