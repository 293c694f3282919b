// A flame graph of call stacks and inline chains. Only boxes that are wide enough to see are worked out.

import {classes, el, fill, segments} from './dom.js';
import {counted, formatShare, methodLabel, withoutPackage} from './format.js';
import {obtain} from './model.js';

/** @typedef {import('./report_page.js').ReportPage} ReportPage */
/** One frame of a stack, with the instruction that it was at.
 * @typedef {{name: string, code?: import('./model.js').Code, offset: number, isInlined: boolean}} Step */
/** @typedef {{name: string, parent?: Box, depth: number, paths: number[], weight: number, children?: Box[]}} Box */

const FLAME_ROW_HEIGHT = 19;
const NARROWEST_BOX = 2;

/** @type {Step} */
const BROKEN_STEP = {name: '[broken stacks]', offset: 0, isInlined: false};

/** @type {[string, string][]} */
const FLAME_ORDERS = [
    ['', 'Callers first'],
    ['callees', 'Callees first'],
];

export class FlameView {
    /** @param {ReportPage} page */
    constructor(page) {
        this.page = page;
        /** @type {Map<number, Step[]>} By path, outermost first. */
        this.stacks = new Map();
        /** @type {Map<number, Step[]>} */
        this.stepsOfCalls = new Map();
        /** @type {Box} */
        this.zoomed = {name: '', depth: -1, paths: [], weight: 0};
        this.isReversed = false;
        this.width = 0;
        this.search = page.searchBox();
        this.choices = el('div');
        this.status = el('div', {class: 'status', role: 'status'});
        this.graph = el('div', {class: 'flame', mouseleave: () => this.describe(this.zoomed)});
        const hint = page.model.data.hasStacks ? '' : ' These are inline chains: record with -g for call stacks.';
        this.element = el(
            'div',
            'fills',
            el(
                'section',
                'card fills',
                el(
                    'header',
                    {},
                    this.search,
                    this.choices,
                    el(
                        'span',
                        'muted',
                        `Click to zoom in, and again for the assembly. Paler boxes are inlined.${hint}`,
                    ),
                ),
                this.status,
                this.graph,
            ),
        );
    }

    /** @type {(code: number, offset: number, frame: number) => Step[]} */
    stepsAt(code, offset, frame) {
        const {model} = this.page;
        return model
            .chain(frame)
            .reverse()
            .map(({method}, depth) => ({name: method, code: model.codes[code], offset, isInlined: depth > 0}));
    }

    /** @param {number} path */
    stackOf(path) {
        return obtain(this.stacks, path, () => {
            const {model} = this.page,
                {paths, places, sites, calls} = model.data,
                place = paths.place[path];
            const parts = [this.stepsAt(places.code[place], places.blamed[place], places.frame[place])];
            for (let site = paths.site[path]; site; site = model.outerSite(site)) {
                const call = sites.call[site];
                parts.push(
                    obtain(this.stepsOfCalls, call, () =>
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

    /** @type {(path: number, depth: number) => Step | undefined} */
    stepOf(path, depth) {
        return this.stackOf(path).at(this.isReversed ? -1 - depth : depth);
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
            child.weight += this.page.figures.pathWeight[path];
        }
        return (box.children = [...children.values()].sort((a, b) => b.weight - a.weight));
    }

    /** @param {Box} box The hottest instruction of the compilation that has most of its weight. */
    mainStepOf(box) {
        /** @type {Map<unknown, {weight: number, step?: Step, most: number, byOffset: Map<number, number>}>} */
        const byCode = new Map();
        let main;
        for (const path of box.depth < 0 ? [] : box.paths) {
            const step = this.stepOf(path, box.depth),
                weight = this.page.figures.pathWeight[path];
            const entry = obtain(byCode, step?.code, () => ({weight: 0, step, most: 0, byOffset: new Map()}));
            const here = (entry.byOffset.get(step?.offset ?? 0) ?? 0) + weight;
            entry.byOffset.set(step?.offset ?? 0, here);
            entry.weight += weight;
            if (here > entry.most) Object.assign(entry, {step, most: here});
            main = main && main.weight >= entry.weight ? main : entry;
        }
        return main?.step;
    }

    /** @param {Box} box */
    linkOf(box) {
        const step = this.mainStepOf(box);
        return step?.code && this.page.linkToCode(step.code.index, step.offset);
    }

    /** @param {Box} box */
    describe(box) {
        const {figures} = this.page,
            href = box === this.zoomed ? this.linkOf(box) : undefined;
        const own = this.childrenOf(box).reduce((rest, child) => rest - child.weight, box.weight);
        const samples = box.paths.reduce((sum, path) => sum + figures.pathSamples[path], 0);
        fill(this.status, [
            el('strong', {}, formatShare(figures.shareOf(box.weight))),
            methodLabel(box.name),
            el(
                'span',
                'muted',
                counted(samples, 'sample'),
                box.parent && !this.isReversed && `, ${formatShare(figures.shareOf(own))} in itself`,
            ),
            href && el('a', {href}, 'Assembly →'),
        ]);
    }

    /** @param {Box} box */
    zoomOrOpen(box) {
        const link = box === this.zoomed && this.linkOf(box);
        if (link) {
            location.hash = link;
            return;
        }
        this.zoomed = box;
        this.draw();
    }

    /** @type {(box: Box, left: number, share: number) => HTMLElement} */
    boxElement(box, left, share) {
        const step = this.mainStepOf(box),
            search = this.page.state.search.toLowerCase();
        const matches = box.name.toLowerCase().includes(search);
        return el(
            'div',
            {
                class: classes({
                    box: true,
                    [step?.code?.group ?? 'unknown']: true,
                    inlined: step?.isInlined,
                    faded: search ? !matches : box.depth < this.zoomed.depth,
                    selected: box === this.zoomed && box.parent,
                }),
                style: `left:${100 * left}%;width:${100 * share}%;top:${(box.depth + 1) * FLAME_ROW_HEIGHT}px`,
                click: () => this.zoomOrOpen(box),
                mouseenter: () => this.describe(box),
            },
            share * this.width > 24 && withoutPackage(box.name),
        );
    }

    draw() {
        this.width = this.graph.clientWidth;
        const boxes = [],
            pending = [{box: this.zoomed, left: 0}];
        for (let outer = this.zoomed.parent; outer; outer = outer.parent) boxes.push(this.boxElement(outer, 0, 1));
        for (const {box, left} of pending) {
            boxes.push(this.boxElement(box, left, box.weight / this.zoomed.weight || 0));
            let next = left;
            for (const child of this.childrenOf(box)) {
                if ((child.weight / this.zoomed.weight) * this.width >= NARROWEST_BOX)
                    pending.push({box: child, left: next});
                next += child.weight / this.zoomed.weight;
            }
        }
        fill(this.graph, [fill(el('div', 'boxes'), boxes)]);
        this.describe(this.zoomed);
    }

    update() {
        const {page} = this,
            {pathWeight, total, event} = page.figures,
            names = [];
        this.search.value = page.state.search;
        this.isReversed = page.state.by === 'callees';
        fill(this.choices, [
            segments('Order', FLAME_ORDERS, this.isReversed ? 'callees' : '', by => page.change({by})),
        ]);
        for (let box = this.zoomed; box.parent; box = box.parent) names.unshift(box.name);
        const paths = [...pathWeight.keys()].filter(path => pathWeight[path]);
        this.zoomed = {name: 'all', depth: -1, paths, weight: total.weight[event] ?? 0};
        // The zoom outlasts a change of filter, as far as it still has samples.
        for (const name of names)
            this.zoomed = this.childrenOf(this.zoomed).find(child => child.name === name) ?? this.zoomed;
        this.draw();
    }

    /** @param {string} key */
    onKey(key) {
        const {zoomed} = this,
            siblings = zoomed.parent?.children ?? [],
            at = siblings.indexOf(zoomed);
        const moves = new Map([
            ['Enter', zoomed],
            ['ArrowUp', zoomed.parent],
            ['k', zoomed.parent],
            ['ArrowDown', zoomed.children?.[0]],
            ['j', zoomed.children?.[0]],
            ['ArrowLeft', siblings[at - 1]],
            ['ArrowRight', siblings[at + 1]],
        ]);
        const next = moves.get(key);
        if (next) this.zoomOrOpen(next);
        return moves.has(key);
    }
}
