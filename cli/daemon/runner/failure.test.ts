import { expect, test } from 'vitest';
import { faultOf } from '../../../server/model/words';
import { CapturedOutput } from './captured-output';
import { describeFailure } from './failure';

const title = 'Explain the access denied page';

function captured(text) {
  const output = new CapturedOutput();
  output.add(text);
  return output;
}

test.for([
  ['Error: on stdout', 'Error: on stderr', 'Error: on stderr'],
  [`${title}\nAPI Error: over quota`, '', 'API Error: over quota'],
  ['No space left', 'warning: slow disk\nmake: *** [all] Error 1', 'No space left'],
  ['The organisation is on ice', '', 'The organisation is on ice'],
  [`== ${title} ==`, title, 'The command exited with 1.'],
  ['', `panic: nil map\n${'main.run(0x1)\n'.repeat(5000)}`, 'panic: nil map'],
])('case %# has the right headline', ([stdout, stderr, headline]) => {
  const error = describeFailure({
    stdout: captured(stdout),
    stderr: captured(stderr),
    how: 'exited with 1',
    title,
  });
  expect(faultOf(error)).toBe(headline);
});
