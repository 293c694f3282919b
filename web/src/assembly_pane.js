// The listing: instructions with their heat, jump arrows, and loops that fold.

import {GUTTER_WIDTH, drawArrows, layOutArrows} from './arrows.js';
import {classes, el, fill} from './dom.js';
import {counted, formatOffset, formatShare, heatCell} from './format.js';
import {instructionText, noteChip, spelling} from './instruction.js';
import {takeFocus} from './keyboard.js';
import {Scroller} from './scroller.js';
import {NoteWrapper, Ruler} from './wrapping.js';

/** @typedef {{kind: import('./data.js').Kind, text: string}} Chip */
/** An instruction, the title of a loop, or bytes that the page does not have; `row` is the instruction there or next.
 * Notes and titles that do not fit go on in further lines.
 * @typedef {{row: number, loop?: number, gap?: number, chips?: Chip[], text?: string, goesOn?: boolean}} Line */

export const CODE_ROW_HEIGHT = 21;

/** Any hot instruction is interrupted now and then. More than this share is likely to be faults. */
const INTERRUPT_SHARE = 0.01;

/** These follow the style sheet, in pixels. */
const LISTING_SPACING = {loopTitle: 60, loopIndent: 12, spare: 10};

const INSIDE = {name: 'inside', title: '', explanation: 'The share of what it calls, by the stacks.'};
const INTERRUPTED = {name: 'interrupted', title: '', explanation: 'The share of what broke in here. That is no call.'};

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
        this.notes = new NoteWrapper();
        this.loopRuler = new Ruler('12px', '--sans');
        this.scroller = new Scroller('Assembly', CODE_ROW_HEIGHT, index => this.lineElement(this.lines[index]), {
            makeOverlay: (first, end) => [
                drawArrows(this.arrows, {first, end, selected: this.lineOfRow[view.row], rowHeight: CODE_ROW_HEIGHT}),
            ],
            noteScroll: top => view.page.note({top}),
        });
        this.element = this.scroller.element;
        this.element.classList.add('listing');
        this.instructionTitle = el('span', {}, 'instruction');
        this.drawHead();
        /** @type {unknown[]} The lines were made for these. */
        this.laidOutFor = [];
        new ResizeObserver(() => this.element.isConnected && this.isOutdated && this.update()).observe(this.element);
    }

    drawHead() {
        const {events} = this.view.page.model.data;
        this.element.style.setProperty('--events', String(events.length));
        this.element.style.setProperty('--full-gutter', `${GUTTER_WIDTH}px`);
        fill(this.scroller.head, [
            el(
                'div',
                'row',
                ...events.map(({name, hidesCause}) =>
                    el(
                        'span',
                        {
                            class: 'number',
                            title: `${name}, ${hidesCause ? 'where taken: the cause may lie any distance before' : 'corrected for skid'}`,
                        },
                        name,
                    ),
                ),
                el('span', {class: 'number raw', title: 'Where the samples were taken, often one late'}, 'raw'),
                el('span'),
                el('span', 'offset', 'offset'),
                this.instructionTitle,
                el('span', 'number place', 'line'),
            ),
        ]);
    }

    get conditions() {
        const {page} = this.view;
        return [this.instructionTitle.clientWidth, page.figures, page.syntax, page.state.fold];
    }

    get isOutdated() {
        return this.conditions.some((condition, index) => condition !== this.laidOutFor[index]);
    }

    /** @param {number} row */
    chipsOf(row) {
        const {view} = this,
            {model, figures} = view.page;
        const inside = figures.shareOf(view.calledFrom(row).reduce((sum, [, weight]) => sum + weight, 0)),
            interrupted = figures.shareOf(view.calls.interruptions.get(row) ?? 0);
        return [
            ...model.notesAt(view.code, row),
            ...(inside > 0 ? [{kind: INSIDE, text: `${formatShare(inside)} inside`}] : []),
            ...(interrupted > INTERRUPT_SHARE
                ? [{kind: INTERRUPTED, text: `${formatShare(interrupted)} in faults and interrupts`}]
                : []),
        ];
    }

    /** @type {(row: number, room: number) => Line[]} */
    linesOfInstruction(row, room) {
        const chips = this.chipsOf(row);
        if (!chips.length) return [{row}];
        return this.notes
            .rowsOf(spelling(this.view.code, row, this.view.page.syntax), chips, room)
            .map((own, index) => ({row, chips: own, goesOn: index > 0}));
    }

    /** @type {(loop: number, row: number, room: number) => Line[]} */
    linesOfLoop(loop, row, room) {
        const indent =
            LISTING_SPACING.loopTitle + LISTING_SPACING.loopIndent * this.view.loopsAround(row).indexOf(loop);
        return this.loopRuler
            .cut(this.view.code.info.loops?.[loop - 1].summary ?? '', Math.max(room - indent, room / 2))
            .map((text, index) => ({row, loop, text, goesOn: index > 0}));
    }

    layOut() {
        const {code, page} = this.view,
            {rows} = code.info;
        this.laidOutFor = this.conditions;
        this.folded = new Set(page.state.fold.split('.').map(Number).filter(Boolean));
        const room = (this.instructionTitle.clientWidth || Infinity) - LISTING_SPACING.spare;
        /** @type {Map<number, number>} */
        const titles = new Map();
        this.lines = [];
        const add = (/** @type {Line[]} */ lines) => this.lines.push(...lines) - lines.length;
        this.lineOfRow = code.offsets.map((_, row) => {
            for (const loop of this.view.loopsAround(row)) {
                // A slow path may lie before the rest of its loop.
                if (
                    !titles.has(loop) &&
                    (this.folded.has(loop) || code.offsets[row] >= (code.info.loops?.[loop - 1].start ?? 0))
                )
                    titles.set(loop, add(this.linesOfLoop(loop, row, room)));
                if (this.folded.has(loop)) return titles.get(loop) ?? 0;
            }
            if (rows.gap[row] && !code.info.missing) this.lines.push({row, gap: rows.gap[row]});
            return add(this.linesOfInstruction(row, room));
        });
        const busiest = rows.taken.reduce((most, each) => Math.max(most, each - 1), 1);
        this.arrows = rows.target.flatMap((_, row) => {
            const from = this.lineOfRow[row],
                to = this.lineOfRow[this.view.targetRow(row)] ?? from;
            return from === to
                ? []
                : [{from, to, lane: -1, traffic: rows.taken[row] ? (rows.taken[row] - 1) / busiest : -1}];
        });
        layOutArrows(this.arrows, this.lines.length);
        this.scroller.draw(this.lines.length);
    }

    update() {
        if (this.isOutdated) this.layOut();
        const {top} = this.view.page.state;
        if (top < 0) this.scroller.reveal(this.lineOfRow[this.view.row] ?? 0);
        else this.scroller.moveTo(top);
    }

    /** @param {number} loop */
    toggle(loop) {
        const fold = this.folded.has(loop) ? [...this.folded].filter(each => each !== loop) : [...this.folded, loop];
        this.view.page.amend({fold: fold.join('.')});
    }

    /** @param {Line} line */
    lineElement(line) {
        if (line.gap) return el('div', 'row gap', el('span', 'span-rest', `⋯ ${counted(line.gap, 'byte')}`));
        return line.loop ? this.loopElement(line) : this.instructionElement(line);
    }

    /** @param {Line} line */
    loopElement({loop = 0, row, text, goesOn}) {
        const {view} = this,
            isFolded = this.folded.has(loop),
            sum = goesOn ? undefined : view.byLoop.get(loop);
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
                el('b', {}, !goesOn && `${isFolded ? '▸' : '▾'} Loop`),
                text,
            ),
        );
    }

    /** @param {Line} line */
    instructionElement({row, chips = [], goesOn}) {
        const {view} = this,
            {code, page} = view,
            {model, figures} = page,
            {frame, loop} = code.info.rows;
        const attributes = {
            class: classes({
                row: true,
                selected: row === view.row,
                related: view.isRelated(row),
                looped: loop[row],
                evidence: view.evidenceRows.has(row),
                'goes-on': goesOn,
            }),
            'data-offset': code.offsets[row],
            click: (/** @type {any} */ event) => event.target.closest('a') || view.select(row),
            dblclick: () => view.follow(),
        };
        const notes = chips.map(({kind, text}) =>
            noteChip(kind, text, kind === INSIDE || kind.name === 'call' ? view.linkToCallee(row) : undefined),
        );
        if (goesOn) return el('div', attributes, el('span', 'assembly', ...notes));
        const taken = figures.share(view.taken.get(row)),
            place = model.nearestLine(frame[row]);
        const isNewPlace = !row || place !== model.nearestLine(frame[row - 1]);
        return el(
            'div',
            attributes,
            ...view.hottest.map((largest, event) => heatCell(figures.share(view.blamed.get(row), event), largest)),
            el('span', 'number raw', taken > 0 && formatShare(taken)),
            el('span'),
            el(
                'a',
                {class: 'offset', href: page.linkToCode(code.index, code.offsets[row]), tabindex: -1},
                formatOffset(code.offsets[row]),
            ),
            el('span', 'assembly', ...instructionText(code, row, page.syntax), ...notes),
            el('span', {class: 'number place', title: place}, isNewPlace && el('bdi', {}, place)),
        );
    }

    /** @param {string} key */
    onKey(key) {
        const {view, lines} = this,
            current = this.lineOfRow[view.row];
        if (key === 'f') {
            const loop = lines[current]?.loop ?? view.loopsAround(view.row).at(-1);
            if (loop) this.toggle(loop);
            return true;
        }
        let line = this.scroller.move(key, current);
        if (line < 0) return false;
        const canStopAt = (/** @type {number} */ index) => this.lineOfRow[lines[index].row] === index;
        const direction = line < current ? -1 : 1;
        while (!canStopAt(line) && lines[line + direction]) line += direction;
        view.select(lines[line].row, {keepsFolds: true});
        takeFocus(this.element);
        return true;
    }
}
