// Samples over time, by source, with the runtime's own work beneath. Its controls filter the whole page.

import {el, fill} from './dom.js';
import {formatDuration, formatShare} from './format.js';
import {GROUPS} from './model.js';
import {STATES, sumThreads} from './thread_times.js';
import {TimelineFilters} from './timeline_filters.js';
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
// On a screen with fewer pixels of height, a listing needs the room of all but one.
const LOW_SCREEN = 900;

/** @param {{kind: string, name: string | null, start: number, end: number}} span */
function describeSpan({kind, name, start, end}) {
    if (kind === 'deopt') return `Deoptimisation of ${name}`;
    return `${name ?? (kind === 'gc' ? 'GC pause' : 'Compilation')}: ${formatDuration(end - start)}`;
}

export class Timeline {
    /** @param {ReportPage} page */
    constructor(page) {
        const {timeline} = page.model.data;
        this.page = page;
        this.info = timeline;
        this.lanes = LANES.filter(([kind]) => timeline.spans.some(span => span.kind === kind));
        this.groupOfCode = page.model.codes.map(code => GROUPS.findIndex(({id}) => id === code.group));
        /** @type {Float64Array[]} The weight in each step: of each group, and then of the code on view. */
        this.series = [];
        this.seriesKey = '';
        /** @type {{figures?: unknown, codeOnView?: unknown}} */
        this.drawnFor = {};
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
        this.filters = new TimelineFilters(this);
        this.timeSwitch = el('div', 'choices');
        // Some imports have no times.
        this.canvas.hidden = timeline.stepCount < 2;
        const opener = el('button', {class: 'opener', 'aria-expanded': 'false'}, 'Timeline and filters');
        opener.addEventListener('click', () => (opener.ariaExpanded = String(this.element.classList.toggle('open'))));
        this.element = el(
            'section',
            {class: 'timeline', 'aria-label': 'Timeline'},
            el('header', {}, opener, this.legend, this.filters.clear, this.timeSwitch, this.filters.element),
            this.canvas,
        );
        // Drawing sets the height, which an observer of the same element must not do at once.
        new ResizeObserver(() => requestAnimationFrame(() => drawTimeline(this))).observe(this.element);
        addEventListener('theme', () => drawTimeline(this));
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
        this.page.filter({
            from: first ? this.timeOf(first) / 1e6 : 0,
            to: end < this.info.stepCount ? this.timeOf(end) / 1e6 : 0,
        });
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
        return `\n${lane.name}, id ${lane.tid}: ${times.join(', ')}`;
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
        drawTimeline(this);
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
            .slice(0, codeOnView && innerHeight < LOW_SCREEN ? 1 : THREAD_LANE_LIMIT);
        this.series = [...GROUPS, codeOnView].map(() => new Float64Array(this.info.stepCount));
        cells.path.forEach((path, cell) => {
            if (paths.event[path] !== state.event || !figures.threads[cells.thread[cell]]) return;
            const code = places.code[paths.place[path]];
            this.series[this.groupOfCode[code]][cells.step[cell]] += cells.weight[cell];
            if (code === codeOnView?.index) this.series[GROUPS.length][cells.step[cell]] += cells.weight[cell];
        });
    }

    update() {
        const {state, figures, codeOnView} = this.page;
        fill(this.timeSwitch, [state.view !== 'flame' && this.page.timeSwitch()]);
        this.filters.update();
        if (figures === this.drawnFor.figures && codeOnView === this.drawnFor.codeOnView) return;
        this.drawnFor = {figures, codeOnView};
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
        if (this.threadLanes.length)
            this.legend.append(
                el(
                    'span',
                    'states',
                    'Threads:',
                    ...STATES.map(({name, colour}) =>
                        el('span', {class: 'state', style: `--group:var(--${colour})`}, name),
                    ),
                ),
            );
        drawTimeline(this);
    }
}
