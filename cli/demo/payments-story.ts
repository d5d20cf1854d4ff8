import { latestFeedback, paceMs, type Part, perform, routine, type Story } from './script';

const flows = [
  ['charges', 'card charges', 14],
  ['refunds', 'refunds', 6],
  ['subscriptions', 'subscription renewals', 9],
  ['payouts', 'seller payouts', 4],
  ['webhooks', 'webhook handlers', 8],
] as const;

const migrations = flows.map(([folder, flow, callSites]): Part => ({
  ref: folder,
  title: `Move ${flow} to v3`,
  dependsOn: ['contract'],
  play: routine(
    [
      [`Finding the v2 calls in ${flow}`, 'shell', `rg -c paymentsV2 src/${folder}`, `${callSites} matches`],
      ['Rewriting them on the v3 client', 'edit', `src/${folder}`, `${callSites} call sites changed`],
      ['Running the tests', 'shell', `npm test -- ${folder}`, `${callSites * 7} passed`],
    ],
    `Moved ${callSites} call sites in \`src/${folder}\` to v3, behind the \`payments_v3\` flag. ${callSites * 7} tests pass.`,
  ),
}));

/** A tripped breaker with ten tasks behind it. The sandbox is back by the time that anyone unblocks it. */
export const payments: Story = {
  title: 'Move checkout to Payments API v3',
  queue: 'code',
  body: `The provider turns off v2 at the end of the quarter. Move every call to v3, with no change that a customer could notice.

## Rules

- Keep each flow behind the \`payments_v3\` flag until the rollout.
- Amounts are **integer minor units** in v3. No floats.
- Every write sends an idempotency key.

## Done when

The contract tests pass against the sandbox, and nothing imports the v2 client.`,
  parts: [
    {
      ref: 'audit',
      title: 'List every call to the v2 API',
      play: routine(
        [['Searching for the v2 client', 'shell', 'rg -c paymentsV2 src', '41 matches in 17 files']],
        `41 calls in five flows.\n\n| Flow | Calls |\n|---|--:|\n${flows.map(([, flow, calls]) => `| ${flow} | ${calls} |`).join('\n')}`,
        paceMs.quick,
      ),
    },
    {
      ref: 'client',
      title: 'Generate the v3 client',
      play: routine(
        [
          [
            'Generating from the OpenAPI document',
            'shell',
            'npm run generate -- payments-v3',
            'Wrote 38 operations',
          ],
        ],
        'Generated `src/payments/v3` with 38 operations. It compiles in strict mode.',
        paceMs.quick,
      ),
    },
    {
      ref: 'contract',
      title: 'Run the contract tests against the sandbox',
      dependsOn: ['audit', 'client'],
      retryDelayMs: 150,
      async play(attempt) {
        const command = 'npm run test:contract';
        if (latestFeedback(attempt, 'operator')) {
          await perform(attempt, [['Running the contract tests', 'shell', command, '64 passed in 41 s']]);
          return { output: 'The sandbox answers again. All 64 contract tests pass against v3.' };
        }
        attempt.progress('Running the contract tests');
        attempt.log(
          `$ ${command}\n\n  POST /v3/charges  503\n  POST /v3/refunds  503\n\n64 failed, 0 passed`,
        );
        throw new Error('503 from sandbox.payments.example: down for maintenance, back shortly');
      },
    },
    ...migrations,
    {
      ref: 'reconcile',
      title: 'Replay a day of orders through both versions',
      dependsOn: ['charges', 'refunds', 'subscriptions'],
      play: routine(
        [
          [
            'Replaying 12,480 orders',
            'shell',
            'npm run replay -- --compare v2,v3',
            '12,480 equal, 0 different',
          ],
        ],
        'All 12,480 orders give the same totals under v2 and v3.',
      ),
    },
    {
      ref: 'alerts',
      title: 'Point the payment alerts at the v3 error codes',
      dependsOn: ['webhooks'],
      play: routine(
        [['Mapping the error codes', 'edit', 'ops/alerts/payments.yml', '7 rules changed']],
        'Seven alert rules now match the v3 codes.',
      ),
    },
    {
      ref: 'remove',
      title: 'Delete the v2 client',
      dependsOn: ['reconcile', 'payouts', 'webhooks'],
      play: routine(
        [
          [
            'Checking that nothing imports it',
            'shell',
            'git rm -r src/payments/v2 && tsc',
            '2,310 lines removed',
          ],
        ],
        'Removed `src/payments/v2` (2,310 lines). The build is clean.',
      ),
    },
    {
      ref: 'runbook',
      title: 'Update the payments runbook',
      dependsOn: ['alerts'],
      play: routine(
        [['Rewriting the section on declines', 'edit', 'docs/runbooks/payments.md', '3 sections changed']],
        'The runbook covers the v3 decline codes, and how to turn the flag off.',
      ),
    },
    {
      ref: 'rollout',
      title: 'Write the rollout plan',
      dependsOn: ['remove', 'runbook'],
      play: routine(
        [['Drafting the stages', 'edit', 'docs/payments-v3-rollout.md', 'Created']],
        'Roll out to **1%**, **10%** and **100%** of checkouts, a day apart. Stop if declines rise by 0.2 points.',
      ),
    },
  ],
};
