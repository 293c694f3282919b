// What the page shows. All of it is in the address, so any view can be linked to, and Back works.

const DEFAULT_STATE = {
    view: 'summary',
    by: '',
    search: '',
    syntax: '',
    code: -1,
    at: -1, // An offset in the code.
    event: 0,
    thread: 0, // A choice of threads, from 1.
    from: 0, // In milliseconds, as --from counts them.
    to: 0,
};

/** @typedef {typeof DEFAULT_STATE} State */

/** @param {string} hash Whatever makes no sense in it is left out. */
export function parseState(hash) {
    const given = new URLSearchParams(hash.slice(1));
    return /** @type {State} */ (
        Object.fromEntries(
            Object.entries(DEFAULT_STATE).map(([name, otherwise]) => {
                const text = given.get(name) ?? '';
                if (typeof otherwise === 'string') return [name, text || otherwise];
                return [name, /^(\d+|0x[\da-f]+)$/.test(text) ? Number(text) : otherwise];
            }),
        )
    );
}

/** @param {State} state */
export function hashOf(state) {
    const changed = Object.entries(state).filter(
        ([name, value]) => value !== DEFAULT_STATE[/** @type {keyof State} */ (name)],
    );
    return `#${new URLSearchParams(
        changed.map(([name, value]) => [name, name === 'at' ? `0x${value.toString(16)}` : String(value)]),
    )}`;
}
