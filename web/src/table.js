// A table that can be sorted, searched and walked with keys.

import {classes, el, fill} from './dom.js';
import {Scroller} from './scroller.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} width As in a grid.
 * @property {(row: Row) => string | number} value To sort by and, if it is text, to search in.
 * @property {(row: Row) => import('./dom.js').Child} [show]
 * @property {boolean} [isNumber]
 */

const TABLE_ROW_HEIGHT = 28;

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row} row
 */
export function cellsOf(columns, row) {
    return columns.map(column =>
        el(
            'span',
            column.isNumber ? 'cell number' : 'cell',
            column.show ? column.show(row) : String(column.value(row)),
        ),
    );
}

/** @param {{width: string}[]} columns */
export function gridOf(columns) {
    return columns.map(column => column.width).join(' ');
}

/** @template Row */
export class Table {
    /**
     * @param {string} label
     * @param {(row: Row) => string | undefined} linkOf
     */
    constructor(label, linkOf) {
        this.linkOf = linkOf;
        /** @type {Column<Row>[]} */
        this.columns = [];
        /** @type {Row[]} */
        this.all = [];
        /** @type {Row[]} */
        this.rows = [];
        this.search = '';
        this.order = {column: -1, sign: 1};
        this.cursor = -1;
        this.scroller = new Scroller(label, TABLE_ROW_HEIGHT, index =>
            el(
                'a',
                {
                    class: classes({row: true, selected: index === this.cursor}),
                    href: linkOf(this.rows[index]),
                    tabindex: -1,
                },
                ...cellsOf(this.columns, this.rows[index]),
            ),
        );
        this.element = this.scroller.element;
        this.element.classList.add('table');
    }

    /**
     * @param {Column<Row>[]} columns
     * @param {Row[]} rows
     * @param {string} search Words, each of which must be somewhere in a row.
     */
    show(columns, rows, search) {
        if (columns.length !== this.columns.length) this.order.column = -1;
        this.columns = columns;
        this.all = rows;
        this.search = search;
        this.element.style.setProperty('--columns', gridOf(columns));
        this.arrange();
    }

    /** @param {number} column */
    sortBy(column) {
        const first = this.columns[column].isNumber ? -1 : 1;
        this.order = {column, sign: this.order.column === column ? -this.order.sign : first};
        this.arrange();
        this.scroller.head.querySelectorAll('button')[column].focus();
    }

    arrange() {
        const words = this.search.toLowerCase().split(/\s+/).filter(Boolean);
        const texts = this.columns.filter(column => !column.isNumber),
            {column: sorted, sign} = this.order;
        this.rows = this.all.filter(row =>
            words.every(word => texts.some(column => String(column.value(row)).toLowerCase().includes(word))),
        );
        if (sorted >= 0)
            this.rows = this.rows
                .map(row => ({row, key: this.columns[sorted].value(row)}))
                .sort((a, b) => (a.key === b.key ? 0 : a.key < b.key ? -sign : sign))
                .map(({row}) => row);
        fill(this.scroller.head, [
            el(
                'div',
                'row',
                ...this.columns.map((column, index) =>
                    el(
                        'button',
                        {
                            class: classes({cell: true, number: column.isNumber, sorted: index === sorted}),
                            title: column.title,
                            click: () => this.sortBy(index),
                        },
                        column.title,
                        index === sorted && (sign > 0 ? ' ↑' : ' ↓'),
                    ),
                ),
            ),
        ]);
        this.cursor = -1;
        this.element.scrollTop = 0;
        this.scroller.draw(this.rows.length);
    }

    /** @param {string} key */
    onKey(key) {
        const link = key === 'Enter' && this.rows.length && this.linkOf(this.rows[Math.max(this.cursor, 0)]);
        const moved = this.scroller.move(key, this.cursor);
        if (link) location.hash = link;
        if (moved >= 0) this.scroller.reveal((this.cursor = moved));
        return Boolean(link) || moved >= 0;
    }
}
