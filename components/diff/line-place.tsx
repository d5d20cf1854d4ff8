import type { CommentedLine } from '@/server/model/feedback';
import { visible } from './visible';

/** Which line a comment is on, for where its diff is not on show. */
export const LinePlace = ({ line: { path, number, side, text } }: { line: CommentedLine }) => (
  <p className="my-1 truncate border-l-2 border-edge pl-2 font-mono text-xs text-faint">
    <span className="text-muted">
      {visible(path)}:{number}
    </span>{' '}
    {side === 'old' ? <del>{visible(text.trim())}</del> : visible(text.trim())}
  </p>
);
