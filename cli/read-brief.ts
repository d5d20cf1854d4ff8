import { stripVTControlCharacters } from 'node:util';
import { isPair, isScalar, isSeq, LineCounter, parseDocument, type Scalar, visit } from 'yaml';
import type { NewBrief } from '../server/model/brief';
import { numberFault } from '../server/model/json';
import { survivesParsing } from '../server/model/json-number';
import { clip } from '../server/model/text';
import { CommandError } from './command-error';

const opening = /^\s*---[ \t]*\n/;
const frontMatter = /^(\s*---[ \t]*\n(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
/** Fields that are text even where YAML would see a number, as in `ref: 1` or `title: 4.10`. */
const textFields = ['title', 'queue', 'ref', 'dependsOn', 'daemonName', 'hold'];

/** Markdown, with YAML front matter or without, as the body of `POST /briefs`. The server checks the fields. */
export function readBrief(source: string, name: string, queue?: string): NewBrief {
  const text = source.replace(/\r\n?/g, '\n');
  const [whole = '', yaml] = frontMatter.exec(text) ?? [];
  if (yaml === undefined && opening.test(text))
    throw new CommandError(`${name}: the front matter that begins with --- has no closing ---.`);

  const fields = yaml === undefined ? {} : readFields(yaml, name);
  if ('body' in fields) throw new CommandError(`${name}: the body goes after the front matter, not in it.`);
  const body = text
    .slice(whole.length)
    .replace(/^\s*\n/, '')
    .trimEnd();
  const title = fields.title ?? titleOf(body);
  if (!title) throw new CommandError(`${name} is empty.`);

  const tasks = fields.tasks ?? [];
  if (!queue || !Array.isArray(tasks)) return { ...fields, title, body, tasks } as NewBrief;
  const listed: unknown[] = tasks.length > 0 ? tasks : [{ title }];
  const queued = listed.map((task) => (isRecord(task) ? { ...task, queue: task.queue ?? queue } : task));
  return { ...fields, title, body, tasks: queued } as NewBrief;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function readFields(yaml: string, name: string): Record<string, unknown> {
  const lineCounter = new LineCounter();
  const document = parseDocument(yaml, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: 'error',
    // JSON has no sets or bytes, and would turn a `!!set` into {}. Unresolved, each stays what was written.
    resolveKnownTags: false,
  });
  const [error] = document.errors;
  if (error) {
    const { line } = lineCounter.linePos(error.pos[0]);
    throw new CommandError(`${name}, line ${line}: the front matter is not valid YAML. ${error.message}.`);
  }

  visit(document, {
    Pair(_, { key, value }) {
      const field = String(key);
      if (field === 'payload') return visit.SKIP;
      if (!textFields.includes(field)) return;
      for (const node of isSeq(value) ? value.items : [value])
        if (isScalar(node) && typeof node.value === 'number') node.value = node.source;
    },
  });

  visit(document, {
    Scalar(place, node, above) {
      if (typeof node.value !== 'number') return;
      if (place === 'key') node.value = node.source;
      else if (!isExact(node)) {
        const { line } = lineCounter.linePos(node.range?.[0] ?? 0);
        const field = above.filter(isPair).map(({ key }) => String(key));
        throw new CommandError(
          `${name}, line ${line}: ${field.join('.')}: ${numberFault(node.source ?? '')}, in quotes.`,
        );
      }
    },
  });

  let fields: unknown;
  try {
    // Through JSON, which is also where an alias that contains itself shows.
    fields = JSON.parse(JSON.stringify(document.toJS() ?? {}));
  } catch (cause) {
    throw new CommandError(`${name}: the front matter cannot be read. ${(cause as Error).message}`);
  }
  if (!isRecord(fields))
    throw new CommandError(`${name}: the front matter must be fields, such as "title: …".`);
  return fields;
}

/** YAML also writes whole numbers in hex and octal, and has `.inf` and `.nan`. */
const isExact = ({ source = '' }: Scalar) =>
  survivesParsing(/^0[xo]/.test(source) ? String(BigInt(source)) : source);

/** The first line with words in it, which is the heading where the text begins with one. */
function titleOf(body: string): string {
  const lines = stripVTControlCharacters(body)
    .replace(/^\s*<!--[^]*?-->/, '')
    .split('\n');
  const first = lines.find((line) => /[\p{L}\p{N}]/u.test(line)) ?? body;
  const title = first.trim().replace(/^#{1,6}\s+/, '');
  return clip(title, 200).replace(/\s#+$/, '').trim();
}
