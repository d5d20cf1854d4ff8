'use client';

import { type ReactNode, useState } from 'react';
import type { Finding } from '@/server/model/finding';
import { paths } from '../data/paths';
import { Checkbox } from '../ui/field';
import { Link } from '../ui/link';
import { AnswerButtons, type Asker } from './answer-buttons';

const firstShown = 5;
const keyOf = ({ questionId, taskId }: Asker) => questionId ?? taskId;

/** The tasks that ask the same. An answer goes to those that are ticked, and never to one that has joined since. */
export function Askers({
  question,
  children,
}: {
  question: NonNullable<Finding['question']>;
  children: ReactNode;
}) {
  const { askers, ...asked } = question;
  const [ticked, setTicked] = useState<string[]>([]);
  const [all, setAll] = useState(false);
  const shown = askers.filter((asker, index) => all || index < firstShown || ticked.includes(keyOf(asker)));
  const chosen = shown.filter((asker) => ticked.includes(keyOf(asker)));

  return (
    <div className="space-y-2">
      <ul aria-label="Tasks that ask it" className="divide-y rounded-md border">
        {shown.map((asker) => (
          <li key={keyOf(asker)} className="flex items-center gap-3 px-3">
            <Checkbox
              className="min-w-0 flex-1 py-1.5 pointer-coarse:py-2.5"
              checked={chosen.includes(asker)}
              onChange={({ target }) =>
                setTicked(
                  target.checked ? [...ticked, keyOf(asker)] : ticked.filter((key) => key !== keyOf(asker)),
                )
              }
            >
              <span className="truncate">{asker.title}</span>
            </Checkbox>
            <Link href={paths.task(asker.taskId)} className="text-xs text-muted link">
              Open
            </Link>
          </li>
        ))}
      </ul>
      <div className="flex flex-wrap items-center gap-1.5">
        <AnswerButtons
          asked={asked}
          askers={chosen}
          isBlock={!askers[0]?.questionId}
          onAnswered={() => setTicked([])}
        />
        {children}
        <span className="ml-auto flex gap-3 text-muted">
          {shown.length < askers.length && (
            <button type="button" className="link" onClick={() => setAll(true)}>
              Show {askers.length - shown.length} more
            </button>
          )}
          <button
            type="button"
            className="link"
            onClick={() => setTicked(chosen.length < shown.length ? shown.map(keyOf) : [])}
          >
            {chosen.length < shown.length ? `Tick these ${shown.length}` : 'Tick none'}
          </button>
        </span>
      </div>
    </div>
  );
}
