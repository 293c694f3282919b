// How each thread spent its time: running, waiting for a CPU, or blocked.

import {card, el} from './dom.js';
import {counted, formatDuration, formatShare} from './format.js';
import {cellsOf, gridOf} from './table.js';

/** @typedef {import('./report_page.js').ReportPage} ReportPage */
/** The times are nanoseconds, in the order of STATES.
 * @typedef {{thread: number, name: string, tid: number, times: number[]}} ThreadSum */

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
    const sums = timeline.threads.map(({name, tid}, thread) => ({
        thread,
        name: name ?? '(no name)',
        tid,
        times: STATES.map(() => 0),
    }));
    slices.thread.forEach((thread, slice) => addSlice(slices, slice, from, to, sums[thread].times));
    return sums
        .filter(({thread, times}) => figures.threads[thread] && times.some(Boolean))
        .sort((a, b) => b.times[0] - a.times[0]);
}

/** @param {ReportPage} page */
export function threadsCard(page) {
    const {figures} = page,
        {start, stepLength} = page.model.data.timeline;
    const sums = sumThreads(page, start + figures.first * stepLength, start + figures.end * stepLength);
    /** @type {import('./table.js').Column<ThreadSum>[]} */
    const columns = [
        {title: 'Thread', width: 'minmax(90px, 1fr)', value: row => `${row.name}, id ${row.tid}`},
        ...STATES.map(({name}, state) => ({
            title: name,
            width: '128px',
            isNumber: true,
            value: (/** @type {ThreadSum} */ {times}) =>
                `${formatDuration(times[state])}, ${formatShare(times[state] / times.reduce((a, b) => a + b))}`,
        })),
    ];
    const titles = columns.map(column => ({...column, value: () => column.title}));
    return (
        sums.length > 0 &&
        card(
            'Threads',
            sums.length > CARD_ROWS && el('span', 'muted', `of ${counted(sums.length, 'thread')}`),
            el(
                'div',
                {class: 'table', style: `--columns:${gridOf(columns)}`},
                el('div', 'row muted', ...cellsOf(titles, sums[0])),
                ...sums.slice(0, CARD_ROWS).map(row => el('div', 'row', ...cellsOf(columns, row))),
            ),
        )
    );
}

/** @param {ReportPage} page */
export function waitsCard({model, figures}) {
    /** @type {import('./table.js').Column<import('./data.js').ReportData['waits'][0]>[]} */
    const columns = [
        {title: 'Blocked', width: '72px', isNumber: true, value: row => formatDuration(row.time)},
        {title: 'Line', width: 'minmax(90px, 1fr)', value: row => row.line},
        {title: 'Where', width: 'minmax(120px, 3fr)', value: row => row.place},
    ];
    return (
        model.data.waits.length > 0 &&
        card(
            'Longest waits',
            figures.isFiltered && el('span', 'muted', 'without the filters'),
            el(
                'div',
                {class: 'table', style: `--columns:${gridOf(columns)}`},
                ...model.data.waits.map(row => el('div', 'row', ...cellsOf(columns, row))),
            ),
        )
    );
}
