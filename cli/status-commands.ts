import { Command } from 'commander';
import { plural } from '../server/model/text';
import { connect } from './connect';
import { findTarget } from './find-target';
import { formatExplanation, formatFindings } from './print-findings';
import { print, printJson } from './terminal';

const statusCommand = new Command('status')
  .description('Show what is stuck and why, with the command that fixes each cause')
  .option('--json', 'print the findings as JSON')
  .action(async ({ json }: { json?: boolean }) => {
    const findings = await connect().findings.list();
    if (json) return printJson(findings);

    const { items, total, stoppedCount } = findings;
    if (total === 0) return print('Nothing is stuck.');
    const stopping = stoppedCount > 0 ? `, stopping ${plural(stoppedCount, 'task')}` : '';
    print(`${plural(total, 'cause')}${stopping}.`, '', formatFindings(items, new Date()));
  });

const whyCommand = new Command('why')
  .description('Say why a task is not moving, down to the root cause')
  .argument('<task>', "its id, its title, or a mirrored system's own id")
  .option('--json', 'print the explanation as JSON')
  .action(async (word: string, { json }: { json?: boolean }) => {
    const client = connect();
    const explanation = await client.tasks.why((await findTarget(client, word, ['task'])).id);
    if (json) printJson(explanation);
    else print(formatExplanation(explanation, new Date()));
  });

export const statusCommands = [statusCommand, whyCommand];
