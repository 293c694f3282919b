// Samples over time, by source, with the runtime's own work beneath. Its controls filter the whole page.

import {el, fill} from './dom.js';
import {counted, formatDuration, formatShare} from './format.js';
import {GROUPS} from './model.js';
import {Pen} from './pen.js';

/** @typedef {import('./report_page.js').ReportPage} ReportPage */

const PLOT = {left: 66, right: 14, top: 6, height: 58, lane: 13, axis: 18, narrowestBar: 4, tickSpacing: 90};
const LANES = [
    ['window', 'windows'],
    ['gc', 'GC'],
    ['compile', 'compiles'],
];

/** @param {number} least The first of 1, 2, 5, 10, 20 ... that is no less. */
function roundNumber(least) {
    const power = 10 ** Math.floor(Math.log10(least));
    return power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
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
        this.element = el(
            'section',
            {class: 'timeline', 'aria-label': 'Timeline'},
            el(
                'header',
                {},
                this.legend,
                this.clear,
                el('span', 'range', this.times[0], '–', this.times[1], 's'),
                this.threads,
                events.length > 1 && this.events,
            ),
            this.canvas,
        );
        new ResizeObserver(() => this.draw()).observe(this.element);
        addEventListener('theme', () => this.draw());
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
    press(event) {
        if (event.button) return;
        this.canvas.setPointerCapture(event.pointerId);
        this.drag = {from: event.offsetX, to: event.offsetX};
    }

    /** @param {PointerEvent} event */
    move(event) {
        const span = this.spanAt(event);
        this.canvas.title = span
            ? `${span.name ?? (span.kind === 'gc' ? 'GC pause' : 'Compilation')}: ` +
              formatDuration(span.end - span.start)
            : formatDuration(this.timeOf(this.stepAt(event.offsetX)));
        if (this.drag) {
            this.drag.to = event.offsetX;
            this.draw();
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
        this.draw();
    }

    draw() {
        const context = this.canvas.getContext('2d'),
            style = getComputedStyle(this.element);
        if (!context || !this.series.length) return;
        const lanesEnd = PLOT.top + PLOT.height + 3 + PLOT.lane * (this.lanes.length + (this.page.codeOnView ? 1 : 0));
        const width = this.element.clientWidth,
            height = lanesEnd + PLOT.axis;
        Object.assign(this.canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
        this.canvas.style.height = `${height}px`;
        context.scale(devicePixelRatio, devicePixelRatio);
        context.font = `10.5px ${style.fontFamily}`;
        context.textBaseline = 'middle';
        const pen = new Pen(context, style);
        this.drawBars(pen);
        this.drawLanes(pen);
        const spacing = roundNumber((this.info.stepLength * this.info.stepCount * PLOT.tickSpacing) / this.plotWidth);
        for (
            let tick = Math.ceil(this.info.start / spacing);
            this.stepOf(tick * spacing) < this.info.stepCount;
            tick++
        ) {
            const x = this.xOf(this.stepOf(tick * spacing));
            pen.box('line-strong', x, lanesEnd, 1, 12);
            pen.label(`${(tick * spacing) / 1e9} s`, x + 4, lanesEnd + 8, 'left');
        }
        this.drawSelection(pen, lanesEnd);
    }

    /** @param {Float64Array} series The mean of the steps in each bar. */
    barsOf(series) {
        const {stepCount} = this.info,
            span = Math.ceil((PLOT.narrowestBar * stepCount) / this.plotWidth),
            bars = [];
        for (let step = 0; step < stepCount; step += span) {
            const steps = series.subarray(step, step + span),
                x = this.xOf(step);
            bars.push({
                x,
                width: this.xOf(step + steps.length) - x,
                value: steps.reduce((a, b) => a + b, 0) / steps.length,
            });
        }
        return bars;
    }

    /** @param {Pen} pen */
    drawBars(pen) {
        const groups = GROUPS.map((_, group) => this.barsOf(this.series[group]));
        const totals = groups[0].map((_, bar) => groups.reduce((sum, bars) => sum + bars[bar].value, 0));
        const tallest = Math.max(...totals, 1),
            floor = PLOT.top + PLOT.height;
        totals.forEach((_, bar) => {
            let y = floor;
            groups.forEach((bars, group) => {
                const {x, width, value} = bars[bar],
                    height = (value / tallest) * PLOT.height;
                pen.box(
                    GROUPS[group].id,
                    Math.round(x),
                    (y -= height),
                    Math.round(x + width) - Math.round(x) - 1,
                    height,
                );
            });
        });
        pen.box('line-strong', PLOT.left, floor, this.plotWidth, 1);
        const rate = tallest / this.info.stepLength,
            {isTime} = this.page.model.data.events[this.page.state.event] ?? {};
        const perSecond = (rate * 1e9).toLocaleString('en-US', {notation: 'compact'});
        pen.label(isTime ? `${rate.toFixed(1)} CPUs` : `${perSecond}/s`, PLOT.left - 8, PLOT.top + 5, 'right');
    }

    /** @param {Pen} pen */
    drawLanes(pen) {
        let y = PLOT.top + PLOT.height + 5;
        const startLane = (/** @type {string} */ name) => {
            pen.label(name, PLOT.left - 8, y + 5, 'right');
            pen.box('sunken', PLOT.left, y, this.plotWidth, 9);
        };
        for (const [kind, name] of this.lanes) {
            startLane(name);
            for (const span of this.info.spans.filter(each => each.kind === kind)) {
                const x = this.xOf(this.stepOf(span.start)),
                    width = this.xOf(this.stepOf(span.end)) - x;
                pen.box(`span-${kind}`, x, y, Math.max(width - 1, 1), 9, kind === 'compile' ? 0.45 : 1);
            }
            y += PLOT.lane;
        }
        if (!this.page.codeOnView) return;
        startLane('this code');
        const bars = this.barsOf(this.series[GROUPS.length]),
            most = Math.max(...bars.map(bar => bar.value));
        for (const {x, width, value} of bars.filter(bar => bar.value))
            pen.box('hot', Math.round(x), y, Math.round(x + width) - Math.round(x), 9, 0.25 + (0.75 * value) / most);
    }

    /**
     * @param {Pen} pen
     * @param {number} height
     */
    drawSelection(pen, height) {
        const {first, end} = this.page.figures;
        const steps = this.drag ? [this.drag.from, this.drag.to].map(x => this.stepAt(x)) : [first, end];
        const left = this.xOf(Math.min(...steps)),
            right = this.xOf(Math.max(...steps));
        if (right - left >= this.plotWidth) return;
        pen.box('surface', PLOT.left, 0, left - PLOT.left, height, 0.72);
        pen.box('surface', right, 0, PLOT.left + this.plotWidth - right, height, 0.72);
        for (const x of [left, right]) pen.box('text', x - 0.75, 0, 1.5, height);
    }
}
