// Two versions of some hot code, aligned instruction by instruction.

import {CODE_ROW_HEIGHT} from './assembly_pane.js';
import {card, classes, el, fill} from './dom.js';
import {formatShare, heatCell, methodLabel} from './format.js';
import {colouredInstruction, noteChip} from './instruction.js';
import {Scroller} from './scroller.js';
import {NoteWrapper} from './wrapping.js';

/** @typedef {import('./data.js').DiffData} DiffData */
/** @typedef {import('./data.js').DiffRegion} DiffRegion */

const DIFF_ROWS_IN_SIGHT = 32;

/** These are pixels. The first follows the style sheet. */
const BESIDE_INSTRUCTION = {twoSides: 210, oneList: 90};
const SMALLEST_ROOM = 120;
const NARROWEST_TWO_SIDES = 1100;

/** @param {import('./data.js').DiffInstruction} instruction */
function textOf({mnemonic, operands}) {
    return `${mnemonic ?? ''}\t${operands ?? ''}`;
}

/** @param {DiffRegion['rows']} aligned Between two matches, what went comes to lie beside what came. */
function closeUp(aligned) {
    /** @type {DiffRegion['rows']} */
    const rows = [];
    const matches = new Set(),
        next = [0, 0];
    for (const pair of aligned) {
        if (pair[0] && pair[1]) matches.add(next.fill(rows.length)[0]);
        pair.forEach((instruction, side) => {
            if (instruction) (rows[next[side]++] ??= [null, null])[side] = instruction;
        });
    }
    return {rows, matches};
}

/** One line of one side. Notes that do not fit go on in further lines.
 * @typedef {{row: number, side: number, notes: {kind: string, text: string}[], goesOn: boolean}} Half */

class AlignedListing {
    /**
     * @param {DiffData} data
     * @param {DiffRegion} region
     * @param {string} label
     */
    constructor({noteKinds}, region, label) {
        const {rows, matches} = closeUp(region.rows);
        this.noteKinds = noteKinds;
        this.rows = rows;
        this.matches = matches;
        this.hottest = rows.flat().reduce((most, each) => Math.max(most, each?.share ?? 0), 0);
        this.wrapper = new NoteWrapper();
        this.width = 0;
        /** @type {(Half | undefined)[][]} */
        this.lines = [];
        this.scroller = new Scroller(label, CODE_ROW_HEIGHT, line =>
            el('div', 'row', ...this.lines[line].map(half => this.halfElement(half))),
        );
        this.element = this.scroller.element;
        this.element.classList.add('aligned');
        // Laying out sets the height, which an observer of the same element must not do at once.
        new ResizeObserver(() => requestAnimationFrame(() => this.layOut())).observe(this.element);
    }

    /** @type {(row: number, side: number, room: number) => Half[]} */
    halvesOf(row, side, room) {
        const own = this.rows[row][side];
        return (own ? this.wrapper.rowsOf(textOf(own), own.notes, room) : []).map((notes, index) => ({
            row,
            side,
            notes,
            goesOn: index > 0,
        }));
    }

    /** A narrow screen has no room for two sides. It gets one list, in which a match stands once. */
    layOut() {
        if (this.width === this.element.clientWidth) return;
        this.width = this.element.clientWidth;
        const isOneList = this.element.classList.toggle('one-list', this.width < NARROWEST_TWO_SIDES),
            room = isOneList ? this.width - BESIDE_INSTRUCTION.oneList : this.width / 2 - BESIDE_INSTRUCTION.twoSides;
        /** @type {(Half | undefined)[][]} */
        let added = [];
        this.lines = this.rows.flatMap((_, row) => {
            const [before, after] = [0, 1].map(side => this.halvesOf(row, side, Math.max(room, SMALLEST_ROOM)));
            if (!isOneList)
                return (before.length > after.length ? before : after).map((__, at) => [before[at], after[at]]);
            added.push(...after.map(half => [half]));
            if (!this.matches.has(row)) return before.map(half => [half]);
            const lines = added;
            added = [];
            return lines;
        });
        this.lines.push(...added);
        this.element.style.height = `${CODE_ROW_HEIGHT * Math.min(this.lines.length, DIFF_ROWS_IN_SIGHT) + 1}px`;
        this.scroller.draw(this.lines.length);
    }

    /** @param {Half | undefined} half */
    halfElement(half) {
        const own = half && this.rows[half.row][half.side];
        if (!own) return el('div', 'half absent');
        const {row, side, goesOn} = half,
            isAlone = !this.matches.has(row);
        const style = classes({half: true, [side ? 'added' : 'removed']: isAlone, 'goes-on': goesOn});
        const notes = half.notes.map(({kind, text}) =>
            noteChip(
                this.noteKinds.find(each => each.name === kind),
                text,
            ),
        );
        if (goesOn) return el('div', style, el('span', 'assembly', ...notes));
        return el(
            'div',
            style,
            heatCell(own.share, this.hottest),
            el('span', 'sign', isAlone && (side ? '+' : '−')),
            el('span', 'assembly', ...colouredInstruction(textOf(own)), ...notes),
            el(
                'span',
                {class: 'place', title: own.place},
                own.place !== this.rows[row - 1]?.[side]?.place && el('bdi', {}, own.place),
            ),
        );
    }
}

/**
 * @param {DiffData} data
 * @param {DiffRegion} region
 * @param {number} index
 */
export function codeChangeCard(data, region, index) {
    const subjects = region.sides.map((side, number) =>
        fill(el('div'), [
            el('span', 'muted', number ? 'After' : 'Before'),
            ...(side
                ? [
                      el('b', {}, formatShare(side.share)),
                      methodLabel(side.name, side.signature ?? ''),
                      el('span', {class: 'muted shape', title: side.shape}, `${side.source}, ${side.shape}`),
                  ]
                : ['no hot code like it']),
        ]),
    );
    const listing = region.rows.length > 0 && new AlignedListing(data, region, `Instructions of hot code ${index + 1}`);
    const element = card(
        `Hot code ${index + 1}`,
        null,
        el('ul', 'changes', ...region.changes.map(change => el('li', {}, change))),
        el('div', 'subjects', ...subjects),
        region.isSame
            ? el(
                  'details',
                  {},
                  el('summary', {}, `The same instructions, but for addresses and registers. ${region.uncompared}`),
                  listing && listing.element,
              )
            : listing && listing.element,
    );
    return {element, listing};
}
