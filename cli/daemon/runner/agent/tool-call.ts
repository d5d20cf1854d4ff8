import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { shellWord } from '../../../terminal';

/** All that the agent has said of one call so far. */
export type ToolCall = ToolCallUpdate;

/** Agents put what the protocol has no field for wherever they like, so it is read with no shape assumed. */
export function dig(value: unknown, ...path: string[]): unknown {
  return path.reduce((at, key) => (at as Record<string, unknown> | null | undefined)?.[key], value);
}

export const textAt = (value: unknown, ...path: string[]) => {
  const found = dig(value, ...path);
  return typeof found === 'string' && found !== '' ? found : undefined;
};

export const nameOf = (call: ToolCall) =>
  call.name ?? textAt(call._meta, 'claudeCode', 'toolName') ?? textAt(call._meta, 'toolName');

export const diffsOf = ({ content }: ToolCall) =>
  (content ?? []).flatMap((item) =>
    item.type === 'diff' ? [{ path: item.path, oldText: item.oldText ?? null, newText: item.newText }] : [],
  );

export const textsOf = ({ content }: ToolCall) =>
  (content ?? []).flatMap((item) =>
    item.type === 'content' && item.content.type === 'text' ? [item.content.text] : [],
  );

export function inputOf({ rawInput }: ToolCall): Record<string, unknown> | undefined {
  const isFilled = rawInput && typeof rawInput === 'object' && Object.keys(rawInput).length > 0;
  return isFilled ? (rawInput as Record<string, unknown>) : undefined;
}

export function commandOf(call: ToolCall): string | undefined {
  const command = dig(call.rawInput, 'command') ?? dig(call.rawInput, 'cmd');
  if (Array.isArray(command)) return command.map((word) => shellWord(String(word))).join(' ');
  return typeof command === 'string' && command.trim() ? command : undefined;
}

const namesPath = /(path|file|dir|directory|folder)s?$|^(destination|cwd)$/i;
/** In an edit, these hold text. */
const namesPathOfMove = /^(source|src|dest|from|to|target)$/i;

/** Every path that it names, in any of the places where agents do. */
export function pathsOf(call: ToolCall): string[] {
  const isPath = (key: string) => namesPath.test(key) || (call.kind === 'move' && namesPathOfMove.test(key));
  const inInput = Object.entries(inputOf(call) ?? {})
    .flatMap(([key, value]) => (isPath(key) ? value : []))
    .filter((value) => typeof value === 'string');
  const named = [...(call.locations ?? []), ...diffsOf(call)].map(({ path }) => path);
  return [...new Set([...named, ...inInput])].filter(Boolean);
}
