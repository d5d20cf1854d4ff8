import { expect } from 'vitest';
import { test } from '../../testing/box';
import { begin, wrongAnswer } from './testing/story';

const kinds = ['entity', 'activity', 'agent'];
const relationsOf = (doc) => Object.keys(doc).filter((name) => !['prefix', ...kinds].includes(name));
const statementsOf = (doc) =>
  relationsOf(doc).flatMap((name) =>
    Object.values(doc[name]).map((ends) => Object.values(ends).join(` ${name} `).replaceAll('sb:', '')),
  );

test("a task's PROV-JSON leads from its result to all that the attempt was given", async ({ box }) => {
  const story = await wrongAnswer(box);
  const { brief, compare, daemon, parent, signal, measured, second, refused, retry, stale } = story;
  const doc = await box.get(`/tasks/${compare.id}/trace?format=prov`);
  const [attempt, failure, rollback] = [second.attemptId, second.feedback[0].id, retry.feedback[0].id];

  expect(statementsOf(doc)).toEqual(
    expect.arrayContaining([
      `${attempt}_result wasGeneratedBy ${attempt}`,
      `${attempt} used ${brief.id}_r2`,
      `${brief.id}_r2 wasDerivedFrom ${brief.id}_r1`,
      `${attempt} used ${measured.attemptId}_result`,
      `${attempt} used ${failure}`,
      `${failure} wasAttributedTo actor_signalbox`,
      `${attempt} wasInformedBy ${signal.id}`,
      `${attempt} wasAssociatedWith ${daemon.id}`,
      `${daemon.id} actedOnBehalfOf ${parent.id}`,
      `${rollback} wasGeneratedBy ${refused.id}`,
      `${retry.id} used ${rollback}`,
      `${stale.id}_output wasGeneratedBy ${stale.id}`,
    ]),
  );
  expect(statementsOf(doc)).not.toContain(`${attempt} used ${brief.id}_r3`);
  expect(doc.entity[`sb:${attempt}_result`]['prov:value']).toBe('{"output":"Lantern costs $0.40"}');
});

test("a brief's PROV-JSON declares all that it relates, under legal names and with legal values", async ({
  box,
}) => {
  const { brief, compare, second } = await wrongAnswer(box);
  const reviewer = await box.role('reviewer', { name: "Zoë O'Neil (QA)." });
  await reviewer.post(`/tasks/${compare.id}/feedback`, { verdict: 'request_changes', text: 'Stale' });
  const doc = await box.get(`/briefs/${brief.id}/trace?format=prov`);

  const kindAt = (end) =>
    /entity/i.test(end) ? 'entity' : /agent|delegate|responsible/.test(end) ? 'agent' : 'activity';
  for (const name of relationsOf(doc).filter((relation) => relation !== 'wasInfluencedBy'))
    for (const [end, id] of Object.values(doc[name]).flatMap(Object.entries))
      expect(doc[kindAt(end)], `${name} ${end}`).toHaveProperty([id]);
  for (const [id, { 'prov:type': type, ...fields }] of kinds.flatMap((kind) => Object.entries(doc[kind]))) {
    expect(id).toMatch(/^sb:[\w%-]+$/);
    expect(type).toEqual({ $: expect.stringMatching(/^sb:/), type: 'prov:QUALIFIED_NAME' });
    expect(Object.values(fields).filter((value) => typeof value === 'object')).toEqual([]);
  }
  expect(Object.values(doc.wasInvalidatedBy)).toMatchObject([
    { 'prov:entity': `sb:${second.attemptId}_result` },
  ]);
  expect(Object.values(doc.agent).map((agent) => agent['prov:label'])).toContain("Zoë O'Neil (QA).");
});

test('an unknown format, or a cursor with PROV-JSON, is refused by name', async ({ box }) => {
  const trace = `/tasks/${(await box.task()).id}/trace`;
  await expect(box.get(`${trace}?format=xml`)).rejects.toMatchObject({ errors: [{ field: 'format' }] });
  await expect(box.get(`${trace}?format=prov&cursor=1`)).rejects.toMatchObject({
    errors: [{ field: 'cursor' }],
  });
});

test("a sub-agent's daemon acts on behalf of its parent, whose other children stay out", async ({ box }) => {
  const [task, parent] = [await box.task(), await box.daemon('lead')];
  const claim = await box.claim(parent);
  const call = await (await begin(box, claim)).call('ask', 'a');
  const child = await box.daemon('lead/ask-1', { parentId: parent.id });
  await box.daemon('lead/ask-2', { parentId: parent.id });
  await begin(box, claim, { scope: 'ask-1', parentCallId: call.id });

  const { actedOnBehalfOf } = await box.get(`/tasks/${task.id}/trace?format=prov`);
  expect(statementsOf({ actedOnBehalfOf })).toEqual([`${child.id} actedOnBehalfOf ${parent.id}`]);
});
