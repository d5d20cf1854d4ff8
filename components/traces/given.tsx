'use client';

import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { StepOf } from '@/server/model/step';
import { paths } from '../data/paths';
import { client, type Outputs } from '../data/trpc';
import { LinePlace } from '../diff/line-place';
import { Link } from '../ui/link';
import { Value, Verbatim } from '../ui/value';
import { Labelled, Quiet, Quoted, Some, StepLink } from './parts';
import { useTrace } from './trace';

export type Attempt = Outputs['steps']['attempt'];

/** An attempt can be 8 MiB and changes only when it ends, so it is fetched again only then. */
export const useAttempt = ({ id, outcome }: StepOf<'attempt'>) =>
  useQuery({ queryKey: ['attempt', id, outcome], queryFn: () => client.steps.attempt.query({ id }) });

export interface Input {
  title: string;
  has: (attempt: Attempt) => boolean;
  /** A value that is equal for two attempts exactly when they were given the same input. */
  identity: (attempt: Attempt) => unknown;
  Show: (props: { attempt: Attempt }) => ReactNode;
}

/** Each part of a claim, as the trace shows and compares it. */
export const inputs: Input[] = [
  {
    title: 'Brief',
    has: ({ brief }) => brief !== null,
    identity: ({ brief }) => brief?.revision,
    Show: Brief,
  },
  {
    title: 'Payload',
    has: ({ task }) => task.payload != null,
    identity: ({ task }) => task.id,
    Show: ({ attempt }) => <Value value={attempt.task.payload} />,
  },
  {
    title: 'Dependency results',
    has: ({ dependencies }) => dependencies.length > 0,
    identity: ({ dependencies }) => dependencies.map(({ attemptId }) => attemptId).join(),
    Show: Dependencies,
  },
  {
    title: 'Missing dependencies',
    has: ({ missingDependencies }) => missingDependencies.length > 0,
    identity: ({ missingDependencies }) => missingDependencies.map(({ id }) => id).join(),
    Show: Missing,
  },
  {
    title: 'Feedback',
    has: ({ feedback }) => feedback.length > 0,
    identity: ({ feedback }) => feedback.map(({ id }) => id).join(),
    Show: Feedback,
  },
  {
    title: 'Signals',
    has: ({ signals }) => signals.length > 0,
    identity: ({ signals }) => signals.map(({ id }) => id).join(),
    Show: Signals,
  },
];

function Brief({ attempt: { brief } }: { attempt: Attempt }) {
  const newest = useTrace().subject.brief?.revision ?? 0;
  if (!brief) return null;
  const label = (
    <>
      Revision {brief.revision} of{' '}
      <Link href={paths.brief(brief.id)} className="link">
        {brief.title}
      </Link>
      {newest > brief.revision && <span className="text-warn">. The newest is revision {newest}.</span>}
    </>
  );
  return <Labelled label={label}>{brief.body.trim() && <Value value={brief.body} />}</Labelled>;
}

function Dependencies({ attempt }: { attempt: Attempt }) {
  return (
    <Some of={attempt.dependencies}>
      {({ id, title, attemptId, result, resultUrl }) => (
        <Labelled
          key={id}
          label={
            <>
              From{' '}
              <Link href={paths.trace(id, attemptId)} className="link">
                {title}
              </Link>
            </>
          }
        >
          {result != null ? (
            <Value value={result} />
          ) : (
            <Quiet>
              {resultUrl ? 'Too large to show here. Its own trace has it.' : 'It finished without a result.'}
            </Quiet>
          )}
        </Labelled>
      )}
    </Some>
  );
}

function Missing({ attempt }: { attempt: Attempt }) {
  return (
    <Some of={attempt.missingDependencies}>
      {({ id, title, error }) => (
        <Labelled
          key={id}
          label={
            <Link href={paths.task(id)} className="link">
              {title}
            </Link>
          }
        >
          {error ? <Verbatim text={error} /> : <Quiet>It was cancelled.</Quiet>}
        </Labelled>
      )}
    </Some>
  );
}

function Feedback({ attempt }: { attempt: Attempt }) {
  const { byId } = useTrace();
  return (
    <Some of={attempt.feedback}>
      {({ id, source, text, line }) => {
        const step = byId.get(id);
        const words = source === 'system' ? 'From Signalbox' : (step?.title ?? `From a ${source}`);
        return (
          <Labelled key={id} label={step ? <StepLink step={step}>{words}</StepLink> : words}>
            {line && <LinePlace line={line} />}
            {source === 'system' ? <Quoted text={text} /> : text.trim() && <Value value={text} />}
          </Labelled>
        );
      }}
    </Some>
  );
}

function Signals({ attempt }: { attempt: Attempt }) {
  return (
    <Some of={attempt.signals}>
      {({ id, kind, from, payload, reply }) => (
        <Labelled
          key={id}
          label={
            <Link href={paths.signal(id)} className="link">
              {kind} from {from}
            </Link>
          }
        >
          {payload != null && <Value value={payload} />}
          {reply != null && (
            <Labelled label="Its reply">
              <Value value={reply} />
            </Labelled>
          )}
        </Labelled>
      )}
    </Some>
  );
}

export function AttemptOutcome({ attempt: { outcome, result, error } }: { attempt: Attempt }) {
  if (result != null) return <Value value={result} />;
  if (error) return <Quoted text={error} />;
  return <Quiet>{outcome ? 'It ended without one.' : 'It is still running.'}</Quiet>;
}

export function DaemonLink({ attempt: { daemon, daemonId } }: { attempt: Attempt }) {
  if (!daemon || !daemonId) return <span className="text-faint">Not known</span>;
  return (
    <Link href={paths.daemon(daemonId)} className="link">
      {daemon.name} #{daemon.generation}
    </Link>
  );
}
