// The listing: instructions with their heat, jump arrows, and loops that fold.

import {GUTTER_WIDTH, drawArrows, layOutArrows} from './arrows.js';
import {classes, el, fill} from './dom.js';
import {counted, formatOffset, formatShare, heatCell} from './format.js';
import {instructionText, noteChips} from './instruction.js';
import {Scroller} from './scroller.js';

/** An instruction, the title of a loop, or bytes that the page does not have; `row` is the instruction there or next.
 * @typedef {{row: number, loop?: number, gap?: number}} Line */

export const CODE_ROW_HEIGHT = 21;

/** Any hot instruction is interrupted now and then. More than this is a system call or a fault. */
const INTERRUPT_SHARE = 0.01;

export class AssemblyPane {
    /** @param {import('./code_view.js').CodeView} view */
    constructor(view) {
        this.view = view;
        /** @type {Set<number>} */
        this.folded = new Set();
        /** @type {Line[]} */
        this.lines = [];
        /** @type {number[]} For an instruction in a folded loop, that is the loop's title. */
        this.lineOfRow = [];
        /** @type {import('./arrows.js').Arrow[]} */
        this.arrows = [];
        this.scroller = new Scroller(
            'Assembly',
            CODE_ROW_HEIGHT,
            index => this.lineElement(this.lines[index]),
            (first, end) => [
                drawArrows(this.arrows, {first, end, selected: this.lineOfRow[view.row], rowHeight: CODE_ROW_HEIGHT}),
            ],
        );
        this.element = this.scroller.element;
        this.element.classList.add('listing');
    }

    layOut() {
        const {code, page} = this.view,
            {rows} = code.info,
            {events} = page.model.data;
        /** @type {Map<number, number>} */
        const titles = new Map();
        this.lines = [];
        this.lineOfRow = code.offsets.map((_, row) => {
            for (const loop of this.view.loopsAround(row)) {
                // A slow path may lie before the rest of its loop.
                if (
                    !titles.has(loop) &&
                    (this.folded.has(loop) || code.offsets[row] >= (code.info.loops?.[loop - 1].start ?? 0))
                )
                    titles.set(loop, this.lines.push({row, loop}) - 1);
                if (this.folded.has(loop)) return titles.get(loop) ?? 0;
            }
            if (rows.gap[row] && !code.info.missing) this.lines.push({row, gap: rows.gap[row]});
            return this.lines.push({row}) - 1;
        });
        this.arrows = rows.target.flatMap((_, row) => {
            const from = this.lineOfRow[row],
                to = this.lineOfRow[this.view.targetRow(row)] ?? from;
            return from === to ? [] : [{from, to, lane: -1}];
        });
        layOutArrows(this.arrows, this.lines.length);
        this.element.style.setProperty('--events', String(events.length));
        this.element.style.setProperty('--gutter', `${GUTTER_WIDTH}px`);
        fill(this.scroller.head, [
            el(
                'div',
                'row',
                ...events.map(({name}) => el('span', {class: 'number', title: `${name}, corrected for skid`}, name)),
                el('span', {class: 'number', title: 'Where the samples were taken: often one instruction late'}, 'raw'),
                el('span'),
                el('span', {}, 'offset'),
                el('span', {}, 'instruction'),
                el('span', 'number', 'line'),
            ),
        ]);
        this.scroller.draw(this.lines.length);
    }

    /** @param {number} loop */
    toggle(loop) {
        if (!this.folded.delete(loop)) this.folded.add(loop);
        this.layOut();
    }

    /** Unfolds what hides the selected instruction, unless a loop's title can stand for it. */
    reveal() {
        const {row} = this.view;
        if (this.lines[this.lineOfRow[row]]?.row !== row) {
            this.view.loopsAround(row).forEach(loop => this.folded.delete(loop));
            this.layOut();
        }
        this.scroller.reveal(this.lineOfRow[row] ?? 0);
    }

    /** @param {import('./figures.js').Sum | undefined} sum */
    heatCells(sum) {
        const {page, hottest} = this.view;
        return hottest.map((largest, event) => heatCell(page.figures.share(sum, event), largest));
    }

    /** @param {Line} line */
    lineElement({row, loop, gap}) {
        if (gap) return el('div', 'row gap', el('span', 'span-rest', `⋯ ${counted(gap, 'byte')}`));
        return loop ? this.loopElement(loop, row) : this.instructionElement(row);
    }

    /**
     * @param {number} loop
     * @param {number} row
     */
    loopElement(loop, row) {
        const {view} = this,
            isFolded = this.folded.has(loop),
            sum = view.byLoop.get(loop);
        const shares = view.hottest.map((_, event) => (sum ? formatShare(view.page.figures.share(sum, event)) : ''));
        return el(
            'div',
            {
                class: classes({
                    'row loop': true,
                    selected: isFolded && this.lineOfRow[row] === this.lineOfRow[view.row],
                }),
                role: 'button',
                'aria-expanded': String(!isFolded),
                title: 'Fold or unfold (f)',
                click: () => this.toggle(loop),
            },
            ...shares.map(share => el('span', 'number', share)),
            el(
                'span',
                {class: 'span-rest', style: `padding-left:${view.loopsAround(row).indexOf(loop)}em`},
                el('b', {}, `${isFolded ? '▸' : '▾'} Loop`),
                view.code.info.loops?.[loop - 1].summary,
            ),
        );
    }

    /** @param {number} row */
    instructionElement(row) {
        const {view} = this,
            {code, page} = view,
            {model, figures} = page,
            {frame, loop} = code.info.rows;
        const taken = figures.share(view.taken.get(row)),
            called = view.calledFrom(row);
        const inside = figures.shareOf(called.reduce((sum, [, weight]) => sum + weight, 0));
        const entersKernel =
            called.length > 0 && model.codes[called[0][0]].group === 'kernel' && code.group !== 'kernel';
        const place = model.nearestLine(frame[row]);
        const isNewPlace = !row || place !== model.nearestLine(frame[row - 1]);
        return el(
            'div',
            {
                class: classes({
                    row: true,
                    selected: row === view.row,
                    related: view.isRelated(row),
                    looped: loop[row],
                }),
                'data-offset': code.offsets[row],
                click: event => event.target.closest('a') || view.select(row),
                dblclick: () => view.follow(),
            },
            ...this.heatCells(view.blamed.get(row)),
            el('span', 'number raw', taken > 0 && formatShare(taken)),
            el('span'),
            el(
                'a',
                {class: 'offset', href: page.linkToCode(code.index, code.offsets[row]), tabindex: -1},
                formatOffset(code.offsets[row]),
            ),
            el(
                'span',
                'assembly',
                ...instructionText(code, row, page.syntax),
                ...noteChips(model, code, row, () => view.linkToCallee(row)),
                inside > (entersKernel ? INTERRUPT_SHARE : 0) &&
                    el(
                        'a',
                        {class: 'note inside', href: view.linkToCallee(row), tabindex: -1},
                        `${formatShare(inside)} ${entersKernel ? 'in the kernel' : 'inside'}`,
                    ),
            ),
            el('span', {class: 'number place', title: place}, isNewPlace && place),
        );
    }

    /** @param {string} key */
    onKey(key) {
        const {view} = this,
            current = this.lineOfRow[view.row];
        if (key === 'f') {
            const loop = this.lines[current]?.loop ?? view.loopsAround(view.row).at(-1);
            if (loop) this.toggle(loop);
            this.scroller.reveal(this.lineOfRow[view.row]);
            return true;
        }
        let line = this.scroller.move(key, current);
        if (line < 0) return false;
        // Titles of open loops, and gaps, stand for the instruction after them.
        while (line > 0 && line < current && this.lineOfRow[this.lines[line].row] !== line) line--;
        view.select(this.lines[line].row);
        return true;
    }
}
