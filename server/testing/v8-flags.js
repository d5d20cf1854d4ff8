/** For a process that lives for seconds. V8's optimiser would take a third of its processor time, and give little back. */
export const littleOptimising = [
  '--interrupt-budget=2000000',
  '--no-wasm-dynamic-tiering',
  '--no-wasm-tier-up',
];
