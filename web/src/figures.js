// The samples that the filters let through, and their sums.

import {obtain} from './lookup.js';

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
        const stepAt = (/** @type {number} */ time) => Math.round((time * 1e6 - timeline.start) / timeline.stepLength);
        this.first = Math.min(Math.max(stepAt(state.from), 0), timeline.stepCount - 1);
        this.end = state.to
            ? Math.min(Math.max(stepAt(state.to), this.first + 1), timeline.stepCount)
            : timeline.stepCount;
        this.threads = model.threads.matching(state.thread);
        this.isFiltered = Boolean(state.thread || state.from || state.to);
        this.timeKinds = this.isFiltered ? places.filteredTimeKind : places.timeKind;
        this.regions = this.isFiltered ? model.data.filteredRegions : model.data.regions;
        /** @type {Map<number, number[]>} */
        this.regionsOfCodes = new Map();
        this.regions.code.forEach((code, region) => obtain(this.regionsOfCodes, code, () => []).push(region));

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

    /** @param {number} place */
    regionOf(place) {
        const {code, offset} = this.model.data.places,
            {start, end} = this.regions;
        const holds = (/** @type {number} */ region) => start[region] <= offset[place] && offset[place] < end[region];
        return this.regionsOfCodes.get(code[place])?.find(holds) ?? -1;
    }
}
