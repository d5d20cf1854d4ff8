import { pause } from '../../sdk/pause';
import { paceMs, type Part, perform, routine, type Story } from './script';

/** The host that dies, with both of its daemons in the middle of a task. */
export const doomedHost = 'gpu-02';
/** The last progress note that each of the host's daemons sends. */
export const lastNote = 'Embedding batch 31 of 48';

const languages = [
  ['English', 'indexer-1', '4,210'],
  ['German', 'indexer-2', '2,875'],
  ['French', 'indexer-1', '2,640'],
  ['Spanish', 'indexer-2', '2,390'],
  ['Japanese', 'indexer-1', '1,720'],
] as const;

const shards = languages.map(([language, daemonName, articles]): Part => ({
  ref: language,
  title: `Embed the ${language} articles`,
  dependsOn: ['export'],
  daemonName,
  leaseMs: 4000,
  retryDelayMs: 0,
  async play(attempt) {
    if (attempt.daemon.host === doomedHost) {
      attempt.log(`Loaded ${articles} articles\nbatch 29/48  gpu 91 °C\nbatch 30/48  gpu 96 °C`);
      attempt.progress(lastNote);
      return pause(Infinity, attempt.abortSignal);
    }
    await perform(attempt, [
      [`Embedding ${articles} articles`, 'embed', `articles/${language}`, '48 of 48 batches'],
      ['Writing the shard', 'index', `help-v8/${language}`, `${articles} documents`],
    ]);
    return { output: `Embedded ${articles} ${language} articles into \`help-v8\`.` };
  },
}));

/** Tasks that are pinned to daemons on a host that dies. One re-target moves them, and the signals too. */
export const searchIndex: Story = {
  title: 'Rebuild the help-centre search index',
  queue: 'index',
  body: `Embed every help article with the new model, into \`help-v8\`. Each language is pinned to the daemon that has its tokenizer cached.

Switch the \`help\` alias only if recall at 10 is no worse than today's 0.87.`,
  parts: [
    {
      ref: 'export',
      title: 'Export the published articles',
      daemonName: 'indexer-3',
      play: routine(
        [['Exporting', 'cms', 'articles?state=published', '13,835 articles']],
        'Exported 13,835 articles in five languages.',
        paceMs.quick,
      ),
    },
    ...shards,
    {
      ref: 'evaluate',
      title: 'Measure recall on the saved queries',
      dependsOn: shards.map(({ ref }) => ref),
      play: routine(
        [['Running 500 saved queries', 'shell', 'evaluate --index help-v8', 'recall@10 0.91']],
        'Recall at 10 is **0.91**, up from 0.87.',
      ),
    },
    {
      ref: 'switch',
      title: 'Switch the alias to the new index',
      dependsOn: ['evaluate'],
      play: routine(
        [['Switching', 'index', 'alias help → help-v8', 'Acknowledged']],
        '`help` now points at `help-v8`. The old index is kept for a week.',
      ),
    },
  ],
};
