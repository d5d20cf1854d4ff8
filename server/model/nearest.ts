import { distance } from 'fastest-levenshtein';

/** The name that this one is probably a misspelling of: one slip in a short name, or up to three in a long one. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const typed = name.toLowerCase();
  const letters = (text: string) => [...text].sort().join('');
  let best: string | undefined;
  let fewest = Math.min(3, Math.max(1, Math.floor(name.length / 3))) + 1;
  for (const candidate of candidates) {
    const known = candidate.toLowerCase();
    if (candidate === name || name === '' || Math.abs(known.length - typed.length) >= fewest) continue;
    let slips = distance(typed, known);
    // Two swapped letters are one slip.
    if (slips === 2 && fewest > 1 && letters(typed) === letters(known)) slips = 1;
    if (slips < fewest) [best, fewest] = [candidate, slips];
  }
  return best;
}
