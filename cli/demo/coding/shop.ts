// The small repository in which the demo's coding agent works, and the edits of its script.

export const task = {
  title: 'Take 15% off orders of ten or more',
  body: 'Orders of ten or more of one article get 15% off. Add a test, and bring the printed price list up to date.',
};

export const check = 'node test/price.test.js';
export const priceListCommand = 'node scripts/price-list.js';

const fullPrice = `/** What an order costs, in whole cents. */
export function total(unitCents, quantity) {
  if (!Number.isInteger(quantity) || quantity < 1) throw new RangeError('Order at least one.');
  return unitCents * quantity;
}
`;

export const files = {
  'package.json': `${JSON.stringify({ name: 'shop', private: true, type: 'module' }, null, 2)}\n`,
  'src/price.js': fullPrice,
  'test/price.test.js': `import assert from 'node:assert/strict';
import { total } from '../src/price.js';

assert.equal(total(250, 2), 500);
assert.throws(() => total(250, 0));
for (const quantity of [1, 9, 10, 11]) {
  const cents = total(199, quantity);
  assert.ok(Number.isInteger(cents), \`\${quantity} at 199 cost \${cents}, which is not a whole number of cents\`);
}
`,
  'scripts/price-list.js': `import { writeFileSync } from 'node:fs';
import { total } from '../src/price.js';

const rows = [1, 5, 10, 25].map((quantity) => \`| \${quantity} | \${total(199, quantity) / 100} |\\n\`);
writeFileSync('PRICES.md', \`# Notebooks\\n\\n| Quantity | Euros |\\n| --: | --: |\\n\${rows.join('')}\`);
console.log(\`Wrote \${rows.length} prices to PRICES.md\`);
`,
  'PRICES.md':
    '# Notebooks\n\n| Quantity | Euros |\n| --: | --: |\n| 1 | 1.99 |\n| 5 | 9.95 |\n| 10 | 19.9 |\n| 25 | 49.75 |\n',
};

export type Edit = [path: string, from: string, to: string];

const unrounded = 'full * (1 - bulk.discount)';

export const discount: Edit[] = [
  [
    'src/price.js',
    fullPrice,
    `const bulk = { from: 10, discount: 0.15 };\n\n${fullPrice.replace(
      'return unitCents * quantity;',
      `const full = unitCents * quantity;\n  return quantity < bulk.from ? full : ${unrounded};`,
    )}`,
  ],
  [
    'test/price.test.js',
    'assert.throws(',
    'assert.equal(total(200, 9), 1800);\nassert.equal(total(200, 10), 1700);\nassert.throws(',
  ],
];

export const rounding: Edit = ['src/price.js', unrounded, `Math.round(${unrounded})`];
