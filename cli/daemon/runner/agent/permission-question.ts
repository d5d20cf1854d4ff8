import { clip } from '../../../../server/model/text';
import { editsSettings, isEdit } from './permission-rules';
import { commandOf, diffsOf, inputOf, nameOf, pathsOf, textAt, textsOf, type ToolCall } from './tool-call';

const wishes = {
  read: 'read',
  search: 'search',
  edit: 'edit',
  delete: 'delete',
  move: 'move',
  execute: 'run a command',
  fetch: 'fetch from the network',
  switch_mode: 'change its mode',
  think: 'use a tool',
  other: 'use a tool',
};

/** A model words these anew each time, and they do not change what a call does. */
const remarks = ['description', 'justification', 'reason', 'timeout', 'prompt'];

const shownChangeLength = 4000;

/**
 * What a person is asked about a call. `subject` holds all that the call would do, so a grant covers exactly the calls
 * that have the same one.
 */
export function wordPermission(call: ToolCall, title: string, cwd: string) {
  const kind = call.kind ?? 'other';
  const wish = `${title} asks to ${wishes[kind]}`;
  const [command, paths, input] = [commandOf(call), pathsOf(call), inputOf(call)];

  if (command !== undefined || (kind === 'execute' && !input)) {
    const folder = folderOf(call) ?? cwd;
    const shown = command ?? call.title ?? '';
    const isUnsandboxed = input?.dangerouslyDisableSandbox === true;
    const text = `${title} asks to run a command${folder === cwd ? '' : ` in ${folder}`}${isUnsandboxed ? ', outside its own sandbox' : ''}.`;
    return { text, command: shown, subject: [kind, shown, folder, isUnsandboxed] };
  }

  const essence =
    input && Object.fromEntries(Object.entries(input).filter(([key]) => !remarks.includes(key)));
  if (paths.length > 0 && (isEdit(call) || kind === 'read')) {
    const what = editsSettings(call, cwd) ? 'settings of git or of an agent' : 'outside its working folder';
    const diffs = diffsOf(call);
    const changes = diffs.map(({ oldText, newText }) =>
      clip([...marked('-', oldText), ...marked('+', newText)].join('\n'), shownChangeLength / diffs.length),
    );
    const subject = [kind, paths, diffs.length > 0 ? diffs : essence];
    return { text: `${wish} ${what}.`, command: [...paths, ...changes].join('\n'), subject };
  }

  const name = nameOf(call) ?? call.title ?? kind;
  const details = input ? [JSON.stringify(input, null, 2)] : [...paths, ...textsOf(call)];
  return {
    text: `${kind === 'execute' ? `${title} asks to use a tool` : wish}.`,
    command: [name, ...details].join('\n'),
    // For a tool that we do not know, any field may matter.
    subject: [kind, name, kind === 'fetch' ? (essence ?? details) : details],
  };
}

const marked = (mark: string, text: string | null) =>
  text
    ? text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => `${mark} ${line}`)
    : [];

/** Gemini CLI gives it only in prose. */
const folderOf = (call: ToolCall) =>
  ['cwd', 'workdir', 'directory', 'dir_path'].map((key) => textAt(call.rawInput, key)).find(Boolean) ??
  (inputOf(call)
    ? undefined
    : /^\[(?:current working directory|in) (.*?)\]/.exec(textsOf(call)[0] ?? '')?.[1]);
