// Spends its time in one way, which the argument names.
function total(points) {
    let sum = 0;
    for (let i = 0; i < points.length; i++) sum = (sum + points[i].x) | 0;
    return sum;
}

const grow = depth => (depth ? { left: grow(depth - 1), right: grow(depth - 1) } : null);
const way = process.argv[2], kept = [];
const points = Array.from({ length: 1000 }, (_, i) => (way === "many" ? { ["key" + (i % 16)]: 1, x: i } : { x: i }));
for (let round = 0, end = Date.now() + 600; Date.now() < end; round++)
    kept[round % 16] = way === "collect" ? grow(15) : total(points);
