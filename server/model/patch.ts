/** One line of a unified diff. */
export interface PatchLine {
  /** `@` begins a hunk, and `\` is git's remark on a missing newline. */
  sign: '+' | '-' | ' ' | '@' | '\\';
  text: string;
  /** Its number in the older and in the newer text, where it is in that one. */
  old?: number;
  new?: number;
}

/** Reads the hunks of one file's unified diff. */
export function readPatch(patch: string): PatchLine[] {
  let [older, newer] = [0, 0];
  return patch.split('\n').flatMap((line): PatchLine | [] => {
    const [sign, text] = [line.charAt(0), line.slice(1)];
    if (sign === '+') return { sign, text, new: newer++ };
    if (sign === '-') return { sign, text, old: older++ };
    if (sign === ' ') return { sign, text, old: older++, new: newer++ };
    if (sign === '\\') return { sign, text: text.trim() };
    const starts = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
    if (!starts) return [];
    [older, newer] = [Number(starts[1]), Number(starts[2])];
    return { sign: '@', text: line };
  });
}
