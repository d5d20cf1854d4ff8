import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Attached, Source } from '../../server/model/source';
import { plural } from '../../server/model/text';
import { CommandError } from '../command-error';
import { connect } from '../connect';
import { oneLine, print, printJson, warn } from '../terminal';

/** A long history takes a while to copy, or to delete. */
const patient = () => connect().with({ timeoutMs: 600_000 });

export async function attach(kind: string, given: string | undefined, { json }: { json?: boolean }) {
  const chosen = given ?? (process.env.HERMES_KANBAN_HOME || process.env.HERMES_HOME);
  const path = chosen && !chosen.startsWith('~') ? resolve(chosen) : chosen;
  const client = patient();
  const attached = await client.post<Attached>('/sources/attach', { kind, path });
  for (const { path, reason } of attached.skipped) warn(`${path}: ${reason}`);
  if (attached.skipped.length > 0) process.exitCode = 1;
  if (json) return printJson(attached);

  for (const { name, path, counts } of attached.items)
    print(
      oneLine(
        `Following ${name} (${path}): ${plural(counts.tasks, 'task')}, ${plural(counts.events, 'event')}`,
      ),
    );
  const [readOnly] = attached.items.flatMap(({ readOnly }) => readOnly ?? []);
  if (readOnly) warn(readOnly);
  print(`See what is stuck with "signalbox status", or at ${client.url}`);
}

export async function detach(word: string | undefined): Promise<void> {
  const client = patient();
  const sources: Source[] = [];
  for await (const source of client.list<Source>('/sources')) sources.push(source);
  const live = sources.filter((source) => source.live);

  const named = word === undefined ? live : sources.filter((source) => answersTo(source, word));
  const [source, other] = word === 'hermes' && named.length === 0 ? live : named;
  if (!source || other) {
    const choices = (named.length > 0 ? named : live).map(({ id, name }) => `${name} (${id})`).join(', ');
    const lead = source ? 'Say which' : word ? `No source is called "${word}". Attached` : 'Attached';
    throw new CommandError(`${lead}: ${choices || 'nothing'}.`);
  }
  await client.post(`/sources/${source.id}/remove`);
  print(oneLine(`${source.live ? 'Detached' : 'Removed'} ${source.name}. Its own files were not touched.`));
}

function answersTo({ id, name, path }: Source, word: string): boolean {
  const file = realPath(word);
  return (
    [id, name].includes(word) ||
    name === `boards/${word}/kanban.db` ||
    [file, `${file}/kanban.db`].includes(path ?? '')
  );
}

function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}
