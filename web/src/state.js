// The fields of a report's address, and what is made of those that do not fit the report.

import {formatDuration} from './format.js';

/** These belong to one view, and are dropped on the way to another. */
export const VIEW_STATE = {
    by: '',
    search: '',
    sort: '', // A column's title, after a minus sign if the greatest come first.
    row: -1,
    top: -1, // How far the view is scrolled, in pixels.
    pane: '',
    fold: '', // The numbers of the folded loops, with dots between them.
    frame: -1, // Which frame of the instruction's inline chain the source shows.
    inlined: 0, // The frame whose inlined call is marked.
    finding: 0, // The finding whose evidence is marked, from 1.
};

export const DEFAULT_STATE = {
    view: 'summary',
    ...VIEW_STATE,
    order: '',
    zoom: '', // The flame graph's box, as the number of a call path through it, a dot, and its depth.
    syntax: '',
    code: -1,
    at: -1, // An offset in the code.
    waits: 0,
    event: 0,
    thread: '', // A name, a glob or an id, as --thread takes it.
    from: 0, // In milliseconds, as --from counts them.
    to: 0,
};

/** @typedef {typeof DEFAULT_STATE} State */

/**
 * @param {import('./data.js').ReportData['timeline']} timeline
 * @param {number} from
 * @param {number} to Both are milliseconds, and 0 is no limit. The result is "" if there is nothing wrong with them.
 */
export function problemOfRange({start, stepCount, stepLength}, from, to) {
    const end = start + stepCount * stepLength;
    if (to && to <= from)
        return `The range must end after it starts, and ${formatDuration(to * 1e6)} is not after ${formatDuration(from * 1e6)}.`;
    if (from * 1e6 >= end || (to && to * 1e6 <= start))
        return `That range is outside this page, which is from ${formatDuration(start)} to ${formatDuration(end)}.`;
    return '';
}

/**
 * An address may be for another report, or typed by hand. What does not fit is left out, with a message.
 * @param {State} asked
 * @param {import('./model.js').Model} model
 * @param {string[]} views
 */
export function fitState(asked, model, views) {
    const {data, codes} = model,
        state = {...asked},
        /** @type {string[]} */ problems = [];
    /** @type {(problem: string | false, ...names: (keyof State)[]) => void} */
    const refuse = (problem, ...names) => {
        if (!problem) return;
        problems.push(problem);
        Object.assign(state, Object.fromEntries(names.map(name => [name, DEFAULT_STATE[name]])));
    };
    const code = state.view === 'code' && state.code >= 0 ? (codes[state.code] ?? null) : undefined;
    refuse(!views.includes(state.view) && `There is no view "${state.view}".`, 'view');
    refuse(state.waits > 0 && !data.isOfWaits && 'This page has no stacks of waits: record with -g.', 'waits');
    refuse(code === null && 'The code that the address names is not in this page.', 'view', 'code', 'at');
    refuse(
        code && state.at >= 0 && !code.holds(state.at)
            ? 'The instruction that the address names is not in this page, so the hottest is selected.'
            : false,
        'at',
    );
    refuse(state.event > 0 && !data.events[state.event] && 'This page has no such event.', 'event');
    refuse(state.finding > 0 && !data.findings[state.finding - 1] && 'This page has no such finding.', 'finding');
    refuse(
        state.thread !== '' &&
            !model.threads.matching(state.thread).includes(1) &&
            `This page has no thread "${state.thread}", so all are counted.`,
        'thread',
    );
    refuse(
        state.zoom !== '' && !(state.zoom.split('.')[0] in data.paths.place) && 'This flame graph has no such box.',
        'zoom',
    );
    refuse(problemOfRange(data.timeline, state.from, state.to), 'from', 'to');
    return {state, problems};
}
