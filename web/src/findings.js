// The findings: why the time is spent, and what to try. They are of the whole page, whatever is filtered.

import {card, el} from './dom.js';

/**
 * @param {import('./report_page.js').ReportPage} page
 * @param {import('./data.js').Finding} finding
 */
function findingItem(page, finding) {
    const link = finding.code === null ? undefined : page.linkToCode(finding.code, finding.offset);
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
        ),
    );
}

/** @param {import('./report_page.js').ReportPage} page */
export function findingsCard(page) {
    const {findings, findingsRemark, isOfWaits} = page.model.data;
    return (
        (findings.length > 0 || !isOfWaits) &&
        card(
            'Findings',
            page.figures.isFiltered && el('span', 'muted', 'of the whole run, without the filters'),
            findings.length > 0 && el('ol', 'findings', ...findings.map(finding => findingItem(page, finding))),
            findingsRemark && el('p', 'findings', findingsRemark),
        )
    );
}

/** @param {string[]} changes */
export function findingChangesCard(changes) {
    return changes.length > 0 && card('Findings', null, ...changes.map(text => el('p', 'findings', text)));
}
