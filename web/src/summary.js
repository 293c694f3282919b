// The first view: the run in figures, what to be wary of, and the hottest of everything.

import {card, el, fill} from './dom.js';
import {findingsCard} from './findings.js';
import {counted, formatCount, formatDuration, methodLabel} from './format.js';
import {instructionText, noteChips} from './instruction.js';
import {shareColumns, tableKinds} from './report_tables.js';
import {diagnosticList, tile} from './shell.js';
import {cellsOf, gridOf} from './table.js';
import {threadsCard, waitsCard} from './thread_times.js';

/** @typedef {import('./report_page.js').ReportPage} ReportPage */
/** @typedef {import('./report_tables.js').SumColumn} SumColumn */

const SUMMARY_ROWS = 8;

/** @param {ReportPage} page */
function tilesOf({model, figures, state}) {
    const {events, timeline, duration, operations, instructionsPerOperation, isOfWaits} = model.data;
    const from = timeline.start + figures.first * timeline.stepLength;
    const to = timeline.start + figures.end * timeline.stepLength;
    const spanTile = (/** @type {string} */ kind, /** @type {string} */ label) => {
        const spans = timeline.spans.filter(span => span.kind === kind && span.end >= from && span.start < to);
        const time = spans.reduce((sum, span) => sum + Math.min(span.end, to) - Math.max(span.start, from), 0);
        return spans.length > 0 && tile(label, formatCount(spans.length), time ? `${formatDuration(time)} in all` : '');
    };
    const amount = (/** @type {number} */ event, /** @type {number} */ weight) =>
        events[event].isTime
            ? formatDuration(weight)
            : weight < 100 && weight % 1
              ? weight.toPrecision(3)
              : formatCount(weight);
    return [
        duration > 0 &&
            tile(
                'Duration',
                formatDuration(state.from || state.to ? to - from : duration),
                counted(figures.threadIds.size, 'thread') + model.data.selection,
            ),
        ...events.map((event, index) =>
            tile(
                event.name,
                amount(index, figures.total.weight[index]),
                isOfWaits
                    ? 'in all threads'
                    : `${counted(figures.total.samples[index], 'sample')}${event.lost ? `, ${formatCount(event.lost)} lost` : ''}`,
            ),
        ),
        operations > 0 &&
            !figures.isFiltered &&
            tile(
                'Per operation',
                amount(state.event, figures.total.weight[state.event] / operations),
                counted(operations, 'operation') +
                    (instructionsPerOperation && `, of about ${instructionsPerOperation} instructions`),
            ),
        spanTile('gc', 'GC pauses'),
        spanTile('compile', 'Compilations'),
    ];
}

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
        el(
            'div',
            {class: 'table', style: `--columns:${gridOf(columns)}`},
            ...rows.map(row => el('a', {class: 'row', href: page.linkToPlace(row.place)}, ...cellsOf(columns, row))),
        ),
    );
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
            value: () => '',
            show: ({place}) => {
                const code = model.codeOf(place),
                    row = code.rowAt(places.blamed[place]);
                return el(
                    'span',
                    'assembly',
                    ...instructionText(code, row, page.syntax),
                    ...noteChips(model, code, row),
                );
            },
        },
        {
            title: 'Method',
            width: 'minmax(120px, 2fr)',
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
        this.element = el('div', 'summary');
    }

    update() {
        const {page} = this,
            {data} = page.model,
            kinds = tableKinds(page);
        fill(this.element, [
            el('div', 'tiles', ...tilesOf(page)),
            findingsCard(page),
            diagnosticList(data.diagnostics),
            page.figures.total.samples.some(Boolean)
                ? el(
                      'div',
                      'cards',
                      waitsCard(page),
                      shortTable(page, 'Hottest instructions', instructionKind(page)),
                      !data.isOfWaits && shortTable(page, 'Where the time goes', kinds.work),
                      shortTable(page, 'Hottest methods', kinds.methods, 'methods'),
                      shortTable(page, 'Sources', kinds.sources),
                      shortTable(page, 'Hottest lines', kinds.lines, 'lines'),
                      shortTable(
                          page,
                          'Hottest regions',
                          {...kinds.regions, columns: [kinds.regions.columns[1]]},
                          'regions',
                      ),
                      threadsCard(page),
                  )
                : el(
                      'p',
                      'empty',
                      page.figures.isFiltered ? 'No samples pass these filters.' : 'There are no samples.',
                  ),
            el('footer', {}, [`hotasm ${data.version}`, ...data.facts].join(' · ')),
        ]);
    }

    onKey() {
        return false;
    }
}
