// A table that can be sorted, searched and walked with keys.

import {classes, el, fill} from './dom.js';
import {takeFocus} from './keyboard.js';
import {Scroller} from './scroller.js';
import {matcherOf} from './search.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} width As in a grid.
 * @property {(row: Row) => string | number} value To sort by and, if it is text, to search in.
 * @property {(row: Row) => string} [spellings] To search in, in place of the value.
 * @property {(row: Row) => import('./dom.js').Child} [show]
 * @property {boolean} [isNumber]
 * @property {'lead' | 'first' | 'second'} [onPhone] A narrow screen has a figure with two lines beside it, and no more.
 */

/** @typedef {{search: string, sort: string, row: number, top: number}} TableState */

const PHONE = '(max-width: 700px)';

const TABLE_ROW_HEIGHTS = {usual: 28, phone: 44};

/** @param {{isNumber?: boolean, onPhone?: string}} column */
function cellClass({isNumber, onPhone}) {
    return classes({cell: true, number: isNumber, [onPhone ?? 'minor']: true});
}

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row} row
 */
export function cellsOf(columns, row) {
    return columns.map(column =>
        el('span', cellClass(column), column.show ? column.show(row) : String(column.value(row))),
    );
}

/** @param {{width: string}[]} columns */
function gridOf(columns) {
    return columns.map(column => column.width).join(' ');
}

/**
 * A table of a few rows, which does not scroll.
 * @param {{width: string}[]} columns
 * @param {HTMLElement[]} rows
 */
export function plainTable(columns, rows) {
    return el('div', {class: 'table plain', style: `--columns:${gridOf(columns)}`}, ...rows);
}

/** @template Row */
export class Table {
    /**
     * @param {string} label
     * @param {(row: Row) => string} linkOf
     * @param {{go: (link: string) => void, amend: (changes: Partial<TableState>) => void,
     *          note: (changes: Partial<TableState>) => void}} address
     */
    constructor(label, linkOf, address) {
        this.linkOf = linkOf;
        this.address = address;
        /** @type {Column<Row>[]} */
        this.columns = [];
        /** @type {Row[]} */
        this.rows = [];
        this.cursor = -1;
        this.scroller = new Scroller(label, TABLE_ROW_HEIGHTS.usual, index => this.rowElement(index), {
            noteScroll: top => address.note({top}),
        });
        this.element = this.scroller.element;
        this.element.classList.add('table');
        new ResizeObserver(() => this.fitScreen()).observe(this.element);
        this.fitScreen();
    }

    fitScreen() {
        this.scroller.setRowHeight(TABLE_ROW_HEIGHTS[matchMedia(PHONE).matches ? 'phone' : 'usual']);
    }

    /** @param {number} index */
    rowElement(index) {
        return el(
            'a',
            {
                class: classes({row: true, selected: index === this.cursor}),
                href: this.linkOf(this.rows[index]),
                tabindex: -1,
                click: () => this.address.note({row: index, top: Math.round(this.element.scrollTop)}),
            },
            ...cellsOf(this.columns, this.rows[index]),
        );
    }

    /**
     * @param {Column<Row>} column
     * @param {string} sort
     */
    titleElement(column, sort) {
        const orders = [column.title, `-${column.title}`],
            [first, second] = column.isNumber ? [...orders].reverse() : orders;
        return el(
            'button',
            {
                class: classes({[cellClass(column)]: true, sorted: orders.includes(sort)}),
                title: column.title,
                click: () => this.address.amend({sort: sort === first ? second : first, row: -1, top: -1}),
            },
            column.title,
            [' ↑', ' ↓'][orders.indexOf(sort)],
        );
    }

    /**
     * @param {Column<Row>[]} columns
     * @param {Row[]} all
     * @param {TableState} state
     */
    show(columns, all, {search, sort, row, top}) {
        const matches = matcherOf(search),
            texts = columns.filter(column => !column.isNumber);
        const sorted = columns.find(column => [column.title, `-${column.title}`].includes(sort)),
            sign = sort === sorted?.title ? 1 : -1;
        this.columns = columns;
        this.rows = search
            ? all.filter(each => matches(texts.map(column => (column.spellings ?? column.value)(each)).join(' ')))
            : all;
        if (sorted)
            this.rows = this.rows
                .map(each => ({each, key: sorted.value(each)}))
                .sort((a, b) => (a.key === b.key ? 0 : a.key < b.key ? -sign : sign))
                .map(({each}) => each);
        this.cursor = row in this.rows ? row : -1;
        this.element.style.setProperty('--columns', gridOf(columns));
        fill(this.scroller.head, [el('div', 'row', ...columns.map(column => this.titleElement(column, sort)))]);
        this.scroller.draw(this.rows.length);
        if (top < 0 && this.cursor >= 0) this.scroller.reveal(this.cursor);
        else this.scroller.moveTo(Math.max(top, 0));
    }

    /** @param {string} key */
    onKey(key) {
        const moved = this.scroller.move(key, this.cursor);
        if (key === 'Enter' && this.rows.length) {
            this.address.note({row: Math.max(this.cursor, 0), top: Math.round(this.element.scrollTop)});
            this.address.go(this.linkOf(this.rows[Math.max(this.cursor, 0)]));
            return true;
        }
        if (moved < 0) return false;
        this.scroller.reveal((this.cursor = moved));
        this.address.note({row: moved, top: -1});
        takeFocus(this.element);
        this.element.scrollIntoView({block: 'nearest'});
        return true;
    }
}
