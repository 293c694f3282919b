// Three functions at about 60%, 30% and 10%. Usage: node split.js [milliseconds] [kill]
function large(n, x) {
    for (let i = 0; i < n; i++) x = Math.imul(x, 1111) ^ i; // the hot line
    return x;
}

function medium(n, x) {
    for (let i = 0; i < n; i++) x = Math.imul(x, 2222) ^ i;
    return x;
}

function small(n, x) {
    for (let i = 0; i < n; i++) x = Math.imul(x, 3333) ^ i;
    return x;
}

// One call site for all three keeps them from being inlined.
const parts = [[large, 6], [medium, 3], [small, 1]];
const budget = process.cpuUsage().user + 1000 * Number(process.argv[2] || 1000);
let result = 1, chance = 1;
while (process.cpuUsage().user < budget) {
    // Rounds have random lengths, so that the program cannot fall into step with a sampler.
    chance = chance * 75 % 65537;
    for (const [run, weight] of parts) result = run(weight * (100000 + 2 * chance), result | 1);
}
console.log('done');
if (process.argv[3] === 'kill') process.kill(process.pid, 'SIGKILL');
