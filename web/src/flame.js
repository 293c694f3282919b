// The flame graph. Only boxes that are wide enough to see are drawn.

import {classes, el, fill, segments} from './dom.js';
import {FlameMatches, FlameTree, Stacks} from './flame_tree.js';
import {counted, formatDuration, formatShare, methodLabel, withoutPackage} from './format.js';
import {scrollByKey, takeFocus} from './keyboard.js';
import {ScrollPlace} from './scroll_place.js';

/** @typedef {import('./flame_tree.js').Box} Box */

const FLAME_ROW_HEIGHT = 19;
const NARROWEST_BOX = 2;

/** @type {[string, string][]} */
const FLAME_ORDERS = [
    ['', 'Callers first'],
    ['callees', 'Callees first'],
];

export class FlameView {
    /** @param {import('./report_page.js').ReportPage} page */
    constructor(page) {
        this.page = page;
        this.stacks = new Stacks(page.model);
        this.tree = new FlameTree(this.stacks, page.figures, false);
        this.zoomed = this.tree.root;
        /** @type {FlameMatches | null} */
        this.matches = null;
        this.width = 0;
        this.search = page.searchBox();
        this.choices = el('div', 'choices');
        this.found = el('span', {class: 'found', role: 'status'});
        this.status = el('div', {class: 'status', role: 'status'});
        this.focus = el('div', {
            class: 'flame',
            role: 'region',
            'aria-label': 'Flame graph',
            tabindex: 0,
            mouseleave: () => this.describe(this.zoomed),
        });
        this.place = new ScrollPlace(this.focus, top => page.note({top}));
        this.element = el(
            'section',
            'card fills',
            el('header', {}, this.search, this.choices, this.found),
            this.status,
            this.focus,
        );
        new ResizeObserver(() => this.focus.clientWidth !== this.width && this.draw()).observe(this.focus);
    }

    /** @param {Box} box */
    linkOf(box) {
        const step = this.tree.mainStepOf(box);
        return step?.code && this.page.linkToCode(step.code.index, step.offset);
    }

    /** @param {Box} box */
    describe(box) {
        const {figures, model} = this.page,
            href = box === this.zoomed ? this.linkOf(box) : undefined;
        const own = this.tree.childrenOf(box).reduce((rest, child) => rest - child.weight, box.weight);
        const samples = box.paths.reduce((sum, path) => sum + figures.pathSamples[path], 0);
        fill(this.status, [
            el('strong', {}, formatShare(figures.shareOf(box.weight))),
            methodLabel(box.name),
            el(
                'span',
                'muted',
                model.data.isOfWaits ? `blocked for ${formatDuration(box.weight)}` : counted(samples, 'sample'),
                box.parent && !this.tree.isReversed && `, ${formatShare(figures.shareOf(own))} in itself`,
            ),
            href && el('a', {href}, 'Assembly →'),
        ]);
    }

    describeMatches() {
        const {matches, page} = this,
            widest = matches?.widest;
        const hint = page.model.data.hasStacks ? '' : ' These are inline chains: record with -g for call stacks.';
        fill(this.found, [
            !matches &&
                el('span', 'muted', `Click to zoom in, and again for the assembly. Paler boxes are inlined.${hint}`),
            matches &&
                (widest
                    ? `Matches: ${formatShare(page.figures.shareOf(matches.weight))} of all. `
                    : 'Nothing matches.'),
            widest && el('a', {href: page.linkTo({zoom: this.tree.addressOf(widest)})}, 'Zoom to the widest'),
        ]);
    }

    /** @param {Box} box A walk by the arrow keys makes no steps for Back. */
    zoomOrOpen(box, isWalk = false) {
        const link = box === this.zoomed && this.linkOf(box);
        if (link) this.page.address.go(link);
        else this.page[isWalk ? 'amend' : 'change']({zoom: this.tree.addressOf(box)});
    }

    /** @type {(box: Box, left: number, share: number) => HTMLElement} */
    boxElement(box, left, share) {
        const step = this.tree.mainStepOf(box),
            isMatch = this.matches?.has(box);
        return el(
            'div',
            {
                class: classes({
                    box: true,
                    [step?.code?.group ?? 'unknown']: true,
                    inlined: step?.isInlined,
                    match: isMatch,
                    faded: this.matches ? !isMatch : box.depth < this.zoomed.depth,
                    selected: box === this.zoomed && box.parent,
                }),
                style: `left:${100 * left}%;width:${100 * share}%;top:${(box.depth + 1) * FLAME_ROW_HEIGHT}px`,
                click: () => this.zoomOrOpen(box),
                mouseenter: () => this.describe(box),
            },
            share * this.width > 24 && withoutPackage(box.name),
        );
    }

    /** @type {(box: Box, left: number) => HTMLElement} */
    hiddenMatchElement(box, left) {
        return el('div', {
            class: 'hidden-match',
            title: 'A match that is too small to see',
            style: `left:${100 * left}%;top:${(box.depth + 1) * FLAME_ROW_HEIGHT}px`,
            click: () => this.zoomOrOpen(box),
        });
    }

    draw() {
        this.width = this.focus.clientWidth;
        const boxes = [],
            marks = new Map(),
            pending = [{box: this.zoomed, left: 0}];
        for (let outer = this.zoomed.parent; outer; outer = outer.parent) boxes.push(this.boxElement(outer, 0, 1));
        for (const {box, left} of pending) {
            boxes.push(this.boxElement(box, left, box.weight / this.zoomed.weight || 0));
            let next = left;
            for (const child of this.tree.childrenOf(box)) {
                const share = child.weight / this.zoomed.weight,
                    spot = `${child.depth} ${Math.floor((next * this.width) / NARROWEST_BOX)}`;
                if (share * this.width >= NARROWEST_BOX) pending.push({box: child, left: next});
                else if (!marks.has(spot) && this.matches?.leadsToOne(child))
                    marks.set(spot, this.hiddenMatchElement(child, next));
                next += share;
            }
        }
        const height = (pending[pending.length - 1].box.depth + 3) * FLAME_ROW_HEIGHT;
        const top = this.focus.scrollTop;
        fill(this.focus, [
            fill(el('div', {class: 'boxes', style: `height:${height}px`}), [...boxes, ...marks.values()]),
        ]);
        this.place.moveTo(top);
        this.describe(this.zoomed);
    }

    /** What the selected box calls is to be in sight too. */
    reveal() {
        const y = (this.zoomed.depth + 1) * FLAME_ROW_HEIGHT,
            {scrollTop, clientHeight} = this.focus;
        if (y < scrollTop || y > scrollTop + 0.75 * clientHeight) this.place.moveTo(y - clientHeight / 4);
    }

    update() {
        const {page} = this,
            {state, figures} = page,
            isReversed = state.order === 'callees';
        if (figures !== this.tree.figures || isReversed !== this.tree.isReversed)
            this.tree = new FlameTree(this.stacks, figures, isReversed);
        this.search.value = state.search;
        this.matches = state.search.trim() ? new FlameMatches(this.tree, state.search) : null;
        this.zoomed = this.tree.boxAt(state.zoom);
        fill(this.choices, [
            page.timeSwitch(),
            segments('Order', FLAME_ORDERS, isReversed ? 'callees' : '', order => page.change({order, zoom: ''})),
        ]);
        this.describeMatches();
        this.draw();
        if (state.top < 0) this.reveal();
        else this.place.moveTo(state.top);
    }

    /** @param {string} key */
    onKey(key) {
        const {zoomed} = this,
            siblings = zoomed.parent?.children ?? [],
            at = siblings.indexOf(zoomed);
        const moves = new Map([
            ['Enter', (document.activeElement === this.search && this.matches?.widest) || zoomed],
            ['ArrowUp', zoomed.parent],
            ['k', zoomed.parent],
            ['ArrowDown', zoomed.children?.[0]],
            ['j', zoomed.children?.[0]],
            ['ArrowLeft', siblings[at - 1]],
            ['ArrowRight', siblings[at + 1]],
        ]);
        if (!moves.has(key)) return scrollByKey(this.focus, key);
        const next = moves.get(key);
        if (key === 'Enter') this.search.blur();
        takeFocus(this.focus);
        if (next) this.zoomOrOpen(next, key !== 'Enter');
        return true;
    }
}
