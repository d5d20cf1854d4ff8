import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FindingCause } from '../../server/model/finding';
import { runbookEntries } from './runbook';

test('the runbook has an entry for every cause', () => {
  const entries = runbookEntries(readFileSync('docs/runbook.md', 'utf8'));
  expect(FindingCause.options.filter((cause) => !entries[cause])).toEqual([]);
});

test.for(['\n', '\r\n'])('an entry keeps its list and loses its wrapping, with line ends %j', (end) => {
  const markdown = ['## `backlog`', '', 'All are', 'busy.', '', '1. Look', '2. Wait', ''].join(end);
  expect(runbookEntries(markdown).backlog).toBe('All are busy.\n\n1. Look\n2. Wait');
});
