// Keeps all that a page shows in its address, so that any view can be linked to, and Back and reload lose nothing.

/** Browsers refuse a page that rewrites its address too often. Beyond a burst, it is written twice a second. */
const REWRITES = {burst: 30, period: 10000, delay: 500};

/** @template {Record<string, string | number>} State */
export class Address {
    /**
     * @param {State} defaults A field's default also gives its type.
     * @param {() => void} show It is called when the state has changed.
     */
    constructor(defaults, show) {
        this.defaults = defaults;
        this.show = show;
        /** @type {string[]} What the last address had that makes no sense. */
        this.problems = [];
        this.state = this.parse(location.hash);
        /** @type {number[]} */
        this.rewriteTimes = [];
        this.pending = 0;
        /** The address as it was last read or written. */
        this.known = location.hash;
        addEventListener('hashchange', () => {
            this.known = location.hash;
            this.dropPending();
            this.state = this.parse(location.hash);
            show();
        });
        addEventListener('click', event => {
            const link = /** @type {Element} */ (event.target).closest('a')?.getAttribute('href');
            if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
            event.preventDefault();
            this.go(link);
        });
    }

    /** @param {string} hash */
    parse(hash) {
        const given = new URLSearchParams(hash.slice(1));
        this.problems = [];
        return /** @type {State} */ (
            Object.fromEntries(
                Object.entries(this.defaults).map(([name, otherwise]) => {
                    const text = given.get(name) ?? '';
                    if (typeof otherwise === 'string') return [name, text || otherwise];
                    const isNumber = /^(\d+(\.\d+)?|0x[\da-f]+)$/i.test(text);
                    if (text && !isNumber)
                        this.problems.push(`The address has "${name}=${text}", where a plain number belongs.`);
                    return [name, isNumber ? Number(text) : otherwise];
                }),
            )
        );
    }

    /** @param {Partial<State>} changes */
    linkTo(changes) {
        const changed = Object.entries({...this.state, ...changes}).filter(
            ([name, value]) => value !== this.defaults[name],
        );
        return `#${new URLSearchParams(
            changed.map(([name, value]) => [name, name === 'at' ? `0x${value.toString(16)}` : String(value)]),
        )}`;
    }

    /**
     * @param {'pushState' | 'replaceState'} way
     * @param {string} link
     */
    write(way, link) {
        this.dropPending();
        try {
            history[way](null, '', link);
        } catch {
            // A sandboxed frame refuses that. The page works without it.
        }
        this.known = location.hash;
    }

    dropPending() {
        clearTimeout(this.pending);
        this.pending = 0;
    }

    /** The browser tells of a new address a moment after it has changed, and a scroll just then must not undo that. */
    rewrite() {
        if (location.hash === this.known) this.write('replaceState', this.linkTo({}));
    }

    /** @param {Partial<State>} changes They are on show already, as a scroll is. */
    note(changes) {
        Object.assign(this.state, changes);
        const now = performance.now();
        this.rewriteTimes = [...this.rewriteTimes.filter(time => time > now - REWRITES.period), now];
        if (this.rewriteTimes.length <= REWRITES.burst) this.rewrite();
        else this.pending ||= setTimeout(() => this.rewrite(), REWRITES.delay);
    }

    /** @param {Partial<State>} changes They make no step for Back. */
    amend(changes) {
        this.problems = [];
        this.note(changes);
        this.show();
    }

    /** @param {string} link */
    go(link) {
        if (this.pending) this.rewrite();
        if (link !== this.linkTo({})) this.write('pushState', link);
        this.state = this.parse(link);
        this.show();
    }

    back() {
        if (this.pending) this.rewrite();
        history.back();
    }
}
