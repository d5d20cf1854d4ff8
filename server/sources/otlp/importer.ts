import { readFile } from 'node:fs/promises';
import { limits } from '../../model/limits';
import { plural } from '../../model/text';
import { transact } from '../../platform/transaction';
import { decodeUtf8 } from '../../platform/utf8';
import { gunzip } from '../../provenance/otlp/gunzip';
import { readSpans } from '../../provenance/otlp/read-spans';
import { markImported } from '../../provenance/spans/imported-traces';
import { type Stored, storeSpans } from '../../provenance/spans/store-spans';
import type { Importer } from '../format';
import { type SourceFile, unreadable } from '../source-file';
import { requestsIn } from './read-file';

/** The second byte of gzip's signature is not UTF-8. */
const isGzip = ({ head }: SourceFile) => head.startsWith('\x1f\uFFFD');

const telltaleKey = /"(resource_?(spans|logs|metrics)|batches|traceID|(context\.)?span_id)"\s*:/i;

export const spanImporter: Importer = {
  label: 'an OTLP file of spans',
  recognises: (file) => isGzip(file) || telltaleKey.test(file.head),

  async store(ctx, file) {
    const { spans, rejections } = readSpans(requestsIn(await textOf(file)));
    if (spans.length === 0) throw unreadable(rejections[0]?.message ?? 'It holds no OTLP spans.');

    const stored = await transact(ctx, ctx.principal.actor, async (tx) => {
      const stored = await storeSpans(tx, ctx, spans);
      // An exporter cannot send a batch again, but a file can be mended and imported whole.
      if (stored.rejections[0]) throw unreadable(stored.rejections[0].message);
      await markImported(tx, stored.traceIds, file.name);
      return stored;
    });
    const skipped = rejections[0]
      ? `. Skipped ${plural(rejections.length, 'span')}. ${rejections[0].message}`
      : '';
    return { summary: summaryOf(stored) + skipped, updated: stored.added === 0, source: null };
  },
};

async function textOf(file: SourceFile): Promise<string> {
  const bytes = await readFile(file.path);
  return decodeUtf8(isGzip(file) ? await unpack(bytes) : bytes, 'The file');
}

function unpack(bytes: Buffer): Promise<Buffer> {
  const maxBytes = Math.max(limits.requestBytes, limits.importGrowth * bytes.length);
  if (maxBytes >= limits.importBytes) return gunzip(bytes, limits.importBytes);
  const advice = ` That is over ${limits.importGrowth} times its size. If it is sound, import it decompressed.`;
  return gunzip(bytes, maxBytes, advice);
}

function summaryOf({ added, repeated, traceIds }: Stored): string {
  const all = `${plural(added + repeated, 'span')} in ${plural(traceIds.length, 'trace')}`;
  return repeated > 0 ? `${all}, ${added.toLocaleString('en')} new` : all;
}
