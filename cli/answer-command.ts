import { Command } from 'commander';
import { kindOfId } from '../server/model/ids';
import { anyOf } from '../server/model/text';
import { CommandError } from './command-error';
import { connect } from './connect';
import { showReport } from './show-report';

interface Flags {
  text?: string;
  dryRun?: boolean;
  json?: boolean;
}

export const answerCommand = new Command('answer')
  .description('Answer a question that an agent has asked')
  .argument('<question>', 'its id, which `status` shows')
  .argument('[option]', 'the id or the label of one of its options')
  .option('--text <text>', 'the answer in words, or a note beside the option')
  .option('--dry-run', 'show what would happen, and change nothing')
  .option('--json', 'print the report as JSON')
  .action(async (id: string, typed: string | undefined, flags: Flags) => {
    if (kindOfId(id) !== 'signal')
      throw new CommandError(`${id} is not the id of a question. \`signalbox status\` shows those.`);
    const client = connect();
    const { options, freeText } = await client.questions.get(id);
    const chosen =
      options.find(({ id }) => id === typed) ??
      options.find(({ label }) => label.toLowerCase() === typed?.toLowerCase());
    if (!chosen && (typed !== undefined || !freeText || !flags.text?.trim())) {
      const ways = [...options.map(({ id }) => `"${id}"`), ...(freeText ? ['--text'] : [])];
      throw new CommandError(`Answer with ${anyOf(ways)}.`);
    }
    const report = await client.actions.take({
      type: 'answer',
      signalIds: [id],
      option: chosen?.id,
      reason: flags.text?.trim() ? flags.text : undefined,
      dryRun: flags.dryRun,
    });
    showReport(report, flags);
    // Unlike a skipped unblock, an answer that was not taken leaves the agent doing something else than was asked.
    if (report.results.some(({ outcome }) => outcome !== 'applied')) process.exitCode = 1;
  });
