import { createParser } from 'eventsource-parser';
import { type Head, isStream, succeeded } from './client-response';
import type { Endpoint } from './endpoints';
import { type Fields, fields, isFields, parseFields, parseJson, show, text } from './json';
import type { Protocol, TokenUsage } from './protocols/protocol';

export interface Reading {
  /** The answer, with a stream assembled into the shape of a non-streaming one. Text, if it is not JSON. */
  answer: Fields | string;
  /** What the upstream itself said went wrong, which it may do under any status. */
  error: string | null;
  /** A stream with neither its last event nor an error. */
  brokenOff: boolean;
  /** Null if the answer states none. A stream that broke off has what it had stated by then. */
  usage: TokenUsage | null;
  /** The model as the answer names it, which is often more exact than the request's name for it. */
  model: string | null;
}

export function readAnswer({ protocol }: Endpoint, head: Head, bytes: Uint8Array): Reading {
  const body = new TextDecoder().decode(bytes);
  const { answer, whole } = isStream(head) ? readStream(protocol, body) : readPlain(protocol, body);
  const error = errorOf(head, answer);
  const { model, modelVersion } = fields(answer);
  const usage = protocol.readUsage(fields(answer));
  return {
    answer,
    error,
    brokenOff: !whole && !error,
    // Servers that do not count fill the usage with zeros, and no answer is made of no tokens.
    usage: usage && usage.inputTokens + usage.outputTokens > 0 ? usage : null,
    model: text(model ?? modelVersion) || null,
  };
}

function readPlain(protocol: Protocol, body: string) {
  const json = parseJson(body);
  if (isFields(json)) return { answer: json, whole: true };
  // Without `alt=sse` Gemini sends its events as one list, and Google wraps errors in a list on other protocols too.
  const isEvents = Array.isArray(json) && (protocol.family === 'gemini' || fields(json[0]).error);
  return { answer: isEvents ? assemble(protocol, json.map(fields), false).answer : body, whole: true };
}

function readStream(protocol: Protocol, body: string) {
  const data: string[] = [];
  // The added blank line ends a last event that lacks one, which the SDKs also accept.
  createParser({ onEvent: (event) => data.push(event.data) }).feed(`${body}\n\n`);
  const events = data.map(parseFields).filter((event) => event !== undefined);
  return assemble(protocol, events, data.includes('[DONE]'));
}

function assemble(protocol: Protocol, events: Fields[], sawDone: boolean) {
  const { answer, whole } = protocol.assemble(events, sawDone);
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
