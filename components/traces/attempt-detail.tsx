'use client';

import type { StepOf } from '@/server/model/step';
import { AttemptLog } from '../tasks/attempt-log';
import { Transcript } from '../transcript/transcript';
import { Loaded } from '../ui/loaded';
import { type Attempt, AttemptOutcome, DaemonLink, inputs, useAttempt } from './given';
import { Part, Quiet } from './parts';
import { AttemptArtifacts } from './saved-artifacts';

const either = new Intl.ListFormat('en-GB', { type: 'disjunction' });

export function AttemptDetail({ step }: { step: StepOf<'attempt'> }) {
  return (
    <Loaded query={useAttempt(step)}>
      {(attempt) => (
        <>
          {attempt.outcome && (attempt.outcome === 'completed' || attempt.error) && (
            <Part title={attempt.outcome === 'completed' ? 'Result' : 'How it ended'}>
              <AttemptOutcome attempt={attempt} />
            </Part>
          )}
          {!attempt.origin && <AttemptArtifacts attemptId={attempt.id} />}
          {!attempt.origin && <Transcript attempt={{ ...attempt, live: attempt.outcome === null }} />}
          <Given attempt={attempt} />
          {(attempt.logBytes > 0 || (!attempt.outcome && !attempt.origin)) && (
            <Part title="Log">
              <AttemptLog id={attempt.id} number={attempt.number} />
            </Part>
          )}
        </>
      )}
    </Loaded>
  );
}

function Given({ attempt }: { attempt: Attempt }) {
  const missing = inputs.filter(({ has }) => !has(attempt)).map(({ title }) => title.toLowerCase());
  return (
    <Part
      title="What it was given"
      aside={
        attempt.daemon && (
          <>
            on <DaemonLink attempt={attempt} />
          </>
        )
      }
    >
      {inputs
        .filter(({ has }) => has(attempt))
        .map(({ title, Show }) => (
          <section key={title} aria-label={title} className="space-y-2 border-l-2 pb-1 pl-3">
            <h4 className="mb-1 font-medium">{title}</h4>
            <Show attempt={attempt} />
          </section>
        ))}
      {attempt.origin ? (
        <Quiet>
          Its source does not record what an attempt was given. This is the task as it stands now.
        </Quiet>
      ) : (
        missing.length > 0 && <Quiet>No {either.format(missing)}.</Quiet>
      )}
    </Part>
  );
}
