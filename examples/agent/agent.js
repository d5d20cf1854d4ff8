// An agent on the SDK's turn helper. It summarises the Markdown files of a folder, with a sub-agent for each.
//
//   node examples/agent/agent.js docs
//   echo '# What do these pages cover?' | signalbox submit --queue summaries -
import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { runDaemon, TurnError } from 'signalbox/sdk';
import { askModel } from './model.js';

const folder = process.argv[2] ?? '.';

const tools = {
  list_files: async () => (await readdir(folder)).filter((name) => name.endsWith('.md')).sort(),
  read_file: ({ name }, signal) => readFile(join(folder, basename(name)), { encoding: 'utf8', signal }),
};

/** Takes turns until the model answers. `agent` is the attempt, or a sub-agent inside it. */
async function converse(agent, request) {
  const messages = [{ role: 'user', content: request }];
  for (;;) {
    // If this throws, the turn is rolled back and runs again, with the cause in `turn.feedback`.
    const { answer, said } = await agent.turn(async (turn) => {
      const feedback = turn.feedback.map(({ text }) => ({ role: 'user', content: text }));
      const reply = await askModel([...messages, ...feedback]);
      turn.summary = reply.content;
      if (!reply.calls) return { answer: reply.content };

      const outputs = await Promise.all(reply.calls.map((call) => runTool(turn, call)));
      const results = reply.calls.map((call, index) => ({ role: 'tool', ...call, content: outputs[index] }));
      return { said: [...feedback, { role: 'assistant', ...reply }, ...results] };
    });
    if (answer !== undefined) return answer;
    // Only now, so that a discarded turn leaves nothing in the conversation.
    messages.push(...said);
  }
}

function runTool(turn, { tool, input }) {
  const call = { tool, key: JSON.stringify(input), arguments: input };
  if (tool === 'summarise') return turn.delegate(call, (agent) => converse(agent, `Summarise ${input.name}`));
  if (!Object.hasOwn(tools, tool)) throw new TurnError('unknown_tool', `There is no tool called ${tool}.`);
  return turn.call(call, (signal) => tools[tool](input, signal));
}

await runDaemon({
  name: 'summariser',
  queues: ['summaries'],
  concurrency: 2,
  async run(attempt) {
    attempt.progress(`Reading ${folder}`);
    return { output: await converse(attempt, attempt.brief?.body ?? attempt.task.title) };
  },
});
