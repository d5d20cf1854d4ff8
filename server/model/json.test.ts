import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExact, parseKeepingDigits } from './json';

test.for([
  ...['0', '-0', '1.0', '1e3', '1E+3', '0.1', '0e999', '9007199254740992', '1234567890123456800'],
  ...[
    '0.10000000000000001',
    '1.2345678901234567e+18',
    '1.000000000000000056e-01',
    '1000000000000000000000000',
  ],
  ...['0.1000000000000000055511151231257827', '1.7976931348623157e308', '5e-324', '2.50000000000000000000'],
])('%s is the same number, however it prints', (literal) => {
  expect(parseExact(`[${literal}]`)).toEqual([Number(literal)]);
  expect(parseKeepingDigits(`[${literal}]`)).toEqual([Number(literal)]);
});

test.for([
  ...['1234567890123456789', '9007199254740993', '-9007199254740993', '9007199254740993.0'],
  ...[
    '9223372036854775808',
    '1e999',
    '-1E999',
    '1e-999',
    '3.14159265358979323846264338',
    '1.234567890123456789e18',
  ],
])('%s would change, so it is refused or kept as text', (literal) => {
  const text = `{"a\\\\": "1e999\\"", "b": [{}, {"x": [1, 2], "id": ${literal}}]}`;
  expect(() => parseExact(text, 'payload')).toThrow(`payload.b[1].id: The number ${literal} cannot be kept`);
  expect(parseKeepingDigits(text)).toEqual({ 'a\\': '1e999"', b: [{}, { x: [1, 2], id: literal }] });
});

test('whatever JavaScript writes is read back, and so is any double with 17 digits', () => {
  fc.assert(
    fc.property(fc.json(), fc.double({ noNaN: true, noDefaultInfinity: true }), (text, double) => {
      expect(parseExact(text)).toEqual(JSON.parse(text));
      expect(parseExact(double.toExponential(16)) === double).toBe(true);
    }),
    { numRuns: 1000 },
  );
});

test.for(['[01234567890123456789]', '[1e999e]', '{"a": 1e999, "b": }'])('%s is still not JSON', (text) => {
  expect(() => parseKeepingDigits(text)).toThrow(SyntaxError);
});

test('objects and lists are counted before any is made, and not inside strings', () => {
  const flood = `[${'{},'.repeat(1_000_000)}`;
  expect(() => parseExact(flood)).toThrow('objects and lists');
  expect(() => parseKeepingDigits(`[${'0,'.repeat(16_000_001)}`)).toThrow('over 16,000,000 values');
  expect(() => parseExact(`{${'"a":0,'.repeat(200_001)}`)).toThrow('over 200,000 fields');
  expect(parseExact(JSON.stringify(flood))).toBe(flood);
});
