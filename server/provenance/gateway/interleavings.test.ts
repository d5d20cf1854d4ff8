import { EventEmitter, once } from 'node:events';
import fc from 'fast-check';
import { expect } from 'vitest';
import { startAgent } from './testing/agent';
import { keyed, retry, test } from './testing/fixtures';

const seed = Number(process.env.SEED ?? 20_260_105);
const runs = Number(process.env.RUNS ?? 40);

/** Few prompts, so that callers often send identical requests. */
const Caller = fc.record({
  prompt: fc.constantFrom('One', 'Two'),
  hasKey: fc.boolean(),
  originalLost: fc.integer({ min: 0, max: 4 }).map((roll) => roll === 0),
});
const Step = fc.record({
  move: fc.constantFrom('send', 'send', 'send', 'answer', 'answer', 'fail', 'hangUp'),
  pick: fc.nat(11),
  toTwin: fc.boolean(),
});

test(
  "no caller gets another's answer, however requests, failures and hang-ups interleave",
  { timeout: 900_000 },
  async ({ box, twin, upstream }) => {
    const decisions = new Set();
    const admissions = new EventEmitter();
    for (const { hints } of [box.services, twin]) {
      const publish = hints.publish.bind(hints);
      hints.publish = (topics) => {
        publish(topics);
        if (topics.some((topic) => topic.startsWith('joined:'))) admissions.emit('any');
      };
    }

    async function play(cast, steps, stream) {
      const agent = await startAgent(box);
      const callers = cast.map((caller, id) => ({
        ...caller,
        id,
        sent: Number(caller.originalLost),
        got: [],
      }));
      const [held, pending, drawn] = [[], [], []];
      upstream.otherwise = (call) => {
        held.push(call);
        drawn.push(call);
        admissions.emit('any');
      };

      async function send(caller, url) {
        const headers = { ...retry(caller.sent++), ...(caller.hasKey && keyed(`key ${caller.id}`)) };
        const { signal } = (caller.connection = new AbortController());
        const admitted = once(admissions, 'any');
        const answer = agent.ask(headers, { prompt: caller.prompt, stream, url, signal }).then(
          (answer) => caller.got.push(answer),
          (error) => expect(signal.aborted, error).toBe(true),
        );
        pending.push(answer);
        await Promise.race([admitted, answer]);
      }

      for (const { move, pick, toTwin } of steps) {
        const caller = callers[pick % callers.length];
        if (move === 'send') await send(caller, toTwin ? twin.url : box.url);
        if (move === 'hangUp') caller.connection?.abort();
        if (move === 'answer') held.splice(pick % held.length, 1)[0]?.answer();
        if (move === 'fail') held.splice(pick % held.length, 1)[0]?.send(500, {});
      }
      upstream.otherwise = (call) => drawn.push(call) && call.answer();
      for (const call of held) call.answer();
      await Promise.all(pending);
      return { callers, drawn };
    }

    await fc.assert(
      fc.asyncProperty(
        fc.array(Caller, { minLength: 2, maxLength: 4 }),
        fc.array(Step, { minLength: 8, maxLength: 20 }),
        fc.boolean(),
        async (cast, steps, stream) => {
          const { callers, drawn } = await play(cast, steps, stream);
          const answersOf = ({ got }) =>
            new Set(got.filter(({ status }) => status === 200).map(({ number }) => number));

          for (const caller of callers) {
            for (const { decision } of caller.got) decisions.add(decision);
            for (const number of answersOf(caller))
              expect(upstream.calls[number - 1].body).toContain(caller.prompt);
            expect(caller.got.filter(({ status }) => status !== 200 && status !== 500)).toEqual([]);

            for (const other of callers.filter((other) => other !== caller))
              expect([...answersOf(caller)].filter((number) => answersOf(other).has(number))).toEqual([]);

            const alone = !callers.some((other) => other !== caller && other.prompt === caller.prompt);
            if (caller.hasKey) expect(answersOf(caller).size).toBeLessThanOrEqual(1);
            const billed = drawn.filter(
              ({ body, response }) => body.includes(caller.prompt) && response.statusCode === 200,
            );
            if (alone && caller.hasKey) expect(billed.length).toBeLessThanOrEqual(1);
          }
        },
      ),
      { seed, numRuns: runs },
    );
    expect([...decisions].sort()).toEqual(['ambiguous', 'coalesced', 'fresh', 'replayed']);
  },
);
