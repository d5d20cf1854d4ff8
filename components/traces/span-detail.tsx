'use client';

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { parseExact } from '@/server/model/json';
import type { Passage, SpanContents, SpanPart } from '@/server/model/span';
import type { StepOf } from '@/server/model/step';
import { trpc } from '../data/trpc';
import { EntryContents } from '../transcript/entry-contents';
import { Button } from '../ui/button';
import { Loaded } from '../ui/loaded';
import { Facts } from '../ui/page';
import { Value } from '../ui/value';
import { Fields } from './fields';
import { tokensInWords, totalOf } from './figures';
import { Labelled, Part, Quiet, Quoted, Some } from './parts';
import { GatewayFacts } from './gateway-facts';

export const SpanDetail = ({ step }: { step: StepOf<'span'> }) =>
  step.isEntry ? (
    <EntryContents withDecision id={step.id} running={step.endMs === null} />
  ) : (
    <AnySpan key={step.endMs} step={step} />
  );

function AnySpan({ step }: { step: StepOf<'span'> }) {
  const [whole, setWhole] = useState<SpanPart>();
  const query = useQuery(
    trpc.steps.span.queryOptions({ id: step.id, whole }, { placeholderData: keepPreviousData }),
  );
  const loadWhole = (part: SpanPart) =>
    query.data?.contents?.clipped.includes(part) && (
      <div className="flex items-center justify-between gap-3 text-xs text-faint">
        A long text here has its middle left out.
        <Button busy={query.isFetching} onClick={() => setWhole(part)}>
          Load it whole
        </Button>
      </div>
    );

  return (
    <Loaded query={query}>
      {({
        contents,
        error,
        model,
        provider,
        tool,
        agent,
        service,
        inputTokens,
        outputTokens,
        cachedInputTokens,
      }) => (
        <>
          <Facts
            facts={{
              Model: model && [model, provider].filter(Boolean).join(' · '),
              Tool: tool,
              Agent: agent,
              Service: service,
              Cached: cachedInputTokens ? `${cachedInputTokens.toLocaleString('en')} of the tokens in` : null,
              // The heading shows the tokens that count toward totals. The span's own report is shown only if it
              // differs.
              Reported:
                (inputTokens ?? 0) + (outputTokens ?? 0) !== totalOf(step.tokens) &&
                (inputTokens ?? outputTokens) !== null &&
                `${tokensInWords({ input: inputTokens ?? 0, output: outputTokens ?? 0 })}, counted in other spans`,
            }}
          />
          {step.decision && step.eventId && <GatewayFacts eventId={step.eventId} />}
          {error && (
            <Part title="Error">
              <Quoted text={error} />
            </Part>
          )}
          {contents ? (
            <Contents contents={contents} model={step.kind === 'model'} loadWhole={loadWhole} />
          ) : (
            <Quiet>Its contents are past their retention, and gone.</Quiet>
          )}
        </>
      )}
    </Loaded>
  );
}

interface ContentsProps {
  contents: SpanContents;
  model: boolean;
  loadWhole: (part: SpanPart) => ReactNode;
}

function Contents({ contents, model, loadWhole }: ContentsProps) {
  const { input, output, attributes, events, links, resource, library, otelKind } = contents;
  const titles = model ? { input: 'Request', output: 'Response' } : { input: 'Input', output: 'Output' };
  const more = (part: SpanPart, title: string, count: number, children: ReactNode, open = false) =>
    count > 0 && (
      <Disclosure title={title} count={count} initially={open}>
        {children}
        {loadWhole(part)}
      </Disclosure>
    );
  const listed = (items: { label: string; attributes: Record<string, unknown> }[]) => (
    <Some of={items}>
      {(item, index) => (
        <Labelled key={index} label={item.label}>
          <Fields fields={item.attributes} />
        </Labelled>
      )}
    </Some>
  );
  const origin = { ...resource, 'otel.scope.name': library, 'span.kind': otelKind };

  return (
    <>
      {(['output', 'input'] as const).map(
        (part) =>
          contents[part].length > 0 && (
            <Part key={part} title={titles[part]}>
              <Some of={contents[part]}>
                {(passage, index) => <PassageView key={index} passage={passage} exact={part === 'input'} />}
              </Some>
              {loadWhole(part)}
            </Part>
          ),
      )}
      <div className="space-y-3">
        {more(
          'attributes',
          'Attributes',
          sizeOf(attributes),
          <Fields fields={attributes} />,
          input.length + output.length === 0,
        )}
        {more(
          'events',
          'Events',
          events.length,
          listed(events.map((event) => ({ ...event, label: `${event.name} · ${event.at}` }))),
        )}
        {more('links', 'Links', links.length, listed(links.map((link) => ({ ...link, label: link.id }))))}
        {more('resource', 'Sender', sizeOf(origin), <Fields fields={origin} />)}
      </div>
    </>
  );
}

const sizeOf = (fields: object) => Object.values(fields).filter((value) => value != null).length;

/** With `exact`, the text is not rendered as Markdown, so that a prompt appears just as the model saw it. */
function PassageView({ passage: { role, tool, text }, exact }: { passage: Passage; exact: boolean }) {
  const label = [role, tool && `calls ${tool}`].filter(Boolean).join(' ');
  const content = useMemo(() => parsed(text), [text]);
  const value = exact && typeof content === 'string' ? <Quoted text={text} /> : <Value value={content} />;
  return label ? (
    <Labelled label={<span className="block first-letter:uppercase">{label}</span>}>{value}</Labelled>
  ) : (
    value
  );
}

/** JSON with a number that parsing would change is shown as it was sent. */
function parsed(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? parseExact(text) : text;
  } catch {
    return text;
  }
}

/** Unlike `<details>`, it puts nothing on the page until it is opened. */
function Disclosure({
  title,
  count,
  initially,
  children,
}: {
  title: string;
  count: number;
  initially: boolean;
  children: ReactNode;
}) {
  const [open, setOpen] = useState(initially);
  return (
    <section aria-label={title} className="space-y-2">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex items-center gap-1.5 font-semibold"
      >
        {title} <span className="text-xs font-normal text-faint">{count.toLocaleString('en')}</span>
        <ChevronRight className={open ? 'rotate-90 text-faint' : 'text-faint'} />
      </button>
      {open && children}
    </section>
  );
}
