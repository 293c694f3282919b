// The boxes of a flame graph, of call stacks and inline chains. A box's children are worked out when they are needed.

import {obtain} from './lookup.js';
import {matcherOf, spellingsOf} from './search.js';

/** One frame of a stack, with the instruction that it was at.
 * @typedef {{name: string, signature: string, code?: import('./model.js').Code, offset: number,
 *            isInlined: boolean}} Step */
/** @typedef {{name: string, parent?: Box, depth: number, paths: number[], weight: number, children?: Box[]}} Box */

/** @type {Step} */
const BROKEN_STEP = {name: '[broken stacks]', signature: '', offset: 0, isInlined: false};

/** The steps of each call path, which no filter changes. */
export class Stacks {
    /** @param {import('./model.js').Model} model */
    constructor(model) {
        this.model = model;
        /** @type {Map<number, Step[]>} By path, outermost first. */
        this.byPath = new Map();
        /** @type {Map<number, Step[]>} */
        this.byCall = new Map();
    }

    /** @type {(code: number, offset: number, frame: number) => Step[]} */
    stepsAt(code, offset, frame) {
        return this.model
            .chain(frame)
            .reverse()
            .map(({method, signature}, depth) => ({
                name: method,
                signature,
                code: this.model.codes[code],
                offset,
                isInlined: depth > 0,
            }));
    }

    /** @param {number} path */
    of(path) {
        return obtain(this.byPath, path, () => {
            const {paths, places, sites, calls} = this.model.data,
                place = paths.place[path];
            const parts = [this.stepsAt(places.code[place], places.blamed[place], places.frame[place])];
            for (let site = paths.site[path]; site; site = this.model.outerSite(site)) {
                const call = sites.call[site];
                parts.push(
                    obtain(this.byCall, call, () =>
                        this.stepsAt(calls.code[call], calls.offset[call], calls.frame[call]),
                    ),
                );
            }
            // Interpreted frames are all alike, and their number would only split the graph.
            return (paths.isBroken[path] ? [BROKEN_STEP] : [])
                .concat(...parts.reverse())
                .filter((step, at, steps) => step.name !== '[interpreted]' || steps[at - 1]?.name !== step.name);
        });
    }
}

export class FlameTree {
    /**
     * @param {Stacks} stacks
     * @param {import('./figures.js').Figures} figures
     * @param {boolean} isReversed
     */
    constructor(stacks, figures, isReversed) {
        this.stacks = stacks;
        this.figures = figures;
        this.isReversed = isReversed;
        const paths = [...figures.pathWeight.keys()].filter(path => figures.pathWeight[path]);
        /** @type {Box} */
        this.root = {name: 'all', depth: -1, paths, weight: figures.total.weight[figures.event] ?? 0};
    }

    /** @type {(path: number, depth: number) => Step | undefined} */
    stepOf(path, depth) {
        return this.stacks.of(path).at(this.isReversed ? -1 - depth : depth);
    }

    /** @param {Box} box Widest first. */
    childrenOf(box) {
        if (box.children) return box.children;
        /** @type {Map<string, Box>} */
        const children = new Map();
        for (const path of box.paths) {
            const name = this.stepOf(path, box.depth + 1)?.name;
            if (name === undefined) continue;
            const child = obtain(children, name, () => ({
                name,
                parent: box,
                depth: box.depth + 1,
                paths: [],
                weight: 0,
            }));
            child.paths.push(path);
            child.weight += this.figures.pathWeight[path];
        }
        return (box.children = [...children.values()].sort((a, b) => b.weight - a.weight));
    }

    /** @param {Box} box */
    addressOf(box) {
        return box.parent ? `${box.paths[0]}.${box.depth}` : '';
    }

    /** @param {string} address If the box has no samples under this filter, the result is the nearest that has. */
    boxAt(address) {
        const [path, depth] = address.split('.').map(Number);
        let box = this.root;
        while (box.depth < depth && path in this.figures.pathWeight) {
            const name = this.stepOf(path, box.depth + 1)?.name,
                child = this.childrenOf(box).find(each => each.name === name);
            if (!child) break;
            box = child;
        }
        return box;
    }

    /** @param {Box} box The hottest instruction of the compilation that has most of its weight. */
    mainStepOf(box) {
        /** @type {Map<unknown, {weight: number, step?: Step, most: number, byOffset: Map<number, number>}>} */
        const byCode = new Map();
        let main;
        for (const path of box.depth < 0 ? [] : box.paths) {
            const step = this.stepOf(path, box.depth),
                weight = this.figures.pathWeight[path];
            const entry = obtain(byCode, step?.code, () => ({weight: 0, step, most: 0, byOffset: new Map()}));
            const here = (entry.byOffset.get(step?.offset ?? 0) ?? 0) + weight;
            entry.byOffset.set(step?.offset ?? 0, here);
            entry.weight += weight;
            if (here > entry.most) Object.assign(entry, {step, most: here});
            main = main && main.weight >= entry.weight ? main : entry;
        }
        return main?.step;
    }
}

/** What a search finds in a whole tree, whether its boxes are wide enough to be drawn or not. */
export class FlameMatches {
    /**
     * @param {FlameTree} tree
     * @param {string} search
     */
    constructor(tree, search) {
        const matches = matcherOf(search);
        /** @type {Map<Step, boolean>} */
        const known = new Map();
        this.tree = tree;
        this.isMatch = (/** @type {Step} */ step) =>
            obtain(known, step, () => matches(spellingsOf(step.name, step.signature)));
        /** @type {Map<number, number>} The depth of the last match in each path that has any. */
        this.lastDepths = new Map();
        this.weight = 0;
        for (const path of tree.root.paths) {
            const steps = tree.stacks.of(path),
                at = tree.isReversed ? steps.findIndex(this.isMatch) : steps.findLastIndex(this.isMatch);
            if (at < 0) continue;
            this.lastDepths.set(path, tree.isReversed ? steps.length - 1 - at : at);
            this.weight += tree.figures.pathWeight[path];
        }
    }

    /** @param {Box} box */
    has(box) {
        const matchesAt = (/** @type {number} */ path) =>
            this.lastDepths.has(path) && this.isMatch(/** @type {Step} */ (this.tree.stepOf(path, box.depth)));
        return box.depth >= 0 && box.paths.some(matchesAt);
    }

    /** @param {Box} box Tells whether it or any box beyond it is a match. */
    leadsToOne(box) {
        return box.paths.some(path => (this.lastDepths.get(path) ?? -Infinity) >= box.depth);
    }

    get widest() {
        /** @type {Box | undefined} */
        let widest;
        const pending = [this.tree.root];
        for (const box of pending) {
            if (box.weight <= (widest?.weight ?? 0) || !this.leadsToOne(box)) continue;
            if (this.has(box)) widest = box;
            else pending.push(...this.tree.childrenOf(box));
        }
        return widest;
    }
}
