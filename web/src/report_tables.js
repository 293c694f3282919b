// The report's tables: what their rows add up, and their columns.

import {el, fill, segments} from './dom.js';
import {counted, formatCount, formatDuration, formatOffset, formatShare, heatCell, methodLabel} from './format.js';
import {fileAndLine} from './model.js';
import {spellingsOf} from './search.js';
import {Table} from './table.js';

/** @typedef {import('./report_page.js').ReportPage} ReportPage */
/** @typedef {import('./figures.js').Sum} Sum */
/** @typedef {import('./table.js').Column<Sum>} SumColumn */

/** @param {import('./model.js').Code} code */
export function sourceChip(code) {
    return el('span', {class: `source ${code.group}`, title: code.source}, code.source);
}

/**
 * @param {ReportPage} page
 * @param {Sum[]} rows
 * @returns {SumColumn[]}
 */
export function shareColumns({model, figures, state}, rows, events = [...model.data.events.keys()]) {
    return events.map(event => {
        const largest = rows.reduce((most, row) => Math.max(most, figures.share(row, event)), 0);
        return {
            title: model.data.events[event].name,
            width: '104px',
            isNumber: true,
            onPhone: event === state.event ? 'lead' : undefined,
            value: row => row.weight[event],
            show: row => heatCell(figures.share(row, event), largest),
        };
    });
}

/**
 * @param {ReportPage} page
 * @returns {Record<string, {keyOf: (place: number) => string | number, columns: SumColumn[]}>}
 */
export function tableKinds({model, figures}) {
    const {places} = model.data,
        {regions} = figures;
    const code = (/** @type {Sum} */ row) => model.codeOf(row.place);
    const frame = (/** @type {Sum} */ row) => model.frame(places.frame[row.place]);
    const methodKey = (/** @type {number} */ place) =>
        [...model.methodOf(place), model.codeOf(place).source].join('\n');
    /** @type {(subject: (row: Sum) => string[]) => SumColumn} */
    const method = subject => ({
        title: 'Method',
        width: 'minmax(180px, 3fr)',
        onPhone: 'first',
        value: row => subject(row).join(''),
        spellings: row => spellingsOf(subject(row)[0], subject(row)[1]),
        show: row => methodLabel(subject(row)[0], subject(row)[1]),
    });
    const compiled = method(row => model.methodOf(row.place));
    /** @type {SumColumn} */
    const source = {
        title: 'Source',
        width: '124px',
        onPhone: 'second',
        value: row => code(row).source,
        show: row => sourceChip(code(row)),
    };
    /** @type {SumColumn} */
    const compilation = {title: 'Compilation', width: 'minmax(80px, 1fr)', value: row => code(row).compilation};
    const extent = (/** @type {Sum} */ row) => {
        const region = figures.regionOf(row.place);
        return (
            `${regions.isLoop[region] ? 'loop, ' : ''}${formatOffset(regions.start[region])}, ` +
            counted(regions.end[region] - regions.start[region], 'byte')
        );
    };
    return {
        methods: {keyOf: methodKey, columns: [source, compiled]},
        compilations: {
            keyOf: place => (model.codeOf(place).isCompilation ? places.code[place] : methodKey(place)),
            columns: [{...source, onPhone: undefined}, compiled, {...compilation, onPhone: 'second'}],
        },
        innermost: {
            keyOf: place => `${model.frame(places.frame[place]).method}\n${model.frame(places.frame[place]).signature}`,
            columns: [method(row => [frame(row).method, frame(row).signature])],
        },
        lines: {
            keyOf: place => {
                const {method: name, file, line} = model.frame(places.frame[place]);
                return `${name}\n${file}\n${line}`;
            },
            columns: [
                {title: 'Line', width: 'minmax(120px, 2fr)', onPhone: 'second', value: row => fileAndLine(frame(row))},
                {...method(row => [frame(row).method]), width: 'minmax(160px, 2fr)'},
                {
                    title: 'Text',
                    width: 'minmax(120px, 2fr)',
                    value: row => model.lineText(frame(row)).trim(),
                    show: row => el('code', {}, model.lineText(frame(row)).trim()),
                },
            ],
        },
        regions: {
            keyOf: place => figures.regionOf(place),
            columns: [
                {...source, onPhone: undefined},
                method(row => [code(row).name, code(row).signature]),
                {title: 'Extent', width: '190px', onPhone: 'second', value: extent},
                compilation,
            ],
        },
        sources: {
            keyOf: place => `${model.codeOf(place).source}\n${model.codeOf(place).info.kind}`,
            columns: [{...source, width: '1fr', onPhone: 'first'}],
        },
    };
}

/** @type {[string, string][]} */
const METHOD_TABLES = [
    ['methods', 'As compiled'],
    ['compilations', 'By compilation'],
    ['innermost', 'Innermost'],
];

export class TableView {
    /** @param {ReportPage} page */
    constructor(page) {
        this.page = page;
        /** @type {Table<Sum>} */
        this.table = new Table(page.state.view, row => page.linkToPlace(row.place), {
            go: link => page.address.go(link),
            amend: changes => page.amend(changes),
            note: changes => page.note(changes),
        });
        this.focus = this.table.element;
        this.search = page.searchBox();
        this.choices = el('div', 'choices');
        this.tally = el('span', {class: 'muted', role: 'status'});
        this.element = el(
            'section',
            'card fills',
            el('header', {}, this.search, this.choices, this.tally),
            this.table.element,
        );
    }

    update() {
        const {page} = this,
            {state, figures} = page,
            hasChoices = state.view === 'methods';
        const name = hasChoices && METHOD_TABLES.some(([value]) => value === state.by) ? state.by : state.view;
        const kind = tableKinds(page)[name],
            rows = [...figures.sumBy(place => [kind.keyOf(place)]).values()];
        fill(this.choices, [hasChoices && segments('Rows', METHOD_TABLES, name, by => page.change({by, row: -1}))]);
        this.search.value = state.search;
        this.table.show(
            [
                ...shareColumns(page, rows),
                {
                    title: page.model.data.isOfWaits ? 'Time' : 'Samples',
                    width: '84px',
                    isNumber: true,
                    value: row => row.samples[state.event],
                    show: row =>
                        page.model.data.isOfWaits
                            ? formatDuration(row.weight[0])
                            : formatCount(row.samples[state.event]),
                },
                ...kind.columns,
            ],
            rows,
            state,
        );
        const weight = this.table.rows.reduce((sum, row) => sum + row.weight[state.event], 0);
        this.tally.textContent = `${counted(this.table.rows.length, 'row')}, ${formatShare(figures.shareOf(weight))}`;
    }

    /** @param {string} key */
    onKey(key) {
        return this.table.onKey(key);
    }
}
