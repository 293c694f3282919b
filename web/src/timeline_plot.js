// Draws the timeline.

import {GROUPS} from './model.js';
import {Pen} from './pen.js';
import {STATES, addSlice} from './thread_times.js';

/** @typedef {import('./timeline.js').Timeline} Timeline */

export const PLOT = {left: 66, right: 14, top: 6, height: 58, lane: 13, axis: 18, narrowestBar: 4, tickSpacing: 90};

// Threads differ at either end, as "C2 CompilerThread0" and "pool-1-thread-3" do.
const LABEL_END = 4;
const LONGEST_LABEL = 2 * LABEL_END + 1;

/** @param {number} least The first of 1, 2, 5, 10, 20 ... that is no less. */
function roundNumber(least) {
    const power = 10 ** Math.floor(Math.log10(least));
    return power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
}

/** @param {Timeline} timeline */
export function drawTimeline(timeline) {
    const context = timeline.canvas.getContext('2d'),
        style = getComputedStyle(timeline.element);
    if (!context || !timeline.series.length || !timeline.element.isConnected) return;
    const threadsTop =
        PLOT.top + PLOT.height + 3 + PLOT.lane * (timeline.lanes.length + (timeline.page.codeOnView ? 1 : 0));
    const lanesEnd = threadsTop + PLOT.lane * timeline.threadLanes.length;
    const width = timeline.element.clientWidth,
        height = lanesEnd + PLOT.axis;
    Object.assign(timeline.canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
    timeline.canvas.style.height = `${height}px`;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `10.5px ${style.fontFamily}`;
    context.textBaseline = 'middle';
    const pen = new Pen(context, style);
    drawBars(timeline, pen);
    drawLanes(timeline, pen);
    timeline.threadLanes.forEach((lane, index) => drawThread(timeline, pen, lane, threadsTop + 2 + index * PLOT.lane));
    const spacing = roundNumber(
        (timeline.info.stepLength * timeline.info.stepCount * PLOT.tickSpacing) / timeline.plotWidth,
    );
    for (
        let tick = Math.ceil(timeline.info.start / spacing);
        timeline.stepOf(tick * spacing) < timeline.info.stepCount;
        tick++
    ) {
        const x = timeline.xOf(timeline.stepOf(tick * spacing));
        pen.box('line-strong', x, lanesEnd, 1, 12);
        pen.label(`${(tick * spacing) / 1e9} s`, x + 4, lanesEnd + 8, 'left');
    }
    drawSelection(timeline, pen, lanesEnd);
}

/**
 * @param {Timeline} timeline
 * @param {Float64Array} series The mean of the steps in each bar.
 */
function barsOf(timeline, series) {
    const {stepCount} = timeline.info,
        span = Math.ceil((PLOT.narrowestBar * stepCount) / timeline.plotWidth),
        bars = [];
    for (let step = 0; step < stepCount; step += span) {
        const steps = series.subarray(step, step + span),
            x = timeline.xOf(step);
        bars.push({
            x,
            width: timeline.xOf(step + steps.length) - x,
            value: steps.reduce((a, b) => a + b, 0) / steps.length,
        });
    }
    return bars;
}

/**
 * @param {Timeline} timeline
 * @param {Pen} pen
 */
function drawBars(timeline, pen) {
    const groups = GROUPS.map((_, group) => barsOf(timeline, timeline.series[group]));
    const totals = groups[0].map((_, bar) => groups.reduce((sum, bars) => sum + bars[bar].value, 0));
    const tallest = Math.max(...totals, 1),
        floor = PLOT.top + PLOT.height;
    totals.forEach((_, bar) => {
        let y = floor;
        groups.forEach((bars, group) => {
            const {x, width, value} = bars[bar],
                height = (value / tallest) * PLOT.height;
            pen.box(GROUPS[group].id, Math.round(x), (y -= height), Math.round(x + width) - Math.round(x) - 1, height);
        });
    });
    pen.box('line-strong', PLOT.left, floor, timeline.plotWidth, 1);
    const rate = tallest / timeline.info.stepLength,
        {isTime} = timeline.page.model.data.events[timeline.page.state.event] ?? {};
    const perSecond = (rate * 1e9).toLocaleString('en-US', {notation: 'compact'});
    pen.label(
        isTime ? `${rate.toFixed(1)} ${timeline.page.model.data.isOfWaits ? 'wait' : 'CPUs'}` : `${perSecond}/s`,
        PLOT.left - 8,
        PLOT.top + 5,
        'right',
    );
}

/**
 * @param {Timeline} timeline
 * @param {Pen} pen
 */
function drawLanes(timeline, pen) {
    let y = PLOT.top + PLOT.height + 5;
    const startLane = (/** @type {string} */ name) => {
        pen.label(name, PLOT.left - 8, y + 5, 'right');
        pen.box('sunken', PLOT.left, y, timeline.plotWidth, 9);
    };
    for (const [kind, name] of timeline.lanes) {
        startLane(name);
        for (const span of timeline.info.spans.filter(each => each.kind === kind)) {
            const x = timeline.xOf(timeline.stepOf(span.start)),
                width = timeline.xOf(timeline.stepOf(span.end)) - x;
            pen.box(`span-${kind}`, x, y, Math.max(width - 1, 1), 9, kind === 'compile' ? 0.45 : 1);
        }
        y += PLOT.lane;
    }
    if (!timeline.page.codeOnView) return;
    startLane('this code');
    const bars = barsOf(timeline, timeline.series[GROUPS.length]),
        most = Math.max(...bars.map(bar => bar.value));
    for (const {x, width, value} of bars.filter(bar => bar.value))
        pen.box('hot', Math.round(x), y, Math.round(x + width) - Math.round(x), 9, 0.25 + (0.75 * value) / most);
}

/**
 * Each pixel of a thread's lane has its states on top of each other, with running at the bottom.
 * @param {Timeline} timeline
 * @param {Pen} pen
 * @param {import('./thread_times.js').ThreadSum} lane
 * @param {number} y
 */
function drawThread(timeline, pen, {tid, name}, y) {
    const {slices} = timeline.page.model.data,
        {start, stepLength, stepCount} = timeline.info;
    const pixel = (stepLength * stepCount) / timeline.plotWidth,
        columns = Array.from({length: Math.ceil(timeline.plotWidth)}, () => STATES.map(() => 0));
    slices.thread.forEach((entry, slice) => {
        if (timeline.info.threads[entry].tid !== tid) return;
        const from = slices.start[slice] * 1000 - start,
            end = Math.min((from + slices.length[slice] * 1000) / pixel, columns.length);
        for (let x = Math.max(Math.floor(from / pixel), 0); x < end; x++)
            addSlice(slices, slice, start + x * pixel, start + (x + 1) * pixel, columns[x]);
    });
    pen.label(
        name.length > LONGEST_LABEL ? `${name.slice(0, LABEL_END)}…${name.slice(-LABEL_END)}` : name,
        PLOT.left - 8,
        y + 5,
        'right',
    );
    columns.forEach((times, x) => {
        let top = y + 9;
        times.forEach((time, state) => {
            const height = Math.min(time / pixel, 1) * 9;
            if (height) pen.box(STATES[state].colour, PLOT.left + x, (top -= height), 1, height);
        });
    });
}

/**
 * @param {Timeline} timeline
 * @param {Pen} pen
 * @param {number} height
 */
function drawSelection(timeline, pen, height) {
    const {first, end} = timeline.page.figures;
    const steps = timeline.drag ? [timeline.drag.from, timeline.drag.to].map(x => timeline.stepAt(x)) : [first, end];
    const left = timeline.xOf(Math.min(...steps)),
        right = timeline.xOf(Math.max(...steps));
    if (right - left >= timeline.plotWidth) return;
    pen.box('surface', PLOT.left, 0, left - PLOT.left, height, 0.72);
    pen.box('surface', right, 0, PLOT.left + timeline.plotWidth - right, height, 0.72);
    for (const x of [left, right]) pen.box('text', x - 0.75, 0, 1.5, height);
}
