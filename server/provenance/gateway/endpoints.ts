import { type Assemble, assembleChat, assembleMessage, assembleResponse } from './streams';

export interface Endpoint {
  /** The operation's name in OpenTelemetry's GenAI conventions, where they have one. */
  operation: 'chat' | 'embeddings' | 'count_tokens' | 'list_models';
  assemble?: Assemble;
}

/** The only endpoints that are forwarded. Paths must match exactly, so path traversal is impossible. */
export const endpoints = new Map<string, Endpoint>([
  ['POST /v1/chat/completions', { operation: 'chat', assemble: assembleChat }],
  ['POST /v1/responses', { operation: 'chat', assemble: assembleResponse }],
  ['POST /v1/messages', { operation: 'chat', assemble: assembleMessage }],
  ['POST /v1/embeddings', { operation: 'embeddings' }],
  ['POST /v1/messages/count_tokens', { operation: 'count_tokens' }],
  ['POST /v1/responses/input_tokens', { operation: 'count_tokens' }],
  ['GET /v1/models', { operation: 'list_models' }],
]);
