import * as z from 'zod';
import { ById, Time } from '../../model/fields';
import { TraceSubject, Waterfall } from '../../model/step';
import { verb } from '../../platform/verb';
import { addEvents } from './event-steps';
import { loadRecords, type Records, versionOf } from './records';
import { addSpans, figuresOf } from './span-steps';
import { StepTree } from './step-tree';
import { subjectOf } from './subject';

export const getWaterfall = verb({
  summary: 'Read the trace of a task, a brief or bare spans as a tree of steps',
  allow: ['viewer'],
  input: ById.extend({ knownVersion: z.string().max(200).optional() }),
  output: z.object({
    subject: TraceSubject,
    version: z.string(),
    readAt: Time,
    waterfall: Waterfall.nullable().describe('Null if it is still the known version'),
  }),
  async run({ db, clock }, { id, knownVersion }) {
    const subject = await subjectOf(db, id);
    const version = await versionOf(db, subject);
    const waterfall = version === knownVersion ? null : toWaterfall(await loadRecords(db, subject));
    return { subject, version, readAt: clock.now().toISOString(), waterfall };
  },
});

function toWaterfall(records: Records): Waterfall {
  const { subject, tasks, attempts, events, partial } = records;
  const tree = new StepTree();
  for (const { id, title, state, createdAt } of subject.kind === 'brief' ? tasks : [])
    tree.add({ type: 'task', id, taskId: id, title, state, startMs: createdAt.getTime() }, events.length);
  for (const { id, taskId, number, outcome, daemon, startedAt, endedAt } of attempts) {
    const reported = records.reported.get(id);
    tree.add(
      {
        type: 'attempt',
        id,
        parentId: taskId,
        taskId,
        title: `Attempt ${number}`,
        note: daemon && `${daemon.name} #${daemon.generation}`,
        startMs: startedAt.getTime(),
        endMs: endedAt?.getTime() ?? null,
        number,
        outcome,
        ...(reported && figuresOf(reported)),
      },
      events.length,
    );
  }
  addEvents(tree, events);
  addSpans(tree, records);
  return { steps: tree.flatten(), partial };
}
