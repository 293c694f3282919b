// The page of a diff: the verdict, what each method costs on either side, and how the hot code changed.

import {codeChangeCard} from './diff_code.js';
import {card, el} from './dom.js';
import {findingChangesCard} from './findings.js';
import {counted, formatDuration, methodLabel} from './format.js';
import {diagnosticList, onPlainKey, tile, topBar} from './shell.js';
import {Table, cellsOf, gridOf} from './table.js';

/** @typedef {import('./data.js').DiffData} DiffData */
/** @typedef {import('./data.js').Comparison} Comparison */

/** @type {[string, string][]} */
const DIFF_KEYS = [
    ['/', 'Search the methods'],
    ['↓ ↑ j k', 'Next or previous method'],
    ['Enter', 'Go to its hot code'],
];

/** @param {number | null} change Null is without bound. */
function formatChange(change) {
    if (change === null) return 'more';
    if (change >= 10) return `${(change + 1).toFixed(0)}x`;
    return `${change < 0 ? '−' : '+'}${Math.abs(100 * change).toFixed(Math.abs(change) < 1 ? 1 : 0)}%`;
}

/** @param {Comparison} row */
function changeOf(row) {
    return row.change === null ? 'new' : row.after ? formatChange(row.change) : 'gone';
}

/** @param {Comparison} row */
function intervalOf(row) {
    return row.low !== null && row.after ? `${formatChange(row.low)} to ${formatChange(row.high)}` : '';
}

/** @param {Comparison} row */
function trendOf(row) {
    return !row.isSignificant ? 'level' : row.after > row.before ? 'worse' : 'better';
}

/**
 * @param {DiffData} data
 * @param {number} cost
 */
function formatCost(data, cost) {
    if (!cost) return '–';
    return data.isTime ? formatDuration(cost) : cost.toLocaleString('en-US', {maximumSignificantDigits: 4});
}

/**
 * @param {DiffData} data
 * @param {Comparison[]} rows
 * @returns {import('./table.js').Column<Comparison>[]}
 */
function comparisonColumns(data, rows) {
    const largest = rows.reduce((most, row) => Math.max(most, row.before, row.after), 0);
    const bar = (/** @type {number} */ cost) => el('i', {style: `width:${(100 * cost) / (largest || 1)}%`});
    const marks = {level: '', worse: '▲ ', better: '▼ '};
    return [
        .../** @type {const} */ (['before', 'after']).map(side => ({
            title: side === 'before' ? 'Before' : 'After',
            width: '78px',
            isNumber: true,
            value: (/** @type {Comparison} */ row) => row[side],
            show: (/** @type {Comparison} */ row) => formatCost(data, row[side]),
        })),
        {
            title: 'Difference',
            width: '130px',
            isNumber: true,
            value: row => row.after - row.before,
            show: row => el('span', `pair ${trendOf(row)}`, bar(row.before), bar(row.after)),
        },
        {
            title: 'Change',
            width: '84px',
            isNumber: true,
            value: row => row.change ?? Infinity,
            show: row => el('span', `change ${trendOf(row)}`, marks[trendOf(row)] + changeOf(row)),
        },
        {
            title: `${Math.round(100 * data.confidence)}% interval`,
            width: '140px',
            isNumber: true,
            value: row => row.low ?? Infinity,
            show: intervalOf,
        },
    ];
}

/** @param {DiffData} data */
function wallTile({wall, unit}) {
    const element = tile(
        wall.isSignificant ? 'Wall time' : 'Wall time: no significant change',
        changeOf(wall),
        `${formatDuration(wall.before)} → ${formatDuration(wall.after)} per ${unit}`,
    );
    element.classList.add(trendOf(wall));
    return element;
}

/** @param {DiffData} data */
function verdictTiles(data) {
    const {total} = data,
        changed = data.methods.filter(method => method.isSignificant).length;
    const sides = data.sides.map((side, index) =>
        tile(
            `${index ? 'After' : 'Before'}: ${side.name}`,
            formatCost(data, index ? total.after : total.before),
            `${data.event} per ${data.unit}; ${counted(side.runs, 'run')}, ${counted(side.samples, 'sample')}`,
        ),
    );
    if (!data.hasVerdict) return [...sides, tile('No verdict', '–', 'a run is incomplete')];
    const change = tile(total.isSignificant ? 'Change' : 'No significant change', changeOf(total), intervalOf(total));
    change.classList.add(trendOf(total));
    return [
        ...sides,
        change,
        ...(data.wall.before ? [wallTile(data)] : []),
        tile('Methods that changed significantly', String(changed), `of ${counted(data.methods.length, 'method')}`),
    ];
}

/** @param {DiffData} data */
function methodCard(data) {
    const linkOf = (/** @type {Comparison} */ row) => {
        const index = data.regions.findIndex(region => region.sides.some(side => side?.name === row.name));
        return index < 0 ? undefined : `#code-${index + 1}`;
    };
    const table = new Table('Methods', linkOf);
    const search = el('input', {type: 'search', placeholder: 'Search', 'aria-label': 'Search'});
    const show = () =>
        table.show(
            [
                ...comparisonColumns(data, data.methods),
                {
                    title: 'Method',
                    width: 'minmax(160px, 1fr)',
                    value: row => `${row.name}${row.signature ?? ''}`,
                    show: row => methodLabel(row.name ?? '', row.signature ?? ''),
                },
            ],
            data.methods,
            search.value,
        );
    search.addEventListener('input', show);
    onPlainKey(key => {
        if (key === '/') search.focus();
        // The keys that move by pages are the page's.
        return key === '/' || (!/^(Page|Home|End)/.test(key) && table.onKey(key));
    });
    table.element.style.height = `${30 + table.scroller.rowHeight * Math.min(data.methods.length, 9)}px`;
    show();
    return card('Methods, by how much they changed', search, table.element);
}

/** @param {DiffData} data */
function timeCard(data) {
    const columns = comparisonColumns(data, data.time);
    columns.push({title: 'Kind', width: '1fr', value: row => row.name ?? '', show: row => el('b', {}, row.name)});
    return card(
        'Where the time goes',
        null,
        el(
            'div',
            {class: 'table', style: `--columns:${gridOf(columns)}`},
            ...data.time.map(row => el('div', 'row', ...cellsOf(columns, row))),
        ),
    );
}

/** @param {DiffData} data */
export function showDiff(data) {
    const windows = data.window && `, in the "${data.window}" windows`;
    document.body.append(
        topBar(data.sides.map(side => side.name).join(' → ') + (windows ?? ''), el('span', 'muted', 'diff'), DIFF_KEYS),
        el(
            'main',
            {},
            el(
                'div',
                'summary',
                el('div', 'tiles', ...verdictTiles(data)),
                data.wallRemark && el('p', {}, data.wallRemark),
                data.workRemark && el('p', {}, data.workRemark),
                diagnosticList(data.diagnostics),
                findingChangesCard(data.findings),
                methodCard(data),
                timeCard(data),
                ...data.regions.map((region, index) => codeChangeCard(data, region, index)),
                el('footer', {}, `hotasm ${data.version} · ▲ and ▼ mark significant changes`),
            ),
        ),
    );
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
}
