import type { Attempt } from '../../sdk/attempt';
import type { Signal } from '../../server/model/signal';

/** Past this many characters of results, one that must be fetched is named by its address. */
const resultsLength = 64 * 1024 * 1024;

/** All that an attempt was given, as Markdown for a model to read. */
export async function writePrompt(attempt: Attempt): Promise<string> {
  const { brief, task, feedback, signals } = attempt;
  return `${[
    ...(brief ? showBrief(brief.title, brief.body.trim()) : []),
    `${brief ? '##' : '#'} Task: ${task.title}`,
    task.payload == null ? '' : show(task.payload),
    ...section('Results of the tasks that this one depends on', await results(attempt)),
    ...section(
      'Feedback',
      feedback.flatMap(({ source, text }) => [`### From the ${source}`, text.trim()]),
    ),
    ...section('Signals', signals.flatMap(showSignal)),
  ]
    .filter(Boolean)
    .join('\n\n')}\n`;
}

/** A brief from a Markdown file has its title as its first line already. */
const showBrief = (title: string, body: string) =>
  `${body}\n`.startsWith(`# ${title}\n`) ? [body] : [`# ${title}`, body];

const section = (title: string, blocks: string[]) => (blocks.length > 0 ? [`## ${title}`, ...blocks] : []);

async function results(attempt: Attempt): Promise<string[]> {
  const blocks = [];
  let length = 0;
  for (const dependency of attempt.dependencies) {
    const block =
      dependency.resultUrl && length > resultsLength
        ? `Too long to include. It is at ${dependency.resultUrl}`
        : showResult(await attempt.resultOf(dependency));
    length += block.length;
    blocks.push(`### ${dependency.title}`, block);
  }
  return blocks;
}

/** Another command's output reads better as the text that it was. */
function showResult(result: unknown): string {
  if (result == null) return 'Done, with no result.';
  const { output, ...rest } = result as { output?: unknown };
  return show(typeof output === 'string' && Object.keys(rest).length === 0 ? output : result);
}

function showSignal({ kind, from, payload, reply }: Signal): string[] {
  return [
    `### ${kind}, from ${from}`,
    payload == null ? '' : show(payload),
    ...(reply == null ? [] : ['The reply:', show(reply)]),
  ];
}

/** Fenced, so that an agent's text cannot pass for a part of the prompt. */
function show(value: unknown): string {
  const [language, text] =
    typeof value === 'string' ? ['', value.trimEnd()] : ['json', JSON.stringify(value, null, 2)];
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}
