// A list of rows of one height, of which only those in sight exist.

import {el} from './dom.js';
import {ScrollPlace} from './scroll_place.js';

const SPARE_ROWS = 12;

export class Scroller {
    /**
     * @param {string} label
     * @param {number} rowHeight
     * @param {(index: number) => HTMLElement} makeRow
     * @param {object} options
     * @param {(first: number, end: number) => Element[]} [options.makeOverlay] What lies over these rows.
     * @param {(top: number) => void} [options.noteScroll] It is called when the reader scrolls.
     */
    constructor(label, rowHeight, makeRow, {makeOverlay = () => [], noteScroll = () => {}} = {}) {
        this.rowHeight = rowHeight;
        this.makeRow = makeRow;
        this.makeOverlay = makeOverlay;
        this.count = 0;
        this.first = this.end = 0;
        this.head = el('div', 'head');
        this.window = el('div', 'window');
        this.track = el('div', 'track', this.window);
        this.element = el(
            'div',
            {
                class: 'scroller',
                'aria-label': label,
                role: 'region',
                tabindex: 0,
                style: `--row:${rowHeight}px`,
                scroll: () => this.follow(),
            },
            this.head,
            this.track,
        );
        this.place = new ScrollPlace(this.element, noteScroll);
        new ResizeObserver(() => this.follow()).observe(this.element);
    }

    /** @param {number} height */
    setRowHeight(height) {
        if (height === this.rowHeight) return;
        this.rowHeight = height;
        this.element.style.setProperty('--row', `${height}px`);
        this.draw();
    }

    /** @param {number} top */
    moveTo(top) {
        this.place.moveTo(top);
        this.draw();
    }

    get rowsInSight() {
        return Math.max(Math.floor((this.element.clientHeight - this.head.offsetHeight) / this.rowHeight), 1);
    }

    get topRow() {
        return Math.floor(this.element.scrollTop / this.rowHeight);
    }

    follow() {
        if (this.topRow < this.first || Math.min(this.topRow + this.rowsInSight + 2, this.count) > this.end)
            this.slide();
    }

    /** Makes the rows that have come into sight, and keeps those that were there. */
    slide() {
        const first = Math.min(Math.max(this.topRow - SPARE_ROWS, 0), this.count);
        const end = Math.min(this.topRow + this.rowsInSight + SPARE_ROWS, this.count);
        const keptFirst = Math.min(Math.max(first, this.first), end);
        const keptEnd = Math.max(Math.min(end, this.end), keptFirst);
        [...this.window.children].forEach((row, at) => {
            if (this.first + at < keptFirst || this.first + at >= keptEnd) row.remove();
        });
        /** @type {(from: number, to: number) => HTMLElement[]} */
        const rows = (from, to) => Array.from({length: to - from}, (_, at) => this.makeRow(from + at));
        this.window.prepend(...rows(first, keptFirst));
        this.window.append(...rows(keptEnd, end), ...this.makeOverlay(first, end));
        // Firefox warns of a position that is set while scrolling, and not of padding.
        this.track.style.paddingTop = `${first * this.rowHeight}px`;
        Object.assign(this, {first, end});
    }

    /** Makes all rows anew. */
    draw(count = this.count) {
        this.count = count;
        this.first = this.end = 0;
        this.track.style.height = `${count * this.rowHeight}px`;
        this.window.replaceChildren();
        this.slide();
    }

    /** @param {number} index A row just out of sight is scrolled to the edge, and any other to the middle. */
    reveal(index) {
        const top = this.element.scrollTop / this.rowHeight,
            rows = this.rowsInSight,
            margin = Math.min(2, rows >> 2);
        const nearest = Math.min(Math.max(top, index + 1 + margin - rows), index - margin);
        this.moveTo(this.rowHeight * (Math.abs(nearest - top) <= 3 ? nearest : index - (rows >> 1)));
    }

    /**
     * Where a key moves a cursor to, or -1 if it is not such a key.
     * @param {string} key
     * @param {number} index
     */
    move(key, index) {
        const distance = new Map([
            ['j', 1],
            ['ArrowDown', 1],
            ['k', -1],
            ['ArrowUp', -1],
            ['PageDown', this.rowsInSight],
            ['PageUp', -this.rowsInSight],
            ['End', this.count],
            ['Home', -this.count],
        ]).get(key);
        return distance ? Math.min(Math.max(index + distance, 0), this.count - 1) : -1;
    }
}
