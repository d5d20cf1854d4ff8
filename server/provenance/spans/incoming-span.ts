import type { ToolCall } from '../../engine/transitions/tool-calls';
import type { Attributes, SpanContents, SpanStatus } from '../../model/span';
import type { SharedText } from './shared-texts';

/** What `span_content.body` holds. */
export type SpanBody = Pick<SpanContents, 'attributes' | 'events' | 'links' | 'library' | 'otelKind'> & {
  /** Further attributes, whose texts are stored in pieces that the task's spans share. Only the gateway sets it. */
  shared?: Record<string, SharedText>;
};

/** A span as a source read it: valid, but not yet masked. Ids are lower-case hex. */
export interface IncomingSpan {
  traceId: string;
  spanId: string;
  parentSpanId: string | null;
  name: string;
  startNs: bigint;
  endNs: bigint;
  /** It has not ended, so a later copy may replace it. */
  running?: boolean;
  status: SpanStatus;
  statusMessage: string;
  body: SpanBody;
  /** One object for all the spans that share it. */
  resource: Attributes;
  /** For the gateway's span of a model call: the tool calls whose results were new in its request. */
  shownCalls?: ToolCall[] | undefined;
}

/** A span that is left out while the others are kept. */
export interface Rejection {
  cause: 'invalid' | 'cycle' | 'forbidden';
  message: string;
}
