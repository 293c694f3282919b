// Two versions of some hot code, aligned instruction by instruction.

import {CODE_ROW_HEIGHT} from './assembly_pane.js';
import {card, classes, el, fill} from './dom.js';
import {formatShare, heatCell, methodLabel} from './format.js';
import {colouredInstruction, noteChip} from './instruction.js';
import {Scroller} from './scroller.js';

/** @typedef {import('./data.js').DiffData} DiffData */
/** @typedef {import('./data.js').DiffRegion} DiffRegion */

const DIFF_ROWS_IN_SIGHT = 32;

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

/**
 * @param {DiffData} data
 * @param {DiffRegion} region
 */
function alignedListing({noteKinds}, region) {
    const {rows, matches} = closeUp(region.rows);
    const hottest = rows.flat().reduce((most, each) => Math.max(most, each?.share ?? 0), 0);
    /** @type {(row: number, side: number) => HTMLElement} */
    const half = (row, side) => {
        const own = rows[row][side],
            isAlone = !matches.has(row);
        if (!own) return el('div', 'half absent');
        const notes = own.notes.map(({kind, text}) =>
            noteChip(
                noteKinds.find(each => each.name === kind),
                text,
            ),
        );
        return el(
            'div',
            classes({half: true, [side ? 'added' : 'removed']: isAlone}),
            heatCell(own.share, hottest),
            el('span', 'sign', isAlone && (side ? '+' : '−')),
            el('span', 'assembly', ...colouredInstruction(`${own.mnemonic ?? ''}\t${own.operands ?? ''}`), ...notes),
            el('span', 'place', own.place !== rows[row - 1]?.[side]?.place && own.place),
        );
    };
    const scroller = new Scroller('Instructions', CODE_ROW_HEIGHT, row => el('div', 'row', half(row, 0), half(row, 1)));
    scroller.element.classList.add('aligned');
    scroller.element.style.height = `${CODE_ROW_HEIGHT * Math.min(rows.length, DIFF_ROWS_IN_SIGHT) + 1}px`;
    scroller.draw(rows.length);
    return scroller.element;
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
                      methodLabel(side.name),
                      el('span', {class: 'muted shape', title: side.shape}, `${side.source}, ${side.shape}`),
                  ]
                : ['no hot code like it']),
        ]),
    );
    const listing = region.rows.length > 0 && alignedListing(data, region);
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
                  listing,
              )
            : listing,
    );
    element.id = `code-${index + 1}`;
    return element;
}
