import { expect, test } from 'vitest';
import { errorSignature } from './error-signature';

test.for([
  ['401 (req_0f8fad5b-d9cb-469f-a165-70867728950e)', '401 (req_7c9e6679-7425-40de-944b-e07fc1f90ae7)'],
  ['Key expired at 2026-03-01T10:00:00Z', 'key expired at 2026-03-02 11:15:09.120+02:00'],
  ['Request req_8Xk2 timed out after 30 s', 'Request req_91aa timed out after 31.5s'],
  ['worker pid 412 died', 'worker  pid 9 died\n'],
])('%j and %j are one fault', ([a, b]) => expect(errorSignature(a)).toBe(errorSignature(b)));

test.for([
  ['HTTP 401', 'HTTP 429'],
  ['exit code 1', 'exit code 137'],
  ['No such file', 'No such host'],
])('%j and %j are two', ([a, b]) => expect(errorSignature(a)).not.toBe(errorSignature(b)));
