// Tools that show what an agent did.
import * as z from 'zod';
import { getAttempt } from '../../engine/attempts/get-attempt';
import { readLog } from '../../engine/attempts/read-log';
import { getTask } from '../../engine/tasks/get-task';
import { invalid, Refusal } from '../../model/errors';
import { Id, NumberedPageRequest } from '../../model/fields';
import { kindOfId } from '../../model/ids';
import type { Step } from '../../model/step';
import type { Context } from '../../platform/context';
import { getSpan } from '../../provenance/spans/get-span';
import { getCall, getEvent, getTurn } from '../../provenance/traces/get-step';
import { getWaterfall } from '../../provenance/traces/get-waterfall';
import { fits } from './answer';
import { pageThatFits, sliceOf, tool } from './tool';

const logLength = 16_000;

function stepRow({ parentId, eventId, startMs, endMs, ...step }: Step) {
  const row = {
    ...step,
    // Feedback is read through the event that gave it.
    id: step.type === 'feedback' ? (eventId ?? step.id) : step.id,
    at: new Date(startMs).toJSON(),
    durationMs: endMs === null ? 'still running' : Math.round(endMs - startMs) || null,
  };
  return Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));
}

function readStep(ctx: Context, id: string): Promise<unknown> {
  const kind = kindOfId(id);
  if (!kind) return (/^\d{1,18}$/.test(id) ? getEvent : getSpan)(ctx, { id });
  const read = { task: getTask, attempt: getAttempt, turn: getTurn, call: getCall }[kind as string];
  if (!read) throw invalid('id', 'Not the id of a step');
  return read(ctx, { id });
}

async function attemptOf(ctx: Context, id: string): Promise<string> {
  if (kindOfId(id) !== 'task') return id;
  const attempt = (await getTask(ctx, { id })).attempts.at(-1);
  if (!attempt) throw new Refusal('not_found', 'The task has had no attempt yet, so it has no log.');
  return attempt.id;
}

export const traceTools = {
  read_trace: tool({
    description:
      'The story of a task or a brief, as an outline of steps in order: attempts, turns, model and tool calls, messages, rollbacks, feedback and events. `depth` gives the nesting. `read_step` opens one.',
    allow: getWaterfall.allow,
    input: z.strictObject({
      id: Id.describe('Of a task or a brief'),
      limit: z.int().min(1).max(200).default(100),
      cursor: NumberedPageRequest.shape.cursor.describe(
        'The position of the first step. `total` counts them',
      ),
    }),
    async run(ctx, { id, limit, cursor }) {
      const { subject, waterfall } = await getWaterfall(ctx, { id });
      return pageThatFits(limit, (size) => {
        const { items, ...page } = sliceOf(waterfall?.steps ?? [], size, cursor);
        return Promise.resolve({ subject, partial: waterfall?.partial, ...page, items: items.map(stepRow) });
      });
    },
  }),

  read_step: tool({
    description:
      "The contents of one step of a trace: what an attempt was given and how it ended, a tool call's arguments and output, a model call's messages, or why a turn was rolled back.",
    allow: getSpan.allow,
    input: z.strictObject({ id: Id.describe('From `read_trace`') }),
    run: async (ctx, { id }) => ({ data: await readStep(ctx, id) }),
  }),

  read_log: tool({
    description: "What an attempt printed. It gives the end of the log, where a failure's cause usually is.",
    allow: readLog.allow,
    input: z.strictObject({
      id: Id.describe('Of an attempt, or of a task for its latest'),
      before: z.int().min(1).optional().describe('The `start` of the last answer, to read further back'),
    }),
    async run(ctx, { id, before }) {
      const attemptId = await attemptOf(ctx, id);
      const { text } = await readLog(ctx, { id: attemptId });
      const end = Math.min(before ?? Infinity, text.length);
      for (let length = logLength; ; length /= 2) {
        const start = Math.max(0, end - length);
        const data = { attemptId, start, end, length: text.length, text: text.slice(start, end) };
        if (fits(data)) return { data };
      }
    },
  }),
};
