import { readFileSync } from 'node:fs';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { Markdown } from './markdown';

const render = (text) => renderToStaticMarkup(createElement(Markdown, { text }));
const tagsOf = (text) => render(text).match(/(?<=<)\w+/g);

test.for([
  ['nested emphasis', '*a **b '.repeat(4000) + 'b** a* '.repeat(4000)],
  ['nested quotes', '>'.repeat(10_000)],
  ['nested quotes within the first fold', '>'.repeat(1500)],
  ['nested lists', `${'- '.repeat(700)}a`],
  ['nested numbered lists', `${'1. '.repeat(500)}a`],
  ['nested footnotes', `${'[^a]: '.repeat(100)}a`],
  ['nested brackets', `${'['.repeat(5000)}a${']'.repeat(5000)}`],
  ['brackets around a long text', `${'['.repeat(300)}${'a '.repeat(45_000)}${']'.repeat(300)}`],
  ['many uses of a long link', `[a]: http://${'é'.repeat(50_000)}\n\n${'[a] [a]\n\n'.repeat(1000)}`],
  ['closing brackets after a long text', `[${'a '.repeat(45_000)}${']'.repeat(600)}`],
  ['one open bracket before a long text', `[${'a '.repeat(45_000)}`],
  ['unclosed links', '[a](b'.repeat(3000)],
  ['strike-through', '~a '.repeat(5000) + 'b~~ '.repeat(5000)],
  ['a table of short rows', `${'a|'.repeat(1000)}\n${'-|'.repeat(1000)}\n${'a\n'.repeat(1000)}`],
  ['a long list', '- a\n'.repeat(20_000)],
  ['the start of an address', 'a.'.repeat(15_000)],
])('%s is shown plain', ([, text]) => {
  expect(tagsOf(text)).toEqual(['div']);
});

test.for(['README.md', 'docs/runbook.md', 'docs/telemetry.md', 'docs/agents.md'])(
  '%s is shown as Markdown',
  (path) => {
    expect(tagsOf(readFileSync(path, 'utf8'))).toContain('h3');
  },
);
