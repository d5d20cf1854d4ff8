import { type Attempt, type Turn, TurnError } from '../../sdk';
import { latestFeedback, paceMs, routine, type Story } from './script';
import { consult } from './scripted-model';

const pages = {
  lanternCached: [
    'cache.example/lantern/pricing',
    'Saved copy, two years old. Team plan: $0.40 per 1,000 emails.',
  ],
  lantern: ['lantern.example/pricing.json', 'Team plan: $0.90 per 1,000 emails, since January.'],
  postbird: ['postbird.example/pricing', 'Scale plan: $0.65 per 1,000 emails. EU region included.'],
} as const;

const read = (turn: Turn, [url, text]: readonly [string, string]) =>
  turn.call({ tool: 'read_page', key: url, arguments: { url } }, () => text);

/** A sub-agent, with its own turns and a child daemon in the lineage. */
function investigate(attempt: Attempt, lead: Turn, vendor: string, uptime: string): Promise<string> {
  const call = { tool: 'investigate', key: vendor, arguments: { vendor, question: 'How reliable is it?' } };
  return lead.delegate(call, (agent) =>
    agent.turn(async (turn) => {
      turn.summary = await consult(
        attempt,
        `How reliable is ${vendor}?`,
        `Reading ${vendor}'s incidents`,
        300,
      );
      return read(turn, [
        `status.${vendor.toLowerCase()}.example/history`,
        `${uptime} uptime over 12 months`,
      ]);
    }),
  );
}

/** The live page refuses, the turn is rolled back, and the retry trusts an old copy: a fault for a reviewer to find. */
async function compare(attempt: Attempt) {
  const challenged = latestFeedback(attempt, 'reviewer') !== undefined;
  attempt.progress('Reading the price lists');
  await attempt.turn(async (turn) => {
    const refused = turn.feedback.some(({ text }) => text.includes('403'));
    const plan = challenged
      ? 'Reading the current prices'
      : refused
        ? 'Trying a saved copy'
        : 'Reading both price lists';
    turn.summary = await consult(
      attempt,
      [attempt.task.title, ...turn.feedback.map(({ text }) => text)].join('\n'),
      plan,
      150,
    );
    attempt.log(plan);
    await Promise.all([
      read(turn, pages.postbird),
      challenged || refused
        ? read(turn, challenged ? pages.lantern : pages.lanternCached)
        : turn.call({ tool: 'read_page', key: 'lantern.example/pricing' }, () => {
            throw new Error('403 Forbidden: the page turns away automated readers');
          }),
    ]);
  });

  attempt.progress('Two sub-agents are checking reliability');
  await attempt.turn(async (turn) => {
    turn.summary = 'Asking a sub-agent about each vendor';
    const uptimes = await Promise.all([
      investigate(attempt, turn, 'Lantern', '99.95%'),
      investigate(attempt, turn, 'Postbird', '99.97%'),
    ]);
    attempt.log(uptimes.join('\n'));
  });

  const [price, monthly, choice] = challenged
    ? ['$0.90', '$5,400', 'Postbird']
    : ['$0.40', '$2,400', 'Lantern'];
  const output = `**Choose ${choice}.** Both are reliable enough, and it costs less at our volume.

| | Lantern | Postbird |
|---|--:|--:|
| Per 1,000 emails | ${price} | $0.65 |
| A month, at 6 million | ${monthly} | $3,900 |
| Uptime | 99.95% | 99.97% |`;
  return attempt.turn(async (turn) => {
    if (!turn.feedback.some(({ text }) => text.includes('table')))
      throw new TurnError('format', 'The answer must hold a table of monthly costs, and had only prose.');
    turn.summary = 'Writing the recommendation';
    // The client times out before the model answers, so the trace shows a retry that was not billed again.
    return { output: await consult(attempt, 'Recommend one vendor.', output, 1200, 700) };
  });
}

export const research: Story = {
  title: 'Choose a provider for transactional email',
  queue: 'research',
  body: 'Compare Lantern and Postbird for receipts and password resets, and recommend one.',
  parts: [
    {
      ref: 'volume',
      title: 'Measure how much email we send',
      play: routine(
        [['Counting the last quarter', 'sql', 'emails sent by month', '5.7 M, 6.0 M, 6.2 M']],
        'About **6 million** emails a month, growing by 4% a month.',
        paceMs.quick,
      ),
    },
    { ref: 'compare', title: 'Compare Lantern and Postbird', dependsOn: ['volume'], play: compare },
    {
      ref: 'memo',
      title: 'Draft the purchase request',
      dependsOn: ['compare'],
      async play(attempt) {
        const choice = /Choose (\w+)/.exec(JSON.stringify(attempt.dependencies))?.[1] ?? 'the chosen vendor';
        const draft = `Requesting a one-year contract with **${choice}**, as the cheaper of two reliable providers.`;
        return { output: await consult(attempt, attempt.task.title, draft, 200) };
      },
    },
  ],
};

/** Arrives before the comparison runs, so that its trace shows which revision it was given. */
export const researchRevision = {
  body: `${research.body}\n\n- Give the monthly cost at our volume, as a table.\n- Use **current** list prices.\n- Uptime below 99.9% rules a vendor out.`,
  note: 'Finance needs monthly costs',
};
