import { expect, test } from 'vitest';
import { layOut } from './layout';

const node = (index) => ({ id: `n${index}`, width: 200, height: 60 });
const nodes = (count) => Array.from({ length: count }, (_, index) => node(index));

test('nodes that nothing joins fill rows, after the part that is joined', () => {
  const layout = layOut({ nodes: nodes(6), arrows: [{ from: 'n4', to: 'n5' }], width: 700, downward: false });
  expect(nodes(6).map(({ id }) => Object.values(layout.places[id]))).toEqual([
    [464, 0],
    [0, 76],
    [216, 76],
    [432, 76],
    [0, 0],
    [248, 0],
  ]);
  expect(layout.routes[0].path).toMatch(/^M200 30.*L248 30$/);
});

test.for([false, true])('an unfolded chain of 500 runs one way (downward: %s)', (downward) => {
  const arrows = nodes(499).map(({ id }, index) => ({ from: id, to: node(index + 1).id }));
  const { places } = layOut({ nodes: nodes(500), arrows, width: 700, downward });
  expect(places.n499).toEqual(downward ? { x: 0, y: 499 * 108 } : { x: 499 * 248, y: 0 });
});

test('two names that spawned each other are laid out', () => {
  const arrows = [
    { from: 'n0', to: 'n1' },
    { from: 'n1', to: 'n0' },
  ];
  const { routes } = layOut({ nodes: nodes(2), arrows, width: 700, downward: false });
  expect(routes.map(({ path }) => /^M(\d+).*L(\d+) [\d.]+$/.exec(path).slice(1))).toEqual([
    ['200', '248'],
    ['248', '200'],
  ]);
});

test.for([
  [false, /^M40 60V68H200M200 68.*L248 30$/],
  [true, /^M40 60L.*L100 108$/],
])('an arrow with an exit leaves the bottom of its node there (downward: %s)', ([downward, path]) => {
  const arrows = [{ from: 'n0', to: 'n1', exits: [40] }];
  expect(layOut({ nodes: nodes(2), arrows, width: 700, downward }).routes[0].path).toMatch(path);
});
