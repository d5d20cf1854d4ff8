import * as z from 'zod';
import { type Fields, fields, text } from '../json';
import type { Message } from '../messages';

/** The tokens of one call, in the same terms whichever protocol stated them. */
export interface TokenUsage {
  /** All of the input, with what was read from the cache and written to it. */
  inputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  /** Those of `cacheWriteTokens` that are kept for an hour, which cost more. */
  cacheWrite1hTokens: number;
  /** With reasoning. */
  outputTokens: number;
  /** The shares of these totals that fell on another model than the one that answered, such as an advisor. */
  otherModels?: (Omit<TokenUsage, 'otherModels'> & { model: string })[];
}

export interface Prompt {
  messages: Message[];
  /** The rest of the request. */
  parameters: Fields;
}

/** What the gateway knows of one provider's API. None of it throws, since a body may have any shape. */
export interface Protocol {
  /** Whose conventions its base URLs follow. */
  family: 'openai' | 'anthropic' | 'gemini';
  /** The field of a request that holds the conversation. */
  conversation: string;
  readPrompt: (request: Fields) => Prompt;
  readReply: (answer: Fields) => Message[];
  /** Null if the answer states none. */
  readUsage: (answer: Fields) => TokenUsage | null;
  /**
   * Folds a stream's events into the answer that a plain call would have had. A connection can close cleanly in
   * the middle of an answer, so only the protocol's own ending makes it `whole`.
   */
  assemble: (events: Fields[], sawDone: boolean) => { answer: Fields; whole: boolean };
  /** Whether a client may stop reading at this event. */
  isLast?: (event: Fields) => boolean;
  /** For a protocol whose streams state their usage only on request. */
  usageOnRequest?: {
    /** The request's body with usage asked for, or nothing if the client has seen to that. */
    ask: (request: Fields, body: Buffer) => Buffer | undefined;
    /** Whether an event holds the usage and nothing else. */
    isAnswer: (event: Fields) => boolean;
  };
}

const Count = z.int32().min(0).nullable().catch(null);

/** Null if the value is no count of tokens. */
export const countOf = (value: unknown) => Count.parse(value);

export const sumOf = (...values: unknown[]) =>
  values.reduce<number>((sum, value) => sum + (countOf(value) ?? 0), 0);

export const stated = (value: unknown) =>
  Object.fromEntries(Object.entries(fields(value)).filter(([, item]) => item != null));

export function append(target: Fields, delta: unknown, ...names: string[]): void {
  for (const name of names) {
    const piece = text(fields(delta)[name]);
    if (piece) target[name] = text(target[name]) + piece;
  }
}

export function at<Item>(items: Map<unknown, Item>, index: unknown, empty: Item): Item {
  if (!items.has(index)) items.set(index, empty);
  return items.get(index) as Item;
}
