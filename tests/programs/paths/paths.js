// Usage: node paths.js DEPTH ROUNDS. This is paths.c in JavaScript.
let kept = 0;

function work(seed) {
  for (let i = 0; i < 20000; i++) kept = (kept * 31 + seed) | 0;
  return kept;
}

const leaves = [
  function leaf_0(seed) { return work(seed) + 0; },
  function leaf_1(seed) { return work(seed) + 1; },
  function leaf_2(seed) { return work(seed) + 2; },
  function leaf_3(seed) { return work(seed) + 3; },
  function leaf_4(seed) { return work(seed) + 4; },
];
const steps = [
  function step_1(left, seed, sum) { return goOn(left, seed, sum * 2 + 1) + 1; },
  function step_2(left, seed, sum) { return goOn(left, seed, sum * 2 + 2) + 2; },
];

function goOn(left, seed, sum) {
  const next = (Math.imul(seed, 1103515245) + 12345) | 0;
  return left ? steps[(next >> 16) & 1](left - 1, next, sum % 5) : leaves[sum % 5](next);
}

for (let round = 0; round < process.argv[3]; round++) goOn(Number(process.argv[2]), round, 0);
