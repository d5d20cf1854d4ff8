import { basename } from 'node:path';
import { formats } from './lookup';
import { openSourceFile } from './source-file';

/** If the folder is some system's own, the files in it that may be read. */
export const systemFilesIn = (folder: string) =>
  formats.map(({ filesIn }) => filesIn?.(folder)).find(Boolean);

/** Opens a file on this machine, under the name that its source is to have. */
export const openLocalFile = (path: string) =>
  openSourceFile(path, formats.map(({ nameOf }) => nameOf?.(path)).find(Boolean) ?? basename(path));
