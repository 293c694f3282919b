// The first view: the run in figures, what to be wary of, and the hottest of everything.

import {card, el, fill} from './dom.js';
import {findingsCard, wholeRunRemark} from './findings.js';
import {formatCount, methodLabel} from './format.js';
import {instructionText, noteChip} from './instruction.js';
import {scrollByKey} from './keyboard.js';
import {shareColumns, tableKinds} from './report_tables.js';
import {ScrollPlace} from './scroll_place.js';
import {diagnosticList} from './shell.js';
import {cellsOf, plainTable} from './table.js';
import {threadsCard, waitsCard} from './thread_times.js';
import {tilesOf} from './tiles.js';

/** @typedef {import('./report_page.js').ReportPage} ReportPage */
/** @typedef {import('./report_tables.js').SumColumn} SumColumn */

const SUMMARY_ROWS = 8;
const SMALLEST_PART = 0.005;

/**
 * @param {ReportPage} page
 * @param {string} title
 * @param {{keyOf: (place: number) => string | number, columns: SumColumn[]}} kind
 * @param {string} view Where the rest is, if anywhere.
 */
function shortTable(page, title, {keyOf, columns: own}, view = '') {
    const all = [...page.figures.sumBy(place => [keyOf(place)]).values()],
        rows = all.slice(0, SUMMARY_ROWS);
    const columns = [{...shareColumns(page, rows, [page.state.event])[0], width: '92px'}, ...own];
    const more = view
        ? el('a', {href: page.linkTo({view})}, `All ${formatCount(all.length)} →`)
        : all.length > rows.length && el('span', 'muted', `of ${formatCount(all.length)}`);
    return card(
        title,
        more,
        plainTable(
            columns,
            rows.map(row => el('a', {class: 'row', href: page.linkToPlace(row.place)}, ...cellsOf(columns, row))),
        ),
    );
}

/** @param {ReportPage} page Each kind of time is followed by its parts. */
function timeCard(page) {
    const {figures} = page,
        {places, timeKinds, timeParts} = page.model.data;
    const kinds = figures.sumBy(place => [figures.timeKinds[place]]),
        parts = [...figures.sumBy(place => (places.timePart[place] ? [places.timePart[place]] : []))];
    const share = {...shareColumns(page, [...kinds.values()], [page.state.event])[0], width: '92px'};
    /** @type {(sum: import('./figures.js').Sum, kind: import('./data.js').Kind, style: string) => HTMLElement} */
    const rowOf = (sum, {title, explanation}, style) =>
        el(
            'a',
            {class: style, href: page.linkToPlace(sum.place)},
            ...cellsOf([share], sum),
            el('span', 'cell first wraps', el('b', {}, title), explanation),
        );
    const rows = [...kinds].flatMap(([kind, sum]) => [
        rowOf(sum, timeKinds[kind], 'row'),
        ...parts
            .filter(([, own]) => figures.timeKinds[own.place] === kind && figures.share(own) >= SMALLEST_PART)
            .map(([part, own]) => rowOf(own, timeParts[part], 'row part')),
    ]);
    return card('Where the time goes', null, plainTable([share, {width: '1fr'}], rows));
}

/** @param {ReportPage} page */
function instructionKind(page) {
    const {model} = page,
        {places} = model.data;
    const frame = (/** @type {number} */ place) => model.frame(places.frame[place]);
    /** @type {SumColumn[]} */
    const columns = [
        {
            title: 'Instruction',
            width: 'minmax(200px, 3fr)',
            onPhone: 'first',
            value: () => '',
            show: ({place}) => {
                const code = model.codeOf(place),
                    row = code.rowAt(places.blamed[place]);
                return el(
                    'span',
                    'assembly wraps',
                    ...instructionText(code, row, page.syntax),
                    ...model.notesAt(code, row).map(({kind, text}) => noteChip(kind, text)),
                );
            },
        },
        {
            title: 'Method',
            width: 'minmax(120px, 2fr)',
            onPhone: 'second',
            value: () => '',
            show: row => methodLabel(frame(row.place).method),
        },
        {title: 'Line', width: 'minmax(60px, 1.2fr)', value: row => model.nearestLine(places.frame[row.place])},
    ];
    return {keyOf: (/** @type {number} */ place) => `${places.code[place]} ${places.blamed[place]}`, columns};
}

export class SummaryView {
    /** @param {ReportPage} page */
    constructor(page) {
        this.page = page;
        this.cards = el('div', 'summary');
        this.element = this.focus = el(
            'div',
            {class: 'sheet', role: 'region', 'aria-label': 'Summary', tabindex: 0},
            this.cards,
        );
        this.place = new ScrollPlace(this.element, top => page.note({top}));
    }

    update() {
        const {page} = this,
            {data} = page.model,
            kinds = tableKinds(page);
        fill(this.cards, [
            findingsCard(page),
            el('div', 'tiles', ...tilesOf(page)),
            data.diagnostics.length > 0 && card('Diagnostics', wholeRunRemark(page), diagnosticList(data.diagnostics)),
            page.figures.total.samples.some(Boolean)
                ? el(
                      'div',
                      'cards',
                      el(
                          'div',
                          {},
                          waitsCard(page),
                          shortTable(page, 'Hottest instructions', instructionKind(page)),
                          shortTable(page, 'Hottest methods', kinds.methods, 'methods'),
                          shortTable(page, 'Hottest lines', kinds.lines, 'lines'),
                          threadsCard(page),
                      ),
                      el(
                          'div',
                          {},
                          !data.isOfWaits && timeCard(page),
                          shortTable(page, 'Sources', kinds.sources),
                          shortTable(
                              page,
                              'Hottest regions',
                              {...kinds.regions, columns: [kinds.regions.columns[1]]},
                              'regions',
                          ),
                      ),
                  )
                : el(
                      'p',
                      'empty',
                      page.figures.isFiltered ? 'No samples pass these filters.' : 'There are no samples.',
                  ),
            el('footer', {}, [`hotasm ${data.version}`, ...data.facts].join(' · ')),
        ]);
        this.place.moveTo(Math.max(page.state.top, 0));
    }

    /** @param {string} key */
    onKey(key) {
        return scrollByKey(this.element, key);
    }
}
