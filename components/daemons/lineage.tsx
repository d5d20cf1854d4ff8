'use client';

import clsx from 'clsx';
import { Fragment } from 'react';
import { plural } from '@/server/model/text';
import { paths } from '../data/paths';
import type { Outputs } from '../data/trpc';
import { Arrow, Legend } from '../graph/arrows';
import { Graph } from '../graph/graph';
import { StateIcon } from '../states/state';
import { Link } from '../ui/link';
import { FoldedSubAgents } from './folded-sub-agents';
import { endOf, type Generation, generationLook } from './generation-end';

type LineageData = Outputs['daemons']['lineage'];
type Line = LineageData['lines'][number];

const sizes = { arrow: 18, fold: 76, padding: 22, least: 248 };
const chipWidth = ({ generation }: Generation) => 42 + 7 * String(generation).length;

/** Each generation that is shown, with how many are folded before it. */
const stepsOf = ({ generations }: Line) =>
  generations.map((daemon, index) => ({
    daemon,
    folded: daemon.generation - 1 - (generations[index - 1]?.generation ?? 0),
  }));

const widthOf = (line: Line) =>
  stepsOf(line).reduce(
    (width, { daemon, folded }) =>
      width + chipWidth(daemon) + sizes.arrow + (folded > 0 ? sizes.fold + sizes.arrow : 0),
    sizes.padding - sizes.arrow,
  );

/**
 * Where a spawn's arrow leaves a card: under each generation that spawned, or under the run that it is folded into. A
 * card with one generation needs no such precision.
 */
function exitsOf(line: Line | undefined, generations: number[]): number[] | undefined {
  if (!line || line.total === 1) return undefined;
  const exits = [];
  let left = sizes.padding / 2;
  for (const { daemon, folded } of stepsOf(line)) {
    if (generations.some((number) => number < daemon.generation && number >= daemon.generation - folded))
      exits.push(left + sizes.fold / 2);
    if (folded > 0) left += sizes.fold + sizes.arrow;
    if (generations.includes(daemon.generation)) exits.push(left + chipWidth(daemon) / 2);
    left += chipWidth(daemon) + sizes.arrow;
  }
  return exits;
}

const chip =
  'flex h-6 shrink-0 items-center justify-center gap-1 rounded-full border text-xs tabular-nums hover:bg-hover';

function Chip({ daemon, current }: { daemon: Generation; current: boolean }) {
  const { id, name, generation, parent } = daemon;
  const look = generationLook(daemon);
  const label = `${name} #${generation}: ${look.label}`;
  const story = [label, endOf(daemon)?.why, parent && `Spawned by ${parent.name} #${parent.generation}`];
  return (
    <Link
      href={paths.daemon(id)}
      draggable={false}
      aria-label={label}
      aria-current={current || undefined}
      title={story.filter(Boolean).join('\n')}
      style={{ width: chipWidth(daemon) }}
      className={clsx(chip, current ? 'border-accent bg-accent-soft font-medium' : 'border-edge')}
    >
      <StateIcon look={look} className="pointer-events-none" />#{generation}
    </Link>
  );
}

function LineCard({
  line,
  newest,
  currentId,
}: {
  line: Line;
  newest: Generation;
  currentId: string | undefined;
}) {
  const lost = newest.state === 'lost';
  const { host, parent } = newest;
  const notes = [generationLook(newest).label, parent && `by ${parent.name} #${parent.generation}`, host];
  return (
    <div
      className={clsx(
        'flex size-full flex-col justify-between rounded-md border px-2.5 py-2',
        lost ? 'border-danger bg-danger-soft' : 'border-edge bg-raised',
      )}
    >
      <div>
        <div className="flex items-baseline justify-between gap-2">
          <Link
            href={paths.daemon(newest.id)}
            draggable={false}
            title={newest.name}
            className="truncate font-medium hover:underline"
          >
            {newest.name}
          </Link>
          {line.crashed > 0 && line.total > 1 && (
            <span className="shrink-0 text-xs text-warn">
              {line.crashed.toLocaleString('en')} of {line.total.toLocaleString('en')}{' '}
              {newest.origin ? 'failed' : 'lost'}
            </span>
          )}
        </div>
        <p className="truncate text-xs text-muted">{notes.filter(Boolean).join(' · ')}</p>
      </div>
      <div className="flex items-center">
        {stepsOf(line).map(({ daemon, folded }, index) => (
          <Fragment key={daemon.id}>
            {index > 0 && <Arrow kind="succession" length={sizes.arrow} />}
            {folded > 0 && (
              <>
                <Link
                  href={paths.generations(newest.id)}
                  draggable={false}
                  title={`List ${plural(line.total, 'generation')}, and why each ended`}
                  style={{ width: sizes.fold }}
                  className={clsx(chip, 'border-transparent bg-hover text-muted hover:text-ink')}
                >
                  {folded.toLocaleString('en')} more
                </Link>
                <Arrow kind="succession" length={sizes.arrow} />
              </>
            )}
            <Chip daemon={daemon} current={daemon.id === currentId} />
          </Fragment>
        ))}
      </div>
    </div>
  );
}

/** A card for each name. Succession runs within a card, and spawning between cards. */
export function Lineage({
  lineage: { lines, spawns, folds, complete },
  currentId,
}: {
  lineage: LineageData;
  currentId?: string;
}) {
  const nodes = lines.flatMap((line) => {
    const newest = line.generations.at(-1);
    if (!newest) return [];
    return {
      id: line.id,
      width: Math.max(sizes.least, widthOf(line)),
      height: 88,
      urgent: newest.state === 'lost',
      content: <LineCard line={line} newest={newest} currentId={currentId} />,
    };
  });
  const foldId = (from: string) => `folded under ${from}`;
  const foldNodes = folds.map((fold) => ({
    id: foldId(fold.from),
    width: sizes.least,
    height: 40,
    urgent: false,
    content: <FoldedSubAgents fold={fold} />,
  }));
  const lineById = new Map(lines.map((line) => [line.id, line]));
  const arrows = [...spawns, ...folds.map((fold) => ({ ...fold, to: foldId(fold.from) }))].map(
    ({ from, to, generations }) => ({
      from,
      to,
      kind: 'spawn' as const,
      exits: exitsOf(lineById.get(from), generations),
    }),
  );
  return (
    <Graph
      label="Lineage"
      nextLabel="Next lost"
      tall={!currentId}
      nodes={[...nodes, ...foldNodes]}
      arrows={arrows}
      caption={
        <>
          <Legend entries={{ succession: 'Succeeded by', spawn: 'Spawned' }} />
          {!complete && `Only ${plural(lines.length, 'name')} are drawn.`}
        </>
      }
    />
  );
}
