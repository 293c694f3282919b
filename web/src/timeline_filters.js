// The controls over the timeline, which filter the whole page by time, thread and event.

import {el, fill} from './dom.js';
import {problemOfRange} from './state.js';

/** @param {[string, string][]} choices */
function optionsOf(choices) {
    return choices.map(([value, label]) => el('option', {value}, label));
}

/** @param {string} word */
function forShell(word) {
    return /^[\w.-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

export class TimelineFilters {
    /** @param {import('./timeline.js').Timeline} timeline */
    constructor(timeline) {
        const {page} = timeline,
            {threads, data} = page.model;
        this.timeline = timeline;
        this.times = ['from', 'to'].map(name =>
            el('input', {
                type: 'number',
                min: 0,
                step: 'any',
                'aria-label': `${name}, in seconds`,
                change: () => this.takeTimes(),
            }),
        );
        /** It stands for a glob that was typed into the address. */
        this.otherThreads = el('option', {hidden: true});
        this.threads = el(
            'select',
            {'aria-label': 'thread'},
            el('option', {}, 'All threads'),
            // A second name would not narrow the page's own, as a second --thread does not.
            !data.ownFilters.thread && fill(el('optgroup', {label: 'By name'}), optionsOf(threads.byName)),
            fill(el('optgroup', {label: 'By id'}), optionsOf(threads.byId)),
            this.otherThreads,
        );
        this.threads.options[0].value = '';
        this.threads.addEventListener('change', () => page.filter({thread: this.threads.value}));
        this.events = el('select', {'aria-label': 'event', hidden: data.events.length < 2});
        fill(this.events, optionsOf(data.events.map(({name}, index) => [String(index), name])));
        this.events.addEventListener('change', () => page.filter({event: this.events.selectedIndex}));
        this.element = el(
            'div',
            'filters',
            el('span', {class: 'range', hidden: data.timeline.stepCount < 2}, this.times[0], '–', this.times[1], 's'),
            this.threads,
            this.events,
        );
        this.flags = el('code');
        this.clear = el(
            'button',
            {class: 'clear', title: 'Clear the filters (Esc)', click: () => page.clearFilters()},
            'Clear ',
            this.flags,
        );
    }

    takeTimes() {
        const {timeline} = this,
            [from, to] = this.times.map(input => Math.max(Number(input.value) * 1000, 0));
        const problem = problemOfRange(timeline.info, from, this.times[1].value && !to ? Number.MIN_VALUE : to);
        if (problem) timeline.page.complain([problem]);
        else timeline.select(timeline.stepOf(from * 1e6), to ? timeline.stepOf(to * 1e6) : timeline.info.stepCount);
    }

    update() {
        const {timeline} = this,
            {state, figures} = timeline.page;
        const [from, to] = [figures.first, figures.end].map(step => String(timeline.timeOf(step) / 1e9));
        [this.times[0].value, this.times[1].value] = [from, to];
        this.otherThreads.value = this.otherThreads.textContent = state.thread;
        this.threads.value = state.thread;
        this.events.selectedIndex = state.event;
        this.clear.hidden = !figures.isFiltered;
        const {ownFilters: own, isOfWaits} = timeline.page.model.data,
            thread = state.thread || own.thread;
        const start = Math.max(state.from ? timeline.timeOf(figures.first) : 0, own.from),
            end = Math.min(state.to ? timeline.timeOf(figures.end) : Infinity, own.to || Infinity);
        this.flags.textContent = [
            isOfWaits && '--waits',
            own.window && `--window ${forShell(own.window)}`,
            start && `--from ${start / 1e9}s`,
            end < Infinity && `--to ${end / 1e9}s`,
            thread && `--thread ${forShell(thread)}`,
        ]
            .filter(Boolean)
            .join(' ');
    }
}
