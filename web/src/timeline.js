// Samples over time, by source, with the runtime's own work beneath. Its controls filter the whole page.

import {el, fill} from './dom.js';
import {counted, formatDuration, formatShare} from './format.js';
import {GROUPS} from './model.js';
import {STATES, sumThreads} from './thread_times.js';
import {PLOT, drawTimeline} from './timeline_plot.js';

/** @typedef {import('./report_page.js').ReportPage} ReportPage */

const LANES = [
    ['window', 'windows'],
    ['gc', 'GC'],
    ['compile', 'compiles'],
    ['deopt', 'deopts'],
];

// The busiest threads get lanes. One with under this part of the first one's time gets none.
const THREAD_LANE_LIMIT = 5;
const SMALLEST_THREAD_SHARE = 0.02;

/** @param {{kind: string, name: string | null, start: number, end: number}} span */
function describeSpan({kind, name, start, end}) {
    if (kind === 'deopt') return `Deoptimisation of ${name}`;
    return `${name ?? (kind === 'gc' ? 'GC pause' : 'Compilation')}: ${formatDuration(end - start)}`;
}

export class Timeline {
    /** @param {ReportPage} page */
    constructor(page) {
        const {timeline, events} = page.model.data;
        this.page = page;
        this.info = timeline;
        this.lanes = LANES.filter(([kind]) => timeline.spans.some(span => span.kind === kind));
        this.groupOfCode = page.model.codes.map(code => GROUPS.findIndex(({id}) => id === code.group));
        /** @type {Float64Array[]} The weight in each step: of each group, and then of the code on view. */
        this.series = [];
        this.seriesKey = '';
        /** @type {import('./thread_times.js').ThreadSum[]} */
        this.threadLanes = [];
        /** @type {{from: number, to: number} | null} In pixels. */
        this.drag = null;
        this.canvas = el('canvas', {
            role: 'img',
            'aria-label': 'Timeline: drag over it to filter by time',
            pointerdown: event => this.press(event),
            pointermove: event => this.move(event),
            pointerup: event => this.release(event),
            pointercancel: () => (this.drag = null),
        });
        this.legend = el('div', 'legend');
        this.times = /** @type {const} */ (['from', 'to']).map(name =>
            el('input', {
                type: 'number',
                min: 0,
                step: 'any',
                'aria-label': `${name}, in seconds`,
                change: () => this.takeTimes(),
            }),
        );
        this.threads = this.picker('thread', [
            'All threads',
            ...page.model.threadChoices.map(choice => `${choice.label} (${counted(choice.samples, 'sample')})`),
        ]);
        this.events = this.picker(
            'event',
            events.map(event => event.name),
        );
        this.clear = el('button', {class: 'clear', title: 'Esc', click: () => page.clearFilters()}, 'Clear filter');
        // Some imports have no times.
        this.canvas.hidden = timeline.stepCount < 2;
        this.element = el(
            'section',
            {class: 'timeline', 'aria-label': 'Timeline'},
            el(
                'header',
                {},
                this.legend,
                this.clear,
                el('span', {class: 'range', hidden: this.canvas.hidden}, this.times[0], '–', this.times[1], 's'),
                this.threads,
                events.length > 1 && this.events,
            ),
            this.canvas,
        );
        new ResizeObserver(() => drawTimeline(this)).observe(this.element);
        addEventListener('theme', () => drawTimeline(this));
    }

    /**
     * @param {'thread' | 'event'} field
     * @param {string[]} labels
     */
    picker(field, labels) {
        const select = el('select', {'aria-label': field});
        select.addEventListener('change', () => this.page.change({[field]: select.selectedIndex}));
        return fill(
            select,
            labels.map(label => el('option', {}, label)),
        );
    }

    get plotWidth() {
        return Math.max(this.element.clientWidth - PLOT.left - PLOT.right, 1);
    }

    /** @param {number} x */
    stepAt(x) {
        return Math.min(Math.max((x - PLOT.left) / this.plotWidth, 0), 1) * this.info.stepCount;
    }

    /** @param {number} time */
    stepOf(time) {
        return Math.min(Math.max((time - this.info.start) / this.info.stepLength, 0), this.info.stepCount);
    }

    /** @param {number} step */
    xOf(step) {
        return PLOT.left + (step / this.info.stepCount) * this.plotWidth;
    }

    /** @param {number} step */
    timeOf(step) {
        return this.info.start + step * this.info.stepLength;
    }

    /**
     * @param {number} first
     * @param {number} end
     */
    select(first, end) {
        first = Math.min(Math.round(first), this.info.stepCount - 1);
        end = Math.max(Math.round(end), first + 1);
        this.page.change({
            from: first ? this.timeOf(first) / 1e6 : 0,
            to: end < this.info.stepCount ? this.timeOf(end) / 1e6 : 0,
        });
    }

    takeTimes() {
        const [from, to] = this.times.map(input => input.value && this.stepOf(Number(input.value) * 1e9));
        this.select(from || 0, to === '' ? this.info.stepCount : to);
    }

    /** @param {PointerEvent} event */
    spanAt(event) {
        const [kind] = this.lanes[Math.floor((event.offsetY - PLOT.top - PLOT.height - 3) / PLOT.lane)] ?? [];
        return this.info.spans.find(
            span =>
                span.kind === kind &&
                this.xOf(this.stepOf(span.start)) - 2 <= event.offsetX &&
                event.offsetX <= this.xOf(this.stepOf(span.end)) + 2,
        );
    }

    /** @param {PointerEvent} event */
    describeThreadAt(event) {
        const above = this.lanes.length + (this.page.codeOnView ? 1 : 0);
        const lane = this.threadLanes[Math.floor((event.offsetY - PLOT.top - PLOT.height - 3) / PLOT.lane) - above];
        if (!lane) return '';
        const times = STATES.map(({name}, state) => `${name} ${formatDuration(lane.times[state])}`);
        return `\n${lane.name}, id ${lane.tid}: ${times.join(', ')}\nBlue is running, orange is waiting for a CPU, and grey is blocked.`;
    }

    /** @param {PointerEvent} event */
    press(event) {
        if (event.button) return;
        this.canvas.setPointerCapture(event.pointerId);
        this.drag = {from: event.offsetX, to: event.offsetX};
    }

    /** @param {PointerEvent} event */
    move(event) {
        const span = this.spanAt(event);
        this.canvas.title = span
            ? describeSpan(span)
            : formatDuration(this.timeOf(this.stepAt(event.offsetX))) + this.describeThreadAt(event);
        if (this.drag) {
            this.drag.to = event.offsetX;
            drawTimeline(this);
        }
    }

    /** @param {PointerEvent} event A click selects the span under it, or everything. */
    release(event) {
        const {drag} = this,
            span = this.spanAt(event);
        this.drag = null;
        if (drag && Math.abs(drag.from - drag.to) > 3)
            this.select(this.stepAt(Math.min(drag.from, drag.to)), this.stepAt(Math.max(drag.from, drag.to)));
        else if (drag && span) this.select(Math.floor(this.stepOf(span.start)), Math.ceil(this.stepOf(span.end)));
        else if (drag) this.select(0, this.info.stepCount);
    }

    addUp() {
        const {model, figures, state, codeOnView} = this.page,
            {cells, paths, places} = model.data;
        const key = `${state.thread} ${state.event} ${codeOnView?.index}`;
        if (key === this.seriesKey) return;
        this.seriesKey = key;
        this.threadLanes = sumThreads(this.page)
            .filter(
                ({times}, _, all) =>
                    this.page.model.data.isOfWaits || times[0] >= SMALLEST_THREAD_SHARE * all[0].times[0],
            )
            .slice(0, THREAD_LANE_LIMIT);
        this.series = [...GROUPS, codeOnView].map(() => new Float64Array(this.info.stepCount));
        cells.path.forEach((path, cell) => {
            if (paths.event[path] !== state.event || !figures.threads[cells.thread[cell]]) return;
            const code = places.code[paths.place[path]];
            this.series[this.groupOfCode[code]][cells.step[cell]] += cells.weight[cell];
            if (code === codeOnView?.index) this.series[GROUPS.length][cells.step[cell]] += cells.weight[cell];
        });
    }

    update() {
        const {state, figures} = this.page;
        this.addUp();
        fill(
            this.legend,
            GROUPS.map(({id, name}, group) => {
                const weight = this.series[group].subarray(figures.first, figures.end).reduce((a, b) => a + b, 0);
                return (
                    weight > 0 && el('span', `source ${id}`, name, el('b', {}, formatShare(figures.shareOf(weight))))
                );
            }),
        );
        [figures.first, figures.end].forEach(
            (step, index) => (this.times[index].value = String(this.timeOf(step) / 1e9)),
        );
        this.threads.selectedIndex = state.thread;
        this.events.selectedIndex = state.event;
        this.clear.hidden = !figures.isFiltered;
        drawTimeline(this);
    }
}
