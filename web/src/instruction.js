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

/**
 * @param {Code} code
 * @param {number} row
 * @param {string} syntax
 */
export function instructionText(code, row, syntax) {
    const text = code.textAt(row, syntax),
        target = code.info.rows.target[row];
    if (!text) return [el('span', 'muted', `${formatOffset(code.offsets[row])}, no code`)];
    // Some jumps have operands before their target, as cbz has.
    return colouredInstruction(target ? text + formatOffset(target - 1) : text);
}

/**
 * @param {import('./data.js').Kind | undefined} kind
 * @param {string} text
 * @param {string} [href]
 */
export function noteChip(kind, text, href) {
    const isName = kind?.name === 'call' || kind?.name === 'symbol';
    const style = isName ? 'note callee' : kind?.name === 'observed' ? 'note observed' : 'note';
    return el(href ? 'a' : 'span', {class: style, href, title: kind?.explanation}, text);
}

/**
 * @param {import('./model.js').Model} model
 * @param {Code} code
 * @param {number} row
 * @param {() => string | undefined} linkToCallee
 */
export function noteChips(model, code, row, linkToCallee = () => undefined) {
    return model
        .notesAt(code, row)
        .map(({kind, text}) => noteChip(kind, text, kind.name === 'call' ? linkToCallee() : undefined));
}
