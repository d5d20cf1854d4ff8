// Every model call of an agent repeats its conversation so far, with its tools and instructions. To store that once,
// a long text is cut into pieces at places that depend only on the characters nearby, so an edit changes only the
// pieces around it: a new turn, a trimmed one or a moved cache mark. The list of the pieces' hashes is a text that
// repeats in the same way, and is stored in the same way, until it is short enough to stand in the span.
import { createHash } from 'node:crypto';
import type { Db } from '../../platform/database';

/** Stands for a text. After `depth` rounds of replacing hashes by their pieces, `root` has become it. */
export type SharedText = Record<'root', string> & Record<'depth', number>;

const [shortestPiece, longestPiece] = [512, 8192];
/** Ten bits, so a cut comes about a thousand characters after the shortest length. */
const cutMask = 0xffc00000;
const hashLength = 22;
const messageStart = '{"role":"';

/** A fixed random number for each byte, for the rolling "gear" hash, which forgets a character after 32 more. */
const gear = Int32Array.from({ length: 256 }, (_, byte) =>
  createHash('sha256').update(String(byte)).digest().readInt32BE(),
);

function* cut(text: string): Generator<string> {
  for (let start = 0; start < text.length;) {
    const limit = Math.min(start + longestPiece, text.length);
    let end = Math.min(start + shortestPiece, limit);
    for (let hash = 0, at = end - 32; end < limit; end = Math.max(end, ++at)) {
      const code = text.charCodeAt(at);
      // Text that only repeats itself offers the hash no place to cut, and a message's start then does.
      if (at === end && ((hash & cutMask) === 0 || (code === 123 && text.startsWith(messageStart, at))))
        break;
      hash = ((hash << 1) + (gear[(code ^ (code >> 8)) & 255] as number)) | 0;
    }
    // PostgreSQL takes no half of a surrogate pair.
    if ((text.charCodeAt(end) & 0xfc00) === 0xdc00) end++;
    yield text.slice(start, end);
    start = end;
  }
}

const hashOf = (piece: string) => createHash('sha256').update(piece).digest('base64url').slice(0, hashLength);

export const isWorthSharing = (text: string) => text.length > shortestPiece;

/** Stores the pieces of these texts that the task does not have yet. The texts must be masked and storable. */
export async function shareTexts(db: Db, taskId: string, texts: Record<string, string>) {
  const pieces = new Map<string, string>();
  const shared: Record<string, SharedText> = {};
  for (const [name, text] of Object.entries(texts)) {
    let [root, depth] = [text, 0];
    for (; isWorthSharing(root); depth++) {
      const hashed = [...cut(root)].map((piece) => [hashOf(piece), piece] as const);
      for (const [hash, piece] of hashed) pieces.set(hash, piece);
      root = hashed.map(([hash]) => hash).join('');
    }
    shared[name] = { root, depth };
  }
  if (pieces.size === 0) return shared;

  // Only the hashes are sent at first, since nearly all of a long conversation is there already.
  const missing = await db.$queryRaw<{ hash: string }[]>`
    SELECT wanted AS hash FROM string_to_table(${[...pieces.keys()].join(' ')}, ' ') wanted
    WHERE NOT EXISTS (SELECT FROM text_piece WHERE "taskId" = ${taskId} AND hash = wanted OFFSET 0)`;
  if (missing.length === 0) return shared;
  const added = Object.fromEntries(missing.map(({ hash }) => [hash, pieces.get(hash)]));
  await db.$executeRaw`
    INSERT INTO text_piece ("taskId", hash, text)
    SELECT ${taskId}, key, value FROM json_each_text(${JSON.stringify(added)}::text::json) ORDER BY key
    ON CONFLICT DO NOTHING`;
  return shared;
}

/** Null if a piece is missing, which is so only while retention is removing the span's contents. */
export async function readSharedText(
  db: Db,
  taskId: string,
  { root, depth }: SharedText,
): Promise<string | null> {
  let text = root;
  for (let round = 0; round < depth; round++) {
    const hashes = text.match(new RegExp(`.{${hashLength}}`, 'g')) ?? [];
    const rows = await db.$queryRaw<{ hash: string; text: string }[]>`
      SELECT hash, text FROM text_piece WHERE "taskId" = ${taskId} AND hash = ANY(${hashes}::text[])`;
    const pieces = new Map(rows.map(({ hash, text }) => [hash, text]));
    if (!hashes.every((hash) => pieces.has(hash))) return null;
    text = hashes.map((hash) => pieces.get(hash)).join('');
  }
  return text;
}
