import { latestFeedback, paceMs, perform, routine, type Story } from './script';

/** A question to a person, with the rest of a release behind it. Its daemon is handed over on the way. */
export const release: Story = {
  title: 'Ship release 4.12',
  queue: 'release',
  body: `Take \`main\` to production as 4.12: canary first, then every region.

**Ask a person** before any step that cannot be undone.`,
  parts: [
    {
      ref: 'changelog',
      title: 'Write the changelog',
      play: routine(
        [['Reading the merged changes', 'shell', 'git log --oneline v4.11..main', '57 commits']],
        '## 4.12\n\n- Saved carts follow a customer across devices.\n- Invoices can be exported as CSV.\n- A coupon no longer applies twice after a failed payment.',
        paceMs.quick,
      ),
    },
    {
      ref: 'images',
      title: 'Build and sign the images',
      dependsOn: ['changelog'],
      play: routine(
        [['Building', 'shell', 'make images VERSION=4.12.0', 'web, worker and api built and signed']],
        'Built and signed `web`, `worker` and `api` at 4.12.0.',
        paceMs.quick,
      ),
    },
    {
      ref: 'migrate',
      title: 'Apply the database migrations',
      dependsOn: ['images'],
      async play(attempt) {
        const answer = latestFeedback(attempt, 'operator');
        if (answer) {
          await perform(attempt, [
            ['Migrating, as answered', 'shell', 'make migrate', '0146 and 0147 applied'],
          ]);
          return { output: `Applied migrations 0146 and 0147, following the answer: "${answer}"` };
        }
        await perform(
          attempt,
          [
            [
              'Reading the plan',
              'shell',
              'make migrate-plan',
              '0146 adds carts.device_id\n0147 drops orders.legacy_ref',
            ],
            [
              'Checking who reads that column',
              'sql',
              'readers of orders.legacy_ref',
              'finance_export, last night',
            ],
          ],
          paceMs.quick,
        );
        return attempt.block(
          'Migration 0147 drops orders.legacy_ref, which the finance export still read last night. Drop it now, or keep it for one more release?',
        );
      },
    },
    {
      ref: 'canary',
      title: 'Deploy to the canary',
      dependsOn: ['migrate'],
      play: routine(
        [
          ['Deploying to 5% of traffic', 'shell', 'make deploy TARGET=canary', '3 of 3 instances healthy'],
          ['Comparing it with 4.11', 'metrics', 'error rate, canary against stable', '0.08% against 0.09%'],
        ],
        'The canary is healthy: 0.08% errors, against 0.09% on 4.11.',
      ),
    },
    {
      ref: 'regions',
      title: 'Roll out to every region',
      dependsOn: ['canary'],
      play: routine(
        ['eu-west', 'us-east', 'ap-south'].map((region) => [
          `Rolling out to ${region}`,
          'shell',
          `make deploy TARGET=${region}`,
          '12 of 12 instances healthy',
        ]),
        '4.12.0 is live in all three regions.',
      ),
    },
    {
      ref: 'announce',
      title: 'Publish the release notes',
      dependsOn: ['changelog', 'regions'],
      play: routine(
        [['Publishing', 'cms', 'release-notes/4.12', 'Published']],
        'The notes for 4.12 are published.',
      ),
    },
  ],
};
