// Parts text among rows of one height, since a list that makes only the rows in sight cannot let the browser do that.

import {el} from './dom.js';
import {obtain} from './lookup.js';

export class Ruler {
    /**
     * @param {string} size
     * @param {string} family The name of a variable of the style sheet.
     */
    constructor(size, family) {
        this.context = /** @type {CanvasRenderingContext2D} */ (el('canvas').getContext('2d'));
        this.context.font = `${size} ${getComputedStyle(document.body).getPropertyValue(family)}`;
        /** @type {Map<string, number>} */
        this.widths = new Map();
    }

    /** @param {string} text A canvas cannot be told that all digits are as wide as 0, as they are in the page. */
    widthOf(text) {
        return obtain(this.widths, text, () => this.context.measureText(text.replace(/\d/g, '0')).width);
    }

    /**
     * @param {string} text
     * @param {number} room Each piece fits in this. They end between words, unless a word is too long.
     */
    cut(text, room) {
        if (this.widthOf(text) <= room) return [text];
        const pieces = [''],
            words = text.split(/(?<= )/).flatMap(word => (this.widthOf(word) > room ? [...word] : [word]));
        for (const word of words) {
            if (this.widthOf(pieces.at(-1) + word) > room) pieces.push('');
            pieces[pieces.length - 1] += word;
        }
        return pieces.filter(Boolean);
    }
}

/**
 * Puts items on as few rows as will hold them, in their order.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} widthOf
 * @param {number} firstRoom The first row has only this much, and may stay empty.
 * @param {number} room
 */
function fillRows(items, widthOf, firstRoom, room) {
    /** @type {Item[][]} */
    const rows = [[]];
    let left = firstRoom;
    for (const item of items) {
        if (widthOf(item) > left) {
            rows.push([]);
            left = room;
        }
        rows[rows.length - 1].push(item);
        left -= widthOf(item);
    }
    return rows;
}

/** These follow the style sheet. The first two are in characters, and the last in pixels. */
const SPACING = {mnemonic: 8, operands: 24, chip: 19};

/** Puts the notes of an instruction beside it, and on further rows where they do not fit. */
export class NoteWrapper {
    constructor() {
        this.code = new Ruler('12px', '--mono');
        this.chips = new Ruler('11px', '--sans');
    }

    /**
     * @template {{text: string}} Note
     * @param {string} instruction A tab parts its mnemonic from its operands.
     * @param {Note[]} notes
     * @param {number} room
     */
    rowsOf(instruction, notes, room) {
        const [mnemonic, operands = ''] = instruction.split('\t');
        const characters =
            Math.max(mnemonic.length + 1, SPACING.mnemonic) + Math.max(operands.length, SPACING.operands);
        return fillRows(
            notes.flatMap(note => this.chips.cut(note.text, room - SPACING.chip).map(text => ({...note, text}))),
            note => this.chips.widthOf(note.text) + SPACING.chip,
            room - characters * this.code.widthOf('0'),
            room,
        );
    }
}
