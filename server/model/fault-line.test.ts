import { expect, test } from 'vitest';
import { errorSignature } from './error-signature';
import { clipError, faultLine } from './fault-line';
import { gistOf } from './words';

/** Each gives a report with the particulars of case `n`, and a part of the line that should stand for it. */
const reports = {
  curl: [
    (n) => `Sync shop ${n}\nerror reporting is on\ncurl: (22) error: 401\n(The command exited with 1.)`,
    '401',
  ],
  'curl, otherwise': [(n) => `Sync shop ${n}\ncurl: (22) error: 429`, '429'],
  'curl, refused': [
    (n) => `curl: (7) Failed to connect to db port 5432 after ${n} ms: Connection refused`,
    'refused',
  ],
  python: [
    (n) =>
      `Traceback (most recent call last):\n  File "/w/${n}/a.py", line ${n}, in <module>\n    raise ValueError(x)\nOSError: [Errno 28] No space left on device: '/w/t${n}/out'`,
    'No space left',
  ],
  'python, around a command': [
    (n) =>
      `fatal: not a git repository\nTraceback (most recent call last):\nsubprocess.CalledProcessError: Command '['git', '${'x'.repeat(n)}']' returned non-zero exit status 128.`,
    'not a git',
  ],
  node: [
    (n) =>
      `node:fs:${n}\n    throw new Error(x);\n    ^\n\nError: ENOENT: no such file or directory, open '/tmp/x${n}/key.pem'\n    at open (node:fs:573:18) {\n  errno: -2,\n  code: 'ENOENT',\n}\n\nNode.js v20.1.0`,
    'key.pem',
  ],
  'node, another file': [
    (n) => `Error: ENOENT: no such file or directory, open '/data/part${n}.csv'`,
    '.csv',
  ],
  git: [
    (n) =>
      ` ! [rejected] main -> main (fetch first)\nerror: failed to push some refs to 'host:r${n}.git'\nhint: Updates were rejected`,
    'fetch first',
  ],
  'git over ssh': [
    () =>
      'git@host: Permission denied (publickey).\nfatal: Could not read from remote repository.\n\nPlease make sure you have the correct access rights\nand the repository exists.',
    'publickey',
  ],
  npm: [
    (n) =>
      `npm warn deprecated x\nnpm error Missing script: "build"\nnpm error To see a list of scripts, run:\nnpm error A complete log of this run can be found in: /l/${n}.log`,
    'Missing script',
  ],
  pytest: [
    (n) =>
      `>   connect()\nE   ConnectionError: database is locked\n\ntest_${n}.py:2: ConnectionError\nFAILED test_${n}.py::test_it - ConnectionError: data...\n=== 1 failed in 0.${n}s ===`,
    'is locked',
  ],
  go: [
    (n) =>
      `panic: runtime error: index out of range [${n}] with length ${n}\n\ngoroutine ${n} [running]:\nmain.(*Error).run(0xc00${n})\n\t/src/error.go:${n} +0x1d\nexit status 2`,
    'out of range',
  ],
  make: [(n) => `a${n}.c:${n}:3: error: 'x' undeclared\nmake: *** [Makefile:2: a${n}] Error 1`, 'undeclared'],
  'claude, quota': [() => 'API Error: over quota', 'over quota'],
  'claude, key': [
    (n) => `Fix the invalid date on page ${n}\nInvalid API key · Please run /login`,
    'Invalid API key',
  ],
  'claude, JSON': [
    (n) => `{"type":"result","is_error":true,"duration_ms":${n},"result":"Credit balance is too low"}`,
    'Credit balance',
  ],
  'a body over several lines': [
    (n) => `{\n  "error": {\n    "message": "The model is gone",\n    "param": null\n  },\n  "id": "${n}"\n}`,
    'is gone',
  ],
  'colours and times': [
    (n) =>
      `\x1b[2m2026-03-0${n}T10:00:0${n}Z\x1b[0m \x1b[31mERROR\x1b[0m tunnel collapsed\r\n10:00:0${n} INFO error count: ${n}\r\nDone, with 0 errors`,
    'tunnel collapsed',
  ],
  'a rate limit': [(n) => `RateLimitError: 429 Limit 30000, Used ${n}00, resets ${n}pm`, 'RateLimitError'],
  'a bucket': [(n) => `upload failed: to s3://bucket/${'x'.repeat(n)}.zip Access Denied`, 'Access Denied'],
  logfmt: [
    (n) => `level=error msg="bad seal"\nlevel=info msg="cannot go on with ${'x'.repeat(n)}"`,
    'bad seal',
  ],
  'a heap': [() => 'FATAL ERROR: JavaScript heap out of memory\nAborted (core dumped)', 'heap'],
  'a kill': [(n) => `${'Reticulating '.repeat(n)}\n(The command was killed by SIGKILL.)`, 'SIGKILL'],
  'words that no pattern knows': [(n) => `wobbly widget\n    at f (/a.js:${n}:1)`, 'wobbly widget'],
};

test.for(Object.keys(reports))('%s: the fault is the headline, and like reports join', (name) => {
  const [report, part] = reports[name];
  expect(faultLine(report(1))).toContain(part);
  expect(errorSignature(report(1))).toBe(errorSignature(report(7)));
});

test('unlike faults stay apart', () => {
  const signatures = Object.values(reports).map(([report]) => errorSignature(report(1)));
  expect(new Set(signatures).size).toBe(signatures.length);
});

test('a shortened error keeps a fault from its middle', () => {
  const error = `${'Reticulating\n'.repeat(900)}panic: nil map\n${'main.run(0x1)\n'.repeat(900)}`;
  expect(clipError(error).length).toBeLessThanOrEqual(2048);
  expect(faultLine(clipError(error))).toBe('panic: nil map');
});

test('on one line, a failed check is named with its fault, and not with what it printed first', () => {
  const output =
    "up to date in 2s\n\n> node --test\n\nnot ok 1 - discount\n  error: '90 == 91'\n  name: 'AssertionError'\n# fail 1";
  expect(gistOf(`${output}\n(The check \`npm test\` exited with 1.)`)).toBe(
    "The check failed: error: '90 == 91'",
  );
  expect(gistOf(output)).toBe("error: '90 == 91'");
  expect(gistOf('The check `false` exited with 1.')).toBe('The check `false` exited with 1.');
});
