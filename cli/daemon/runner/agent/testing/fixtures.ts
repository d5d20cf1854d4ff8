import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { fileIn, work } from '../../../../testing/commands';
import { test as base } from '../../../../testing/fixtures';

export const scriptedAgent = [process.execPath, fileURLToPath(new URL('scripted-agent.js', import.meta.url))];

export const test = base.extend({
  /** A daemon with a scripted agent, and what a test wants to know of it. */
  async agent({ box, cli, sandbox }, use) {
    const folder = join(sandbox.home, 'folder');
    mkdirSync(folder);
    const touch = (name, text = '') => writeFileSync(join(sandbox.home, name), text);
    const questions = () => box.list('/signals?kind=question&state=open');
    await use({
      folder,
      touch,
      /** `script` runs in the agent's process, so it can use nothing from around it. */
      start(script, flags = [], options = {}) {
        touch('script.mjs', `export default ${script}`);
        const place = flags.includes('--repo') ? [] : ['--cwd', folder];
        return cli.daemon([...work, '--agent', 'acp', ...place, ...flags], scriptedAgent, options);
      },
      prompts: () => fileIn(sandbox, 'heard.jsonl').split('\n').filter(Boolean).map(JSON.parse),
      questions,
      /** The one open question, once there is one. */
      async asked() {
        await expect.poll(questions).toHaveLength(1);
        return (await questions())[0];
      },
      answer: ({ id }, option, reason) =>
        box.post('/actions', { type: 'answer', signalIds: [id], option, reason }),
      async reaches(task, state) {
        // It may take many attempts, each of which starts a process.
        await expect.poll(async () => (await box.read(task)).state, { timeout: 150_000 }).toBe(state);
        return box.read(task);
      },
      /** The task's spans, each with its contents. */
      async spans(task) {
        const spans = await box.list(`/tasks/${task.id}/spans?limit=500`);
        return Promise.all(spans.map(({ id }) => box.get(`/spans/${id}`)));
      },
    });
  },
});
