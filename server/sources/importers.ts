import type { Imported } from '../model/source';
import type { Context } from '../platform/context';
import type { Format, MirrorFormat } from './format';
import { mirrorFormats } from './mirror-formats';
import { otlp } from './otlp/importer';
import type { SourceFile } from './source-file';
import { storeSnapshot } from './store-snapshot';

export interface Importer extends Format {
  store: (ctx: Context, file: SourceFile) => Promise<Omit<Imported, 'format'>>;
}

const asSnapshot = (format: MirrorFormat): Importer => ({
  ...format,
  store: (ctx, file) => storeSnapshot(ctx, format, file),
});

/** A file goes to the first that recognises it. */
export const importers: Importer[] = [...mirrorFormats.map(asSnapshot), otlp];
