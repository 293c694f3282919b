// One instruction as coloured text.

import {el} from './dom.js';
import {formatOffset} from './format.js';

/** @typedef {import('./model.js').Code} Code */

/** @param {string} text A tab parts the mnemonic, with its prefixes, from the operands. */
export function colouredInstruction(text) {
    const [mnemonic, operands = ''] = text.split('\t');
    const tokens = operands.split(/([$#]?-?\b(?:0x[\da-f]+|\d+)\b)/i);
    return [
        el('span', 'mnemonic', mnemonic),
        el('span', 'operands', ...tokens.map((token, index) => (index % 2 ? el('span', 'literal', token) : token))),
    ];
}

/** @type {(code: Code, row: number, syntax: string) => string} */
export function spelling(code, row, syntax) {
    const target = code.info.rows.target[row];
    // Some jumps have operands before their target, as cbz has.
    return code.textAt(row, syntax) + (target ? formatOffset(target - 1) : '');
}

/** @type {(code: Code, row: number, syntax: string) => HTMLElement[]} */
export function instructionText(code, row, syntax) {
    if (!code.textAt(row, syntax)) return [el('span', 'muted', `${formatOffset(code.offsets[row])}, no code`)];
    return colouredInstruction(spelling(code, row, syntax));
}

/**
 * @param {import('./data.js').Kind | undefined} kind
 * @param {string} text
 * @param {string} [href]
 */
export function noteChip(kind, text, href) {
    const style = kind?.name === 'call' || kind?.name === 'symbol' ? 'callee' : (kind?.name ?? '');
    return el(href ? 'a' : 'span', {class: `note note-${style}`, href, title: kind?.explanation}, text);
}
