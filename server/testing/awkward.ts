import fc from 'fast-check';

const nested = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], 1);
export const awkward = {
  string: [
    '',
    ' ',
    '\0',
    '\ud800',
    "'; DROP TABLE task; --",
    '%_\\',
    '__proto__',
    'é'.repeat(200),
    '😀'.repeat(100),
    '9'.repeat(30),
    '0',
    '-1',
  ],
  time: ['1970-01-01T00:00:00+23:59', '9999-12-31T23:59:59.999-23:59', '2026-02-28T00:00:00.123456789Z'],
  number: [0, 1, -1, 500, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), 2 ** 53 - 1, 0.5, 1e308],
};
export const anything = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(...Object.values(awkward).flat(), nested(60), nested(70)),
);

/** The same few values in every run, unless RUNS and SEED ask for more or others. */
export const sample = (arbitrary) =>
  fc.sample(arbitrary, { numRuns: Number(process.env.RUNS ?? 15), seed: Number(process.env.SEED ?? 1) });
