'use client';

import clsx from 'clsx';
import { type ReactNode, useMemo, useState } from 'react';
import { CopyButton } from './copy';
import { plainText } from './escapes';
import { Markdown } from './markdown';

const firstLength = 1500;
const firstLines = 16;

/** Renders only the beginning of a long text, with a button for more. */
function Fold({ text, children }: { text: string; children: (shown: string) => ReactNode }) {
  const [unfolded, setUnfolded] = useState(0);
  const shown = unfolded
    ? text.slice(0, firstLength * 40 ** unfolded)
    : text.slice(0, firstLength).split('\n', firstLines).join('\n');
  const hidden = text.trimEnd().length - shown.length;
  return (
    <>
      {children(hidden > 0 ? `${shown.toWellFormed()}…` : text)}
      {(hidden > 0 || unfolded > 0) && (
        <div className="mt-2 flex gap-3 text-xs text-muted">
          {hidden > 0 && (
            <button type="button" className="link" onClick={() => setUnfolded(unfolded + 1)}>
              Show more ({hidden.toLocaleString('en')} characters)
            </button>
          )}
          {unfolded > 0 && (
            <button type="button" className="link" onClick={() => setUnfolded(0)}>
              Show less
            </button>
          )}
        </div>
      )}
    </>
  );
}

/** An error or a reason, as it was written. */
export const Verbatim = ({ text }: { text: string }) => (
  <Fold text={text}>
    {(shown) => <div className="font-mono text-xs wrap-anywhere whitespace-pre-wrap">{plainText(shown)}</div>}
  </Fold>
);

export const Prose = ({ text }: { text: string }) => (
  <Fold text={text}>{(shown) => <Markdown text={shown} />}</Fold>
);

const entriesOf = (value: unknown): [string, unknown][] =>
  value && typeof value === 'object' && !Array.isArray(value) ? Object.entries(value) : [];

/** A string, or an object that only wraps one, as `{output}` does. */
function proseOf(value: unknown): string | undefined {
  const fields = entriesOf(value);
  const [name, inner] = fields.length === 1 && fields[0] ? fields[0] : ['', value];
  const wraps = ['', 'output', 'text', 'summary', 'body', 'message'].includes(name);
  return wraps && typeof inner === 'string' && inner.trim() ? inner : undefined;
}

/** The fields of a small object that holds nothing nested. */
function fieldsOf(value: unknown) {
  const fields = entriesOf(value);
  const flat = fields.every(([, inner]) => inner === null || typeof inner !== 'object');
  return flat && fields.length > 0 && fields.length <= firstLines ? fields : undefined;
}

const Fields = ({ fields }: { fields: [string, unknown][] }) => (
  <dl className="grid grid-cols-[fit-content(35%)_minmax(0,1fr)] items-baseline gap-x-4 gap-y-1">
    {fields.map(([name, inner]) => (
      <div key={name} className="contents">
        <dt className="truncate font-mono text-xs text-faint">{name}</dt>
        <dd>
          {typeof inner === 'string' && inner.trim() ? (
            <Fold text={inner}>
              {(shown) => <div className="wrap-anywhere whitespace-pre-wrap">{plainText(shown)}</div>}
            </Fold>
          ) : (
            <code className="font-mono text-xs">{JSON.stringify(inner)}</code>
          )}
        </dd>
      </div>
    ))}
  </dl>
);

/** Any payload or result: as prose or as fields where it is that simple, and otherwise as JSON. */
export function Value({ value, className }: { value: unknown; className?: string }) {
  const prose = proseOf(value);
  const fields = fieldsOf(value);
  const text = useMemo(() => prose ?? JSON.stringify(value ?? null, null, 2), [prose, value]);
  return (
    <div className={clsx('relative rounded-md border bg-sunken py-2.5 pr-10 pl-3', className)}>
      {prose ? <Prose text={text} /> : fields ? <Fields fields={fields} /> : <Verbatim text={text} />}
      <span className="absolute top-1 right-1">
        <CopyButton text={text} />
      </span>
    </div>
  );
}
