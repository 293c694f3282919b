// The threads of a report, chosen by name or by id just as --thread chooses them.

import {counted} from './format.js';
import {obtain} from './lookup.js';

const LISTED_IDS = 3;

/** @param {string} glob */
function patternOf(glob) {
    const parts = [...glob].map(each => ({'*': '.*', '?': '.'})[each] ?? each.replace(/[$()+.[\\\]^{|}]/, '\\$&'));
    return new RegExp(`^${parts.join('')}$`, 's');
}

/**
 * A thread goes by its last name, but for the one that a JVM gives its main thread when the main method returns.
 * @param {string} before
 * @param {string | null} next
 */
export function laterName(before, next) {
    return before && (!next || next === 'DestroyJavaVM') ? before : (next ?? '(no name)');
}

export class Threads {
    /** @param {import('./data.js').ReportData} data */
    constructor(data) {
        /** A thread has an entry for each pair of names that it has had. */
        this.entries = data.timeline.threads;
        this.isOfWaits = data.isOfWaits;
        this.samples = this.entries.map(() => 0);
        data.cells.thread.forEach((entry, cell) => {
            if (data.paths.event[data.cells.path[cell]] === 0) this.samples[entry] += data.cells.samples[cell];
        });
    }

    /** @param {string} choice "" is all. The result has 1 for each entry that is chosen. */
    matching(choice) {
        const pattern = patternOf(choice || '*');
        return Uint8Array.from(this.entries, ({name, systemName, tid}) =>
            Number(!choice || String(tid) === choice || [name, systemName].some(each => each && pattern.test(each))),
        );
    }

    /**
     * @param {(thread: import('./data.js').ThreadInfo) => (string | null)[]} valuesOf
     * @param {(value: string, ids: number[]) => string} labelOf
     * @returns {[string, string][]} Each value with its label, the busiest first.
     */
    choices(valuesOf, labelOf) {
        /** @type {Map<string, {samples: number, ids: Set<number>}>} */
        const all = new Map();
        for (const entry of [...this.entries.keys()].sort((a, b) => this.samples[b] - this.samples[a])) {
            const thread = this.entries[entry];
            for (const value of new Set(valuesOf(thread))) {
                if (!value) continue;
                const choice = obtain(all, value, () => ({samples: 0, ids: new Set()}));
                choice.samples += this.samples[entry];
                choice.ids.add(thread.tid);
            }
        }
        return [...all]
            .sort((a, b) => b[1].samples - a[1].samples)
            .map(([value, {samples, ids}]) => [
                value,
                labelOf(value, [...ids]) + (this.isOfWaits ? '' : ` (${counted(samples, 'sample')})`),
            ]);
    }

    get byName() {
        return this.choices(
            thread => [thread.name, thread.systemName],
            (name, ids) =>
                `${name}, id ${ids.slice(0, LISTED_IDS).join(', ')}` +
                (ids.length > LISTED_IDS ? ` and ${ids.length - LISTED_IDS} more` : ''),
        );
    }

    get byId() {
        const names = new Map();
        for (const {name, tid} of this.entries) names.set(tid, laterName(names.get(tid) ?? '', name));
        return this.choices(
            thread => [String(thread.tid)],
            (id, ids) => `${id}, ${names.get(ids[0])}`,
        );
    }
}
