import { createParser } from 'eventsource-parser';
import { z } from 'zod';
import type { Endpoint } from './endpoints';
import { type Fields, fields, parseFields, show, text } from './json';
import { type Head, isStream, succeeded } from './client-response';

export interface Reading {
  /** The answer, with a stream assembled into the shape of a non-streaming one. Text, if it is not JSON. */
  answer: Fields | string;
  /** What the upstream itself said went wrong, which it may do under any status. */
  error: string | null;
  /** A stream with neither its last event nor an error. */
  brokenOff: boolean;
  inputTokens: number | null;
  outputTokens: number | null;
}

export function readAnswer(endpoint: Endpoint, head: Head, bytes: Uint8Array): Reading {
  const body = new TextDecoder().decode(bytes);
  const { answer, whole } = isStream(head)
    ? readStream(endpoint, body)
    : { answer: parseFields(body) ?? body, whole: true };
  const error = errorOf(head, answer);
  return { answer, error, brokenOff: !whole && !error, ...tokensOf(fields(fields(answer).usage)) };
}

function readStream({ assemble }: Endpoint, body: string) {
  const data: string[] = [];
  // The added blank line ends a last event that lacks one, which the SDKs also accept.
  createParser({ onEvent: (event) => data.push(event.data) }).feed(`${body}\n\n`);
  const events = data.map(parseFields).filter((event) => event !== undefined);
  const { answer, whole } = assemble?.(events, data.includes('[DONE]')) ?? { answer: {}, whole: true };
  const failure = events.find(({ type, error }) => error || type === 'error');
  return { answer: failure ? { ...answer, error: failure.error ?? failure } : answer, whole };
}

function errorOf(head: Head, answer: Fields | string): string | null {
  const { error } = fields(answer);
  const said = text(fields(error).message) || show(error ?? answer);
  if (!succeeded(head)) return `${head.status} ${said}`.trim();
  if (typeof answer === 'string') return "The upstream's answer is not a JSON object.";
  return error ? said : null;
}

const Count = z.int32().min(0).nullable().catch(null);

function tokensOf(usage: Fields) {
  const input = Count.parse(usage.input_tokens ?? usage.prompt_tokens);
  // OpenAI counts cached tokens within the input, and Anthropic beside it.
  const [written, read] = [usage.cache_creation_input_tokens, usage.cache_read_input_tokens].map((count) =>
    'prompt_tokens' in usage ? 0 : Count.parse(count),
  );
  return {
    inputTokens: input === null ? null : input + (written ?? 0) + (read ?? 0),
    outputTokens: Count.parse(usage.output_tokens ?? usage.completion_tokens),
  };
}
