// The page of a diff: the verdict, what each method costs on either side, and how the hot code changed.

import {Address} from './address.js';
import {codeChangeCard} from './diff_code.js';
import {card, el, fill} from './dom.js';
import {findingChangesCard} from './findings.js';
import {counted, formatDuration, formatShare, methodLabel} from './format.js';
import {keepingFocus, onPlainKey, scrollByKey} from './keyboard.js';
import {ScrollPlace} from './scroll_place.js';
import {searchBox, spellingsOf} from './search.js';
import {diagnosticList, tile, topBar} from './shell.js';
import {Table, cellsOf, plainTable} from './table.js';

/** @typedef {import('./data.js').DiffData} DiffData */
/** @typedef {import('./data.js').Comparison} Comparison */

/** @type {[string, string][]} */
const DIFF_KEYS = [
    ['/', 'Search the methods'],
    ['↓ ↑ j k', 'Next or previous method'],
    ['Enter', 'Go to its hot code'],
    ['Backspace', 'Go back'],
];

/** `method` is the one that was opened, from 1. `top` is the scroll of the table, and `scroll` that of the page. */
const DIFF_STATE = {search: '', sort: '', row: -1, top: -1, method: 0, scroll: -1};

const METHODS_IN_SIGHT = 9;

/** @param {number} change */
function formatChange(change) {
    if (change >= 10) return `${(change + 1).toFixed(0)}x`;
    return `${change < 0 ? '−' : '+'}${Math.abs(100 * change).toFixed(Math.abs(change) < 1 ? 1 : 0)}%`;
}

/** @param {Comparison} row */
function changeOf(row) {
    return row.change === null ? 'new' : row.after ? formatChange(row.change) : 'gone';
}

/** @param {Comparison} row */
function intervalOf({low, high, after}) {
    if (low === null || !after) return '';
    if (high === null) return low > 0 ? `at least ${formatChange(low)}` : 'too few samples to tell';
    if (low > -0.9995) return `${formatChange(low)} to ${formatChange(high)}`;
    return high < 0 ? `at least ${formatChange(high).slice(1)} less` : `at most ${formatChange(high)}`;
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
            onPhone: 'lead',
            isNumber: true,
            value: row => row.change ?? Infinity,
            show: row => el('span', `change ${trendOf(row)}`, marks[trendOf(row)] + changeOf(row)),
        },
        {
            title: `${Math.round(100 * data.confidence)}% interval`,
            width: '150px',
            onPhone: 'second',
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
function timeChangesCard(data) {
    const columns = comparisonColumns(data, data.time);
    columns.push({title: 'Kind', width: '1fr', onPhone: 'first', value: () => '', show: row => el('b', {}, row.name)});
    const rows = data.time.map(row => el('div', 'row', ...cellsOf(columns, row)));
    return card('Where the time goes', null, plainTable(columns, rows));
}

/**
 * @param {DiffData} data
 * @param {Comparison} method
 */
function whyNoCode({total}, method) {
    const [before, after] = [method.before / total.before || 0, method.after / total.after || 0].map(formatShare);
    return el(
        'p',
        {},
        `No code of ${method.name} is compared. It has ${before} of the cost before, and ${after} after. A diff compares `,
        'the loops and methods that reach its ',
        el('code', {}, '--threshold'),
        ' and have instructions in the recording. Lower that, or list each side with ',
        el('code', {}, 'hotasm report --method'),
        '.',
    );
}

export class DiffPage {
    /** @param {DiffData} data */
    constructor(data) {
        this.data = data;
        this.address = new Address(DIFF_STATE, () => this.show());
        /** @type {Table<Comparison>} */
        this.table = new Table('Methods', row => this.linkTo(row), this.address);
        this.table.element.style.setProperty('--rows', String(Math.min(data.methods.length, METHODS_IN_SIGHT)));
        this.search = searchBox(search => this.address.amend({search, row: -1, top: -1, method: 0}));
        this.alert = el('div', {class: 'alert', role: 'alert'});
        this.codeCards = data.regions.map((region, index) => codeChangeCard(data, region, index));
        this.sheet = el(
            'div',
            {class: 'sheet', role: 'region', 'aria-label': 'Diff', tabindex: 0},
            el(
                'div',
                'summary',
                el('div', 'tiles', ...verdictTiles(data)),
                data.wallRemark && el('p', {}, data.wallRemark),
                data.workRemark && el('p', {}, data.workRemark),
                findingChangesCard(data.findings),
                data.diagnostics.length > 0 && card('Diagnostics', null, diagnosticList(data.diagnostics)),
                card('Methods, by how much they changed', this.search, this.table.element, this.alert),
                timeChangesCard(data),
                ...this.codeCards.map(each => each.element),
                el('footer', {}, `hotasm ${data.version} · ▲ and ▼ mark significant changes`),
            ),
        );
        this.place = new ScrollPlace(this.sheet, scroll => this.address.note({scroll}));
        const windows = data.window && `, in the "${data.window}" windows`;
        const title = data.sides.map(side => side.name).join(' → ') + (windows ?? '');
        document.body.append(topBar(title, el('span', 'muted', 'diff'), DIFF_KEYS), el('main', {}, this.sheet));
        // The page can be scrolled to a place only once the listings have their heights.
        for (const {listing} of this.codeCards) if (listing) listing.layOut();
        onPlainKey(key => this.onKey(key));
        this.show();
    }

    /** @param {Comparison} method */
    linkTo(method) {
        const row = this.table.rows.indexOf(method);
        return this.address.linkTo({method: this.data.methods.indexOf(method) + 1, row, top: -1, scroll: -1});
    }

    /** @param {Comparison} method Overloads differ in their signatures. */
    cardOf({name, signature}) {
        const isOfIt = (/** @type {import('./data.js').DiffRegion} */ region) =>
            region.sides.some(side => side?.name === name && (side.signature ?? '') === (signature ?? ''));
        return this.codeCards[this.data.regions.findIndex(isOfIt)]?.element;
    }

    show() {
        const {data} = this,
            {state} = this.address,
            method = data.methods[state.method - 1],
            opened = method && this.cardOf(method);
        /** @type {import('./table.js').Column<Comparison>} */
        const name = {
            title: 'Method',
            width: 'minmax(160px, 1fr)',
            onPhone: 'first',
            value: row => `${row.name}${row.signature ?? ''}`,
            spellings: row => spellingsOf(row.name ?? '', row.signature ?? ''),
            show: row => methodLabel(row.name ?? '', row.signature ?? ''),
        };
        keepingFocus(() => {
            this.search.value = state.search;
            this.table.show([...comparisonColumns(data, data.methods), name], data.methods, state);
            return this.sheet;
        });
        fill(this.alert, [
            ...this.address.problems.map(problem => el('p', {}, problem)),
            state.method > 0 && !method && el('p', {}, 'The method that the address names is not in this page.'),
            method && !opened && whyNoCode(data, method),
        ]);
        for (const {element} of this.codeCards) element.classList.toggle('opened', element === opened);
        const target = /** @type {HTMLElement | null} */ (opened?.querySelector('summary, .scroller'));
        if (target || document.activeElement?.closest('.aligned, details'))
            (target ?? this.table.element).focus({preventScroll: true});
        if (state.scroll >= 0) this.place.moveTo(state.scroll);
        else if (state.method) (opened ?? this.alert).scrollIntoView({block: opened ? 'start' : 'nearest'});
        else this.place.moveTo(0);
    }

    /** @param {string} key */
    onKey(key) {
        const list = document.activeElement?.closest('.scroller');
        if (key === '/') this.search.focus();
        else if (key === 'Backspace') this.address.back();
        else if (list && list !== this.table.element) return false;
        else if (list || !/^(Page.*|Home|End| )$/.test(key)) return this.table.onKey(key);
        else return scrollByKey(this.sheet, key);
        return true;
    }
}
