import type { CommentedLine } from '@/server/model/feedback';
import { visibleLine } from '@/server/model/visible';

/** Which line a comment is on, for where its diff is not on show. */
export const LinePlace = ({ line: { path, number, side, text } }: { line: CommentedLine }) => (
  <p className="my-1 truncate border-l-2 border-edge pl-2 font-mono text-xs text-faint">
    <span className="text-muted">
      {visibleLine(path)}:{number}
    </span>{' '}
    {side === 'old' ? <del>{visibleLine(text.trim())}</del> : visibleLine(text.trim())}
  </p>
);
