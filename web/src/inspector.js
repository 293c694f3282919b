// The panel beside the listing: all about the selected instruction, then the inline tree and the callers.

import {classes, el} from './dom.js';
import {counted, formatShare, heatCell, withoutPackage} from './format.js';
import {instructionText} from './instruction.js';
import {obtain} from './lookup.js';
import {fileAndLine} from './model.js';
import {pictureOf} from './pictures.js';

/** @typedef {import('./code_view.js').CodeView} CodeView */
/** @typedef {import('./dom.js').Child} Child */
/** @typedef {{name: string, line: number, weight: number, frames: Set<number>, children: Map<string, Inlined>}} Inlined */

const LISTED_CALLS = 8;
const SMALL_INLINE_TREE = 30;

/**
 * @param {string} title
 * @param {Child[]} children
 */
function panel(title, children) {
    return (
        children.some(Boolean) && el('section', {role: 'group', 'aria-label': title}, el('h3', {}, title), ...children)
    );
}

/** @param {string} name */
function shortLabel(name) {
    return el('span', {class: 'name', title: name}, withoutPackage(name));
}

/** @param {CodeView} view */
function figuresOf({page, row, blamed, taken, code}) {
    const {events, places} = page.model.data;
    const isUncertain = code.places.some(
        place => places.isUncertain[place] && places.offset[place] === code.offsets[row],
    );
    return [
        ...events.map((event, index) =>
            el(
                'p',
                'figure',
                el('strong', {}, formatShare(page.figures.share(blamed.get(row), index))),
                ` of ${event.name}`,
                el(
                    'span',
                    'muted',
                    `${counted(blamed.get(row)?.samples[index] ?? 0, 'sample')} blamed, ` +
                        `${taken.get(row)?.samples[index] ?? 0} taken here`,
                ),
            ),
        ),
        isUncertain &&
            !code.info.missing &&
            el(
                'p',
                'muted',
                'A sample lands after the instruction that was slow. ' +
                    (events[0].hidesCause ? 'This event does not tell which' : 'More than one leads here') +
                    ', so these samples stay where they were taken.',
            ),
    ];
}

/** @param {CodeView} view */
export function instructionPanels(view) {
    const {page, code, row} = view,
        {model} = page,
        called = view.calledFrom(row);
    const address = `0x${(BigInt(code.info.address) + BigInt(code.offsets[row])).toString(16)}`;
    return [
        panel('Instruction', [
            el('p', 'assembly', ...instructionText(code, row, page.syntax)),
            el('p', 'encoding', address, el('br'), code.bytesAt(row).replace(/../g, '$& ')),
            ...figuresOf(view),
            ...model
                .notesAt(code, row)
                .map(({kind, text}) => el('p', 'explanation', el('b', {}, text), kind.explanation)),
        ]),
        panel(
            'Comes from',
            model.chain(code.info.rows.frame[row]).map((frame, depth) =>
                el(
                    'button',
                    {
                        class: classes({entry: true, selected: frame === view.frame}),
                        click: () => view.select(row, {frame: depth}),
                        title: frame.bci < 0 ? undefined : `bci ${frame.bci} ${frame.bytecode}`,
                    },
                    shortLabel(frame.method),
                    el('span', 'muted', fileAndLine(frame)),
                ),
            ),
        ),
        panel(
            'Leads to',
            called
                .slice(0, LISTED_CALLS)
                .map(([callee, weight]) =>
                    el(
                        'a',
                        {class: 'entry', href: page.linkToCode(callee)},
                        heatCell(page.figures.shareOf(weight), page.figures.shareOf(called[0][1])),
                        shortLabel(model.codes[callee].name),
                    ),
                ),
        ),
    ];
}

/**
 * @param {CodeView} view
 * @param {{code: import('./model.js').Code, row: number}[]} evidence
 */
export function findingPanel({page}, evidence) {
    const number = page.state.finding,
        finding = page.model.data.findings[number - 1];
    return (
        finding &&
        panel(`Evidence of finding ${number}`, [
            ...finding.evidence.map(text => el('p', {}, text)),
            pictureOf(page, finding),
            ...evidence.map(({code, row}) =>
                el(
                    'a',
                    {
                        class: 'entry',
                        href: page.linkToCode(code.index, code.offsets[row], {finding: number}),
                        title: code.name,
                    },
                    el('span', 'assembly', ...instructionText(code, row, page.syntax)),
                    el('span', 'muted', page.model.nearestLine(code.info.rows.frame[row])),
                ),
            ),
        ])
    );
}

/** @param {CodeView} view */
function inlineTree({page: {model, figures}, code, blamed}) {
    /** @type {Map<number, number>} */
    const weights = new Map();
    code.info.rows.frame.forEach((frame, row) =>
        weights.set(frame, (weights.get(frame) ?? 0) + (blamed.get(row)?.weight[figures.event] ?? 0)),
    );
    /** @type {Inlined} */
    const root = {name: code.name, line: 0, weight: 0, frames: new Set(), children: new Map()};
    for (const [index, weight] of weights) {
        let node = root;
        model
            .chain(index)
            .reverse()
            .forEach((frame, depth, chain) => {
                const line = chain[depth - 1]?.line;
                if (depth)
                    node = obtain(node.children, `${line} ${frame.method}${frame.signature}`, () => ({
                        name: frame.method,
                        line,
                        weight: 0,
                        frames: new Set(),
                        children: new Map(),
                    }));
                node.weight += weight;
                node.frames.add(frame.index);
            });
    }
    return root;
}

/** @type {(node: Inlined, depth: number) => {node: Inlined, depth: number}[]} */
function flattenInlined(node, depth) {
    return [
        {node, depth},
        ...[...node.children.values()]
            .sort((a, b) => b.weight - a.weight)
            .flatMap(child => flattenInlined(child, depth + 1)),
    ];
}

/** @param {CodeView} view */
export function codePanels(view) {
    const {page} = view,
        {model, figures} = page,
        {calls} = model.data;
    const tree = flattenInlined(inlineTree(view), 0);
    const shown = tree.filter(({node}) => node.weight || tree.length <= SMALL_INLINE_TREE);
    const callers = [...view.calls.callers].sort((a, b) => b[1] - a[1]).slice(0, LISTED_CALLS);
    return [
        tree.length > 1 &&
            panel('Inline tree', [
                ...shown.map(({node, depth}) =>
                    el(
                        'button',
                        {
                            class: 'entry',
                            click: () => view.selectWhere(frame => node.frames.has(frame.index), [...node.frames][0]),
                        },
                        heatCell(figures.shareOf(node.weight), figures.shareOf(tree[0].node.weight)),
                        el('span', {class: 'indent', style: `width:${8 * Math.min(depth, 10)}px`}),
                        shortLabel(node.name),
                        node.line > 0 && el('span', 'muted', `at ${node.line}`),
                    ),
                ),
                shown.length < tree.length && el('p', 'muted', `and ${tree.length - shown.length} without samples`),
            ]),
        panel(
            'Called from, with what it calls',
            callers.map(([call, weight]) =>
                el(
                    'a',
                    {class: 'entry', href: page.linkToCode(calls.code[call], calls.offset[call])},
                    heatCell(figures.shareOf(weight), figures.shareOf(callers[0][1])),
                    shortLabel(model.frame(calls.frame[call]).method),
                    el('span', 'muted', fileAndLine(model.frame(calls.frame[call]))),
                ),
            ),
        ),
    ];
}
