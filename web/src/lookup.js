// Looking things up in maps and in sorted lists.

/**
 * @template K, V
 * @param {Map<K, V>} map
 * @param {K} key
 * @param {() => V} make
 */
export function obtain(map, key, make) {
    let value = map.get(key);
    if (value === undefined) map.set(key, (value = make()));
    return value;
}

/**
 * How many leading indices satisfy a condition that is true for a prefix.
 * @param {number} count
 * @param {(index: number) => boolean} condition
 */
export function partition(count, condition) {
    let low = 0;
    for (let high = count; low < high;) {
        const middle = (low + high) >> 1;
        if (condition(middle)) low = middle + 1;
        else high = middle;
    }
    return low;
}
