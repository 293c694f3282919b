// How each thread spent its time: running, waiting for a CPU, or blocked.

import {card, el} from './dom.js';
import {wholeRunRemark} from './findings.js';
import {counted, formatDuration, formatShare} from './format.js';
import {obtain} from './lookup.js';
import {cellsOf, plainTable} from './table.js';
import {laterName} from './threads.js';

/** @typedef {import('./report_page.js').ReportPage} ReportPage */
/** The times are nanoseconds, in the order of STATES.
 * @typedef {{name: string, tid: number, times: number[]}} ThreadSum */

export const STATES = [
    {name: 'running', colour: 'native'},
    {name: 'waiting for CPU', colour: 'span-gc'},
    {name: 'blocked', colour: 'line-strong'},
];

const MICROSECOND = 1000;
const CARD_ROWS = 8;

/**
 * Adds the part of a slice that lies between two times. A slice does not tell when in it the thread ran.
 * @param {import('./data.js').ReportData['slices']} slices
 * @param {number} slice
 * @param {number} from
 * @param {number} to
 * @param {number[]} times
 */
export function addSlice(slices, slice, from, to, times) {
    const start = slices.start[slice] * MICROSECOND,
        length = slices.length[slice] * MICROSECOND;
    const inside = Math.min(start + length, to) - Math.max(start, from);
    if (inside <= 0) return;
    const running = (inside * slices.running[slice]) / slices.length[slice],
        runnable = (inside * slices.runnable[slice]) / slices.length[slice];
    times[0] += running;
    times[1] += runnable;
    times[2] += Math.max(inside - running - runnable, 0);
}

/**
 * @param {ReportPage} page
 * @returns {ThreadSum[]} The threads that pass the filter, with those that ran longest between the two times first.
 */
export function sumThreads({model, figures}, from = 0, to = Infinity) {
    const {slices, timeline} = model.data;
    /** @type {Map<number, ThreadSum>} */
    const sums = new Map();
    slices.thread.forEach((entry, slice) => {
        const start = slices.start[slice] * MICROSECOND;
        if (!figures.threads[entry] || start >= to || start + slices.length[slice] * MICROSECOND <= from) return;
        const {name, tid} = timeline.threads[entry],
            sum = obtain(sums, tid, () => ({name: '', tid, times: STATES.map(() => 0)}));
        sum.name = laterName(sum.name, name);
        addSlice(slices, slice, from, to, sum.times);
    });
    return [...sums.values()].filter(({times}) => times.some(Boolean)).sort((a, b) => b.times[0] - a.times[0]);
}

/** @param {ReportPage} page */
export function threadsCard(page) {
    const {figures, state} = page,
        {start, stepLength, hasBlurredSlices} = page.model.data.timeline;
    const sums = sumThreads(page, start + figures.first * stepLength, start + figures.end * stepLength);
    /** @type {import('./table.js').Column<ThreadSum>[]} */
    const columns = [
        {title: 'Thread', width: 'minmax(90px, 1fr)', value: row => `${row.name}, id ${row.tid}`},
        ...STATES.map(({name}, index) => ({
            title: name,
            width: '128px',
            isNumber: true,
            value: (/** @type {ThreadSum} */ {times}) =>
                `${formatDuration(times[index])}, ${formatShare(times[index] / times.reduce((a, b) => a + b))}`,
        })),
    ];
    const titles = columns.map(column => ({...column, value: () => column.title}));
    return (
        sums.length > 0 &&
        card(
            'Threads',
            el(
                'span',
                'muted',
                hasBlurredSlices && (state.from > 0 || state.to > 0) && 'approximate at the edges of the range; ',
                counted(sums.length, 'thread'),
            ),
            plainTable(columns, [
                el('div', 'row states muted', ...cellsOf(titles, sums[0])),
                ...sums.slice(0, CARD_ROWS).map(row => el('div', 'row states', ...cellsOf(columns, row))),
            ]),
        )
    );
}

/** @param {ReportPage} page */
export function waitsCard(page) {
    const {model} = page;
    /** @type {import('./table.js').Column<import('./data.js').ReportData['waits'][0]>[]} */
    const columns = [
        {title: 'Blocked', width: '72px', isNumber: true, onPhone: 'lead', value: row => formatDuration(row.time)},
        {title: 'Line', width: 'minmax(90px, 1fr)', onPhone: 'second', value: row => row.line},
        {title: 'Where', width: 'minmax(120px, 3fr)', onPhone: 'first', value: row => row.place},
    ];
    return (
        model.data.waits.length > 0 &&
        card(
            'Longest waits',
            wholeRunRemark(page),
            plainTable(
                columns,
                model.data.waits.map(row =>
                    el(
                        'a',
                        {class: 'row', href: page.linkToLine(model.instructionOf(row.frame), row.frame)},
                        ...cellsOf(columns, row),
                    ),
                ),
            ),
        )
    );
}
