// The run in a few figures, under the filters.

import {counted, formatCount, formatDuration} from './format.js';
import {obtain, partition} from './lookup.js';
import {tile} from './shell.js';

/** @typedef {import('./report_page.js').ReportPage} ReportPage */
/** @typedef {{start: number, end: number}} Stretch */

/** @param {ReportPage} page The stretches of each recording whose samples count. */
function countedStretches({model, figures}) {
    const {start, stepLength, spans} = model.data.timeline,
        [from, to] = [figures.first, figures.end].map(step => start + step * stepLength);
    /** @type {Map<number, Stretch[]>} */
    const stretches = new Map();
    for (const span of spans)
        if (span.kind === 'selected' && span.end > from && span.start < to)
            obtain(stretches, span.recording, () => []).push({
                start: Math.max(span.start, from),
                end: Math.min(span.end, to),
            });
    return stretches;
}

/**
 * @param {import('./data.js').Span[]} spans
 * @param {Map<number, Stretch[]>} stretches
 * @param {string} label
 */
function spanTile(spans, stretches, label) {
    let count = 0,
        time = 0;
    for (const span of spans) {
        const own = stretches.get(span.recording) ?? [],
            met = own.slice(
                partition(own.length, at => own[at].end <= span.start),
                partition(own.length, at => own[at].start <= span.end),
            );
        count += Math.min(met.length, 1);
        for (const {start, end} of met) time += Math.min(span.end, end) - Math.max(span.start, start);
    }
    return count > 0 && tile(label, formatCount(count), time ? `${formatDuration(time)} in all` : '');
}

/**
 * @param {import('./data.js').EventInfo} event
 * @param {number} weight
 */
function amountOf(event, weight) {
    if (event.isTime) return formatDuration(weight);
    return weight < 100 && weight % 1 ? weight.toPrecision(3) : formatCount(weight);
}

/**
 * @param {ReportPage} page
 * @param {number} index
 */
function eventTile({model, figures}, index) {
    const event = model.data.events[index],
        whose = figures.isFiltered ? ` in ${model.whole}` : '';
    const counter = event.counter + (event.counter.endsWith('of the time') ? whose : '');
    const details = [
        model.data.isOfWaits ? 'in all threads' : counted(figures.total.samples[index], 'sample'),
        event.lost && `${formatCount(event.lost)} lost${whose}`,
    ];
    return tile(event.name, amountOf(event, figures.total.weight[index]), details.filter(Boolean).join(', ') + counter);
}

/** @param {ReportPage} page */
export function tilesOf(page) {
    const {figures, state} = page,
        {events, timeline, duration, selection, operations, instructionsPerOperation} = page.model.data;
    const stretches = countedStretches(page),
        length = [...stretches.values()].flat().reduce((sum, {start, end}) => sum + end - start, 0);
    const activities = {gc: 'GC pauses', compile: 'Compilations', deopt: 'Deoptimisations'};
    return [
        duration > 0 &&
            tile(
                'Duration',
                formatDuration(state.from || state.to ? length : duration),
                counted(figures.threadIds.size, 'thread') + selection,
            ),
        ...events.map((_, index) => eventTile(page, index)),
        operations > 0 &&
            !figures.isFiltered &&
            tile(
                'Per operation',
                amountOf(events[state.event], figures.total.weight[state.event] / operations),
                counted(operations, 'operation') +
                    (instructionsPerOperation && `, of about ${instructionsPerOperation} instructions`),
            ),
        ...Object.entries(activities).map(([kind, label]) =>
            spanTile(
                timeline.spans.filter(span => span.kind === kind),
                stretches,
                label,
            ),
        ),
    ];
}
