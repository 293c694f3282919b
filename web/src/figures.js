// The samples that the filters let through, and their sums.

import {obtain} from './model.js';

/** @typedef {import('./model.js').Model} Model */
/** @typedef {import('./state.js').State} State */
/** Each has one entry an event. `place` is the hottest, which a link leads to.
 * @typedef {{place: number, samples: number[], weight: number[]}} Sum */

export class Figures {
    /**
     * @param {Model} model
     * @param {State} state
     */
    constructor(model, state) {
        const {cells, paths, places, events, timeline} = model.data;
        this.model = model;
        this.event = state.event;
        this.first = state.from ? Math.round((state.from * 1e6 - timeline.start) / timeline.stepLength) : 0;
        this.end = state.to ? Math.round((state.to * 1e6 - timeline.start) / timeline.stepLength) : timeline.stepCount;
        const choice = model.threadChoices[state.thread - 1];
        this.threads = new Uint8Array(timeline.threads.length).fill(choice ? 0 : 1);
        choice?.members.forEach(thread => (this.threads[thread] = 1));
        this.isFiltered = Boolean(choice || state.from || state.to);

        this.pathWeight = new Float64Array(paths.place.length);
        this.pathSamples = new Float64Array(paths.place.length);
        this.placeWeight = events.map(() => new Float64Array(places.code.length));
        this.placeSamples = events.map(() => new Float64Array(places.code.length));
        this.total = this.emptySum();
        /** @type {Set<number>} */
        this.threadIds = new Set();
        cells.path.forEach((path, cell) => {
            if (cells.step[cell] < this.first || cells.step[cell] >= this.end || !this.threads[cells.thread[cell]])
                return;
            const event = paths.event[path],
                weight = cells.weight[cell],
                samples = cells.samples[cell];
            this.placeWeight[event][paths.place[path]] += weight;
            this.placeSamples[event][paths.place[path]] += samples;
            this.total.weight[event] += weight;
            this.total.samples[event] += samples;
            this.threadIds.add(timeline.threads[cells.thread[cell]].tid);
            if (event === this.event) {
                this.pathWeight[path] += weight;
                this.pathSamples[path] += samples;
            }
        });
    }

    /** @returns {Sum} */
    emptySum() {
        const {events} = this.model.data;
        return {place: -1, samples: events.map(() => 0), weight: events.map(() => 0)};
    }

    /** @param {number} weight */
    shareOf(weight, event = this.event) {
        return weight ? weight / this.total.weight[event] : 0;
    }

    /** @param {Sum | undefined} sum */
    share(sum, event = this.event) {
        return sum ? this.shareOf(sum.weight[event], event) : 0;
    }

    /**
     * Adds up the places that have the same key.
     * @template K
     * @param {(place: number) => K[]} keysOf A place counts once for each.
     * @param {Iterable<number>} places
     * @returns {Map<K, Sum>} Hottest first.
     */
    sumBy(keysOf, places = this.model.data.places.code.keys()) {
        /** @type {Map<K, Sum>} */
        const sums = new Map();
        const weights = this.placeWeight[this.event];
        for (const place of places) {
            if (!this.placeSamples.some(samples => samples[place])) continue;
            for (const key of keysOf(place)) {
                const sum = obtain(sums, key, () => this.emptySum());
                this.placeWeight.forEach((weight, event) => {
                    sum.weight[event] += weight[place];
                    sum.samples[event] += this.placeSamples[event][place];
                });
                if (sum.place < 0 || weights[place] > weights[sum.place]) sum.place = place;
            }
        }
        return new Map([...sums].sort((a, b) => b[1].weight[this.event] - a[1].weight[this.event]));
    }

    /**
     * From the stacks: who calls a piece of code, and what each of its calls leads to.
     * @param {number} code
     */
    callsAround(code) {
        const {paths, places, sites, calls} = this.model.data;
        /** @type {Map<number, number>} By call. */
        const callers = new Map();
        /** @type {Map<number, Map<number, number>>} By the call's row, then by the code called. */
        const callees = new Map();
        this.pathWeight.forEach((weight, path) => {
            let callee = places.code[paths.place[path]];
            // In a recursion, a sample counts once for each call.
            const seen = new Set();
            for (let site = weight && paths.site[path]; site; site = this.model.outerSite(site)) {
                const call = sites.call[site];
                if (callee === code && !seen.has('caller') && calls.code[call] !== code) {
                    callers.set(call, (callers.get(call) ?? 0) + weight);
                    seen.add('caller');
                }
                if (calls.code[call] === code && !seen.has(call)) {
                    const targets = obtain(callees, this.model.codes[code].rowAt(calls.offset[call]), () => new Map());
                    targets.set(callee, (targets.get(callee) ?? 0) + weight);
                    seen.add(call);
                }
                callee = calls.code[call];
            }
        });
        return {callers, callees};
    }
}
