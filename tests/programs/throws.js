// Rejects odd values by throwing.
function halve(value) {
    if (value & 1) throw new Error("odd");
    return value / 2;
}

for (let sum = 0, i = 0, end = Date.now() + 1000; i % 1000 || Date.now() < end; i++) {
    try {
        sum += halve(i);
    } catch (error) {
        sum--;
    }
}
