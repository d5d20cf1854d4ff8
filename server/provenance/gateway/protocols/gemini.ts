import { type Fields, fields, isFields, list, text } from '../json';
import { type Message, reasoning, said, toMessages, toolCall, toolResult } from '../messages';
import { at, countOf, type Protocol, stated, sumOf, type TokenUsage } from './protocol';

/** A call's id is optional. Without one, its result is known by the function's name. */
function toPart(part: Fields): Fields {
  const { functionCall: call, functionResponse: result } = part;
  if (isFields(call)) return toolCall(call.id ?? call.name, call.name, call.args);
  if (isFields(result)) return toolResult(result.id ?? result.name, result.response);
  if (typeof part.text === 'string') return part.thought ? reasoning(part.text) : said(part.text);
  return { type: Object.keys(part)[0], ...part };
}

const toMessage = ({ role, parts }: Fields): Message => ({
  role: role === 'model' ? 'assistant' : text(role) || 'user',
  parts: list(parts)
    .map(fields)
    .filter((part) => part.text !== '')
    .map(toPart),
});

function readUsage(answer: Fields): TokenUsage | null {
  const usage = fields(answer.usageMetadata);
  const prompt = countOf(usage.promptTokenCount);
  if (prompt === null) return null;
  return {
    inputTokens: sumOf(prompt, usage.toolUsePromptTokenCount),
    cacheReadTokens: Math.min(sumOf(usage.cachedContentTokenCount), prompt),
    cacheWriteTokens: 0,
    cacheWrite1hTokens: 0,
    outputTokens: sumOf(usage.candidatesTokenCount, usage.thoughtsTokenCount),
  };
}

const assemble: Protocol['assemble'] = (events) => {
  const answer: Fields = {};
  const candidates = new Map<
    unknown,
    { content: { role: string; parts: Fields[] }; finishReason?: unknown }
  >();
  for (const { candidates: pieces, ...rest } of events) {
    Object.assign(answer, stated(rest));
    for (const { index = 0, content, ...facts } of list(pieces).map(fields)) {
      const candidate = at(candidates, index, { content: { role: 'model', parts: [] } });
      Object.assign(candidate, stated(facts));
      for (const part of list(fields(content).parts).map(fields)) {
        const last = candidate.content.parts.at(-1);
        if (last && 'text' in last && 'text' in part && last.thought === part.thought)
          last.text = text(last.text) + text(part.text);
        else candidate.content.parts.push({ ...part });
      }
    }
  }
  const all = [...candidates.values()];
  answer.candidates = all;
  // A prompt that was blocked gets no candidate.
  const blocked = Boolean(fields(answer.promptFeedback).blockReason);
  return { answer, whole: blocked || (all.length > 0 && all.every(({ finishReason }) => finishReason)) };
};

/** Its streams have no last event: clients read until the connection ends. */
export const gemini: Protocol = {
  family: 'gemini',
  conversation: 'contents',
  readPrompt({ systemInstruction, system_instruction, contents, content, ...parameters }) {
    const preface = { ...fields(systemInstruction ?? system_instruction), role: 'system' };
    return {
      messages: toMessages([preface, ...[contents ?? content].flat().map(fields)], toMessage),
      parameters,
    };
  },
  readReply: ({ candidates }) =>
    toMessages(
      list(candidates).map((candidate) => ({ ...fields(fields(candidate).content), role: 'model' })),
      toMessage,
    ),
  readUsage,
  assemble,
};
