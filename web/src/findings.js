// The findings: why the time is spent, and what to try. They are of the whole page, whatever is filtered.

import {card, el} from './dom.js';
import {chainRows, pictureOf} from './pictures.js';

/** @typedef {import('./report_page.js').ReportPage} ReportPage */
/** @typedef {import('./data.js').Finding} Finding */

/** @param {ReportPage} page Marks what the filters do not apply to. */
export function wholeRunRemark(page) {
    return page.figures.isFiltered && el('span', 'muted whole-run', `of ${page.model.whole}, without the filters`);
}

/**
 * The instruction to look at first; and, if that is in a library's own code, the one at the user's line.
 * @param {import('./model.js').Model} model
 * @param {Finding} finding
 */
function leadsOf(model, {code: index, offset, frame}) {
    const code = model.codes[index ?? -1],
        own = code && {code, row: code.rowAt(offset)};
    const hasLine = code?.info.rows.frame.some(inner => model.depthOf(inner, frame) >= 0);
    return [own, hasLine ? undefined : model.instructionOf(frame)].flatMap(lead => (lead ? [lead] : []));
}

/**
 * @param {ReportPage} page
 * @param {Finding} finding
 * @param {number} number
 */
function findingItem(page, finding, number) {
    const [first, ownLine] = leadsOf(page.model, finding),
        link = page.linkToLine(first, finding.frame, number);
    return el(
        'li',
        {},
        el('b', 'share', `${Math.round(100 * finding.share)}%`),
        el(
            'div',
            {},
            el('h3', {}, link ? el('a', {href: link}, finding.headline) : finding.headline),
            finding.source && el('code', {}, finding.source.trim()),
            ...finding.evidence.map(text => el('p', {}, text)),
            el('p', {}, el('b', {}, 'Try: '), finding.advice),
            ownLine &&
                el(
                    'p',
                    {},
                    el('a', {href: page.linkToLine(ownLine, finding.frame, number)}, 'The call at your line →'),
                ),
        ),
        pictureOf(page, finding),
    );
}

/** @param {ReportPage} page */
export function findingsCard(page) {
    const {findings, findingsRemark, isOfWaits} = page.model.data;
    return (
        (findings.length > 0 || !isOfWaits) &&
        card(
            'Findings',
            wholeRunRemark(page),
            findings.length > 0 &&
                el('ol', 'findings', ...findings.map((finding, index) => findingItem(page, finding, index + 1))),
            !isOfWaits && findingsRemark && el('p', 'findings', findingsRemark),
        )
    );
}

/**
 * The instructions that a finding rests on.
 * @param {import('./model.js').Model} model
 * @param {Finding} finding
 */
export function evidenceOf(model, finding) {
    const marked = finding.marks.code.map((index, mark) => {
        const code = model.codes[index];
        return {code, row: code.rowAt(finding.marks.offset[mark])};
    });
    const links = chainRows(model, finding).map(row => ({code: model.codes[finding.code ?? 0], row}));
    return [...leadsOf(model, finding), ...marked, ...links].filter(
        (each, index, all) => index === all.findIndex(({code, row}) => code === each.code && row === each.row),
    );
}

/** @param {ReportPage} page Over a listing, this says what its marked instructions show. */
export function findingBanner(page) {
    const number = page.state.finding,
        finding = page.model.data.findings[number - 1];
    return (
        finding &&
        el(
            'p',
            'banner',
            el('b', {}, `Finding ${number}, ${Math.round(100 * finding.share)}%: ${finding.headline}. `),
            el('span', 'evidence', `${finding.evidence[0] ?? ''} `),
            el('a', {href: page.linkTo({finding: 0})}, 'Clear its marks'),
        )
    );
}

/** @param {import('./data.js').DiffData['findings']} changes */
export function findingChangesCard(changes) {
    const trends = {went: 'better', came: 'worse', stayed: 'level'};
    const itemOf = (/** @type {typeof changes[0]} */ {change, text, advice}) => {
        const [word, rest] = text.split(/(?<=^\w+:)/);
        return el(
            'li',
            trends[change],
            el('b', 'change', word),
            el('div', {}, rest, advice && el('p', {}, el('b', {}, 'Try: '), advice)),
        );
    };
    return changes.length > 0 && card('Findings', null, el('ul', 'findings', ...changes.map(itemOf)));
}
