import { anthropic } from './protocols/anthropic';
import { gemini } from './protocols/gemini';
import { openaiChat } from './protocols/openai-chat';
import { openaiResponses } from './protocols/openai-responses';
import type { Protocol } from './protocols/protocol';

/** An operation's name in OpenTelemetry's GenAI conventions, where they have one. */
export type Operation = 'chat' | 'embeddings' | 'count_tokens' | 'list_models' | 'get_model' | 'moderation';

export const isBilled = (operation: Operation) => operation === 'chat' || operation === 'embeddings';

export interface Endpoint {
  operation: Operation;
  billed: boolean;
  protocol: Protocol;
}

/**
 * The only endpoints that are forwarded: those that ask a model, or ask about one. All attempts share the upstream's
 * account, so none may reach what it stores: files, batches, earlier responses or keys.
 */
const table: [route: string, Operation, Protocol][] = [
  ['POST /chat/completions', 'chat', openaiChat],
  ['POST /completions', 'chat', openaiChat],
  ['POST /embeddings', 'embeddings', openaiChat],
  ['POST /moderations', 'moderation', openaiChat],
  ['POST /responses', 'chat', openaiResponses],
  ['POST /responses/compact', 'chat', openaiResponses],
  ['POST /responses/input_tokens', 'count_tokens', openaiResponses],
  ['POST /messages', 'chat', anthropic],
  ['POST /messages/count_tokens', 'count_tokens', anthropic],
  ['POST /models/{model}:generateContent', 'chat', gemini],
  ['POST /models/{model}:streamGenerateContent', 'chat', gemini],
  ['POST /models/{model}:countTokens', 'count_tokens', gemini],
  ['POST /models/{model}:embedContent', 'embeddings', gemini],
  ['POST /models/{model}:batchEmbedContents', 'embeddings', gemini],
  ['GET /models', 'list_models', openaiChat],
  ['GET /models/{model}', 'get_model', openaiChat],
];

export const routes = table.map(([route]) => route);

/** Each part of a model's name begins with a letter or a digit, so that no name can climb out of `/models`. */
const namePart = '[A-Za-z0-9](?:[\\w.:@+-]|%3[Aa]|%40)*';
const patterns = table.map(([route, operation, protocol]) => ({
  pattern: new RegExp(`^${route.replace('{model}', `(${namePart}(?:%2[Ff]${namePart})*)`)}$`),
  endpoint: { operation, protocol, billed: isBilled(operation) },
}));

/** `path` has no version before it. `model` is the one that the path names, if it does. */
export function findEndpoint(
  method: string,
  path: string,
): { endpoint: Endpoint; model?: string } | undefined {
  for (const { pattern, endpoint } of patterns) {
    const match = pattern.exec(`${method} ${path}`);
    if (match) return { endpoint, model: match[1] && decodeURIComponent(match[1]) };
  }
  return undefined;
}
