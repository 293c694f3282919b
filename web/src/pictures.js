// A finding's evidence as a picture, for the kinds where that says it faster than words.

import {el} from './dom.js';
import {withoutPackage} from './format.js';
import {instructionText} from './instruction.js';

/** @typedef {import('./data.js').Finding} Finding */
/** @typedef {import('./report_page.js').ReportPage} ReportPage */

const PICTURED_TARGETS = 6;
const PICTURED_LINKS = 8;

/** @type {(kind: string, caption: string, ...children: import('./dom.js').Child[]) => HTMLElement} */
function picture(kind, caption, ...children) {
    return el('figure', `picture ${kind}`, el('figcaption', {}, caption), ...children);
}

/** @param {number} share */
function percent(share) {
    return `${Math.round(100 * share)}%`;
}

/** @type {(name: string, length: number, figure: string, isCause?: boolean) => HTMLElement} */
function labelledBar(name, length, figure, isCause = false) {
    return el(
        'div',
        'bar',
        el('span', {title: name}, name),
        el('span', 'rail', el('i', {class: isCause && 'cause', style: `width:${100 * length}%`})),
        el('b', {}, figure),
    );
}

/** @param {Finding} finding */
function cacheLinePicture({users}) {
    const styles = {w: 'written', r: 'read', '.': ''};
    return picture(
        'cache-line',
        'One cache line of 64 bytes',
        ...users.flatMap(({thread, data, bytes}, index) => [
            el('p', {}, `Thread ${thread} ${bytes.includes('w') ? 'writes' : 'reads'} `, el('b', {}, data ?? 'here')),
            el(
                'div',
                {class: `bytes user-${index}`, 'aria-hidden': 'true'},
                ...[...bytes].map(use => el('i', styles[/** @type {keyof styles} */ (use)])),
            ),
        ]),
        el('div', {class: 'axis', 'aria-hidden': 'true'}, ...['0', '16', '32', '48'].map(at => el('span', {}, at))),
    );
}

/** @param {string} name A method or a class, without its Java package. */
function targetLabel(name) {
    return withoutPackage(name).replace(/^([a-z]\w*\.)+(?=[A-Z])/, '');
}

/** @param {Finding} finding */
function targetsPicture({targets}) {
    const shown = targets.slice(0, PICTURED_TARGETS),
        rest = targets.slice(PICTURED_TARGETS).reduce((sum, {share}) => sum + share, 0);
    return picture(
        'targets',
        'Where it goes',
        ...shown.map(({name, share}) => labelledBar(targetLabel(name), share, percent(share))),
        rest > 0 && labelledBar(`${targets.length - shown.length} others`, rest, percent(rest)),
    );
}

/** @type {(taken: number, mispredicted: number) => HTMLElement} */
function outcomesPicture(taken, mispredicted) {
    return picture(
        'outcomes',
        "The branch's outcomes",
        labelledBar('taken', taken, percent(taken)),
        labelledBar('not taken', 1 - taken, percent(1 - taken)),
        labelledBar('mispredicted', mispredicted, percent(mispredicted), true),
    );
}

/**
 * The rows of the chain that is carried by the loop of a finding's instruction.
 * @param {import('./model.js').Model} model
 * @param {Finding} finding
 */
export function chainRows(model, finding) {
    const code = model.codes[finding.code ?? -1];
    if (!code || finding.chainCycles === null) return [];
    const {loop} = code.info.rows,
        own = loop[code.rowAt(finding.offset)];
    return [...loop.keys()].filter(
        row => loop[row] === own && model.notesAt(code, row).some(note => note.kind.name === 'chain'),
    );
}

/**
 * @param {ReportPage} page
 * @param {Finding} finding
 */
function chainPicture({model, syntax}, finding) {
    const rows = chainRows(model, finding),
        code = model.codes[finding.code ?? -1],
        [chain, other] = [finding.chainCycles ?? 0, finding.otherCycles ?? 0];
    return picture(
        'chain',
        'What each turn hands to the next',
        el(
            'ol',
            {},
            ...rows.slice(0, PICTURED_LINKS).map(row => el('li', 'assembly', ...instructionText(code, row, syntax))),
            rows.length > PICTURED_LINKS && el('li', 'muted', `and ${rows.length - PICTURED_LINKS} more`),
        ),
        labelledBar('the chain', 1, `${Number(chain.toPrecision(3))} cycles`, true),
        labelledBar('the rest', other / chain, `${Number(other.toPrecision(2))} cycles`),
    );
}

/**
 * @param {ReportPage} page
 * @param {Finding} finding
 */
export function pictureOf(page, finding) {
    if (finding.users.length) return cacheLinePicture(finding);
    if (finding.targets.length) return targetsPicture(finding);
    if (finding.taken !== null) return outcomesPicture(finding.taken, finding.mispredicted ?? 0);
    return finding.chainCycles !== null && chainPicture(page, finding);
}
