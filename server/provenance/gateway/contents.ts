import { limits } from '../../model/limits';
import type { Masker } from '../../model/masker';
import { clip } from '../../model/text';
import { storable } from '../../platform/storable';
import { isWorthSharing } from '../spans/shared-texts';
import { fields, show } from './json';
import type { Reading } from './read-answer';
import type { ModelRequest } from './read-request';

interface Exchange {
  request?: ModelRequest;
  reading?: Reading;
}

export const replyOf = ({ request, reading }: Exchange) =>
  request?.endpoint.protocol.readReply(fields(reading?.answer)) ?? [];

const encodedFile = /^(data:[^,]*,)?[A-Za-z0-9+/]+=*$/;

/** A call's conversation, parameters and answer as attributes of its span, with those apart that later calls may repeat. */
export function contentsOf({ mask }: Masker, callResult: Exchange) {
  const { request, reading } = callResult;
  /** Vectors and attached files are most of the bytes, and nobody reads them. */
  function lighten(key: string, value: unknown): unknown {
    if (key === 'embedding' || key === 'embeddings') return '[vector]';
    const bulky =
      typeof value === 'string' && value.length > limits.spanTextLength && encodedFile.test(value);
    return bulky ? clip(mask(value), limits.nameLength) : value;
  }
  const kept = (value: unknown) => clip(storable(show(value, lighten), mask), limits.modelRecordLength);

  const prompt = request?.json && request.prompt();
  const reply = replyOf(callResult);
  const body = request?.body;
  const texts = Object.entries({
    ...(prompt && { 'gen_ai.input.messages': kept(prompt.messages) }),
    ...(reply.length > 0 && { 'gen_ai.output.messages': kept(reply) }),
    ...(body && { 'signalbox.request': kept(prompt?.parameters ?? body.toString()) }),
    ...(reading && { 'signalbox.response': kept(reading.answer) }),
  });
  return {
    short: Object.fromEntries(texts.filter(([, text]) => !isWorthSharing(text))),
    long: Object.fromEntries(texts.filter(([, text]) => isWorthSharing(text))),
  };
}
