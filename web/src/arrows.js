// Jump arrows beside a listing.

import {classes, svg} from './dom.js';

/** Its ends are lines of the listing. A lane of -1 is none: such an arrow is drawn only while it is selected.
 * `traffic` is how often look-ahead saw it taken, as a part of the code's busiest jump, or -1 if that is not known.
 * @typedef {{from: number, to: number, lane: number, traffic: number}} Arrow */

const ARROW = {lanes: 6, spacing: 7, shortest: 12, longestForward: 60, radius: 4, widest: 4};

export const GUTTER_WIDTH = ARROW.shortest + ARROW.lanes * ARROW.spacing + 6;

/**
 * Arrows that are seen taken get lanes first, and short ones the inner lanes. Other long forward ones, mostly to cold
 * exits, would crowd out the loops.
 * @param {Arrow[]} arrows
 * @param {number} lineCount
 */
export function layOutArrows(arrows, lineCount) {
    const used = new Uint8Array(lineCount);
    const length = (/** @type {Arrow} */ arrow) => Math.abs(arrow.to - arrow.from);
    for (const arrow of arrows.sort((a, b) => Number(b.traffic > 0) - Number(a.traffic > 0) || length(a) - length(b))) {
        const isForward = arrow.to > arrow.from && arrow.traffic <= 0;
        if (isForward && length(arrow) > ARROW.longestForward) continue;
        const lines = used.subarray(Math.min(arrow.from, arrow.to), Math.max(arrow.from, arrow.to) + 1);
        const taken = lines.reduce((all, lanes) => all | lanes, 0),
            lane = 31 - Math.clz32(~taken & (taken + 1));
        if (lane >= ARROW.lanes - (isForward ? 2 : 0)) continue;
        arrow.lane = lane;
        lines.forEach((lanes, line) => (lines[line] = lanes | (1 << lane)));
    }
}

/**
 * @param {Arrow[]} arrows
 * @param {{first: number, end: number, selected: number, rowHeight: number}} lines Those that are drawn.
 */
export function drawArrows(arrows, {first, end, selected, rowHeight}) {
    const tip = GUTTER_WIDTH - 3,
        {radius} = ARROW;
    const y = (/** @type {number} */ line) =>
        (Math.min(Math.max(line, first - 1), end) - first + 0.5) * rowHeight + 0.5;
    const isSelected = (/** @type {Arrow} */ arrow) => arrow.from === selected || arrow.to === selected;
    const pathOf = (/** @type {Arrow} */ arrow) => {
        const from = y(arrow.from),
            to = y(arrow.to),
            turn = arrow.to > arrow.from ? radius : -radius;
        if (arrow.lane < 0 && !isSelected(arrow))
            return arrow.from < first || arrow.from >= end
                ? ''
                : `M${tip} ${from - turn}h-3q-3 0 -3 ${turn}v${turn}m-2.5 ${-turn * 0.7}l2.5 ${turn * 0.7}l2.5 ${-turn * 0.7}`;
        const x = tip - ARROW.shortest - (arrow.lane < 0 ? ARROW.lanes : arrow.lane) * ARROW.spacing + 0.5;
        return (
            `M${tip} ${from}H${x + radius}q${-radius} 0 ${-radius} ${turn}V${to - turn}q0 ${turn} ${radius} ${turn}` +
            `H${tip}m-4 -3l4 3l-4 3`
        );
    };
    const inSight = arrows.filter(({from, to}) => Math.max(from, to) >= first && Math.min(from, to) < end);
    const elementOf = (/** @type {Arrow} */ arrow) =>
        svg('path', {
            class: classes({
                [arrow.to > arrow.from ? 'forward' : 'backward']: true,
                chosen: isSelected(arrow),
                taken: arrow.traffic > 0,
                untaken: arrow.traffic === 0,
            }),
            'stroke-width': 1 + (ARROW.widest - 1) * Math.max(arrow.traffic, 0),
            d: pathOf(arrow),
        });
    return svg(
        'svg',
        {class: 'arrows', width: GUTTER_WIDTH, height: (end - first) * rowHeight, 'aria-hidden': 'true'},
        ...inSight
            .filter(pathOf)
            .sort((a, b) => Number(isSelected(a)) - Number(isSelected(b)))
            .map(elementOf),
    );
}
