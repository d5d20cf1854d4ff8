/**
 * For a process that lives for seconds. V8's optimiser would take a third of its processor time, and give little back.
 * Node exits on a flag that its V8 lacks, and these are in Node 20, 22 and 24.
 */
export const noOptimiser = ['--max-opt=1', '--no-wasm-dynamic-tiering', '--no-wasm-tier-up'];
