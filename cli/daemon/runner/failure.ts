import { findFault, isFault, isNoise, withFault } from '../../../server/model/fault-line';
import { wordsOf } from '../../../server/model/text';
import type { CapturedOutput } from './captured-output';

interface Failed {
  stdout: CapturedOutput;
  stderr: CapturedOutput;
  /** "exited with 1" */
  how: string;
  /** The task's title. A line that only repeats it says nothing of the failure. */
  title: string;
}

/**
 * The error of a command that failed: the end of its standard error, and the line that states the fault if that is
 * further up or on standard output.
 */
export function describeFailure({ stdout, stderr, how, title }: Failed): string {
  const faultIn = (output: CapturedOutput) => {
    const found = findFault(withoutTitle(output.recent(), title));
    return isNoise(found) ? undefined : found;
  };
  const [onErr, onOut] = [faultIn(stderr), faultIn(stdout)];
  const fault = onOut && onOut.rank > (onErr?.rank ?? 0) ? onOut : onErr;
  const said = withoutTitle(stderr.end(), title).trim();
  const text = fault ? withFault(said, fault.line) : said;
  return fault ? `${text}\n(The command ${how}.)` : `${text}\nThe command ${how}.`.trimStart();
}

/** Drops the lines that have next to nothing in them but the title, which may well speak of some error itself. */
function withoutTitle(text: string, title: string): string {
  function repeatsTitle(line: string): boolean {
    if (!line.includes(title)) return false;
    const rest = line.replace(title, ' ');
    // A title of one word may be part of any message.
    const allowedWords = wordsOf(title).length > 1 ? 2 : 0;
    return (rest.match(/\w+/g) ?? []).length <= allowedWords && !isFault(findFault(rest));
  }
  return text
    .split('\n')
    .filter((line) => !repeatsTitle(line))
    .join('\n');
}
