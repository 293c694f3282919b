// The page of a report: its tabs, its filters, and the view that the address asks for.

import {CodeView} from './code_view.js';
import {el, fill} from './dom.js';
import {Figures} from './figures.js';
import {FlameView} from './flame.js';
import {Model} from './model.js';
import {TableView} from './report_tables.js';
import {onPlainKey, topBar} from './shell.js';
import {hashOf, parseState} from './state.js';
import {SummaryView} from './summary.js';
import {Timeline} from './timeline.js';

/** @typedef {import('./state.js').State} State */
/** @typedef {{element: HTMLElement, update: () => void, onKey: (key: string) => boolean}} View */

const TABS = [
    ['summary', 'Summary'],
    ['methods', 'Methods'],
    ['lines', 'Lines'],
    ['regions', 'Regions'],
    ['flame', 'Flame graph'],
    ['code', 'Code'],
];

/** @type {[string, string][]} */
const REPORT_KEYS = [
    ['1 … 6', 'Go to a tab'],
    ['/', 'Search'],
    ['↓ ↑ j k', 'Next or previous row; in the flame graph, in or out'],
    ['Enter', 'Open a row or a box; follow a jump or a call'],
    ['Backspace', 'Go back'],
    ['n p', 'Next or previous instruction, by heat'],
    ['f', 'Fold or unfold the loop'],
    ['s', 'AT&T or Intel'],
    ['Esc', 'Clear the filters'],
];

export class ReportPage {
    /** @param {import('./data.js').ReportData} data */
    constructor(data) {
        this.model = new Model(data);
        this.state = this.readState();
        this.figures = new Figures(this.model, this.state);
        /** @type {import('./model.js').Code | undefined} */
        this.codeOnView = undefined;
        /** @type {View | null} */
        this.view = null;
        /** @type {FlameView | null} It is kept for its zoom. */
        this.flame = null;
        this.tabs = el('nav', {class: 'tabs', 'aria-label': 'Views'});
        this.timeline = new Timeline(this);
        this.main = el('main');
        document.body.append(
            topBar(data.command ?? 'report', this.tabs, REPORT_KEYS),
            this.timeline.element,
            this.main,
        );
        addEventListener('hashchange', () => this.show(this.readState()));
        onPlainKey(key => this.onKey(key));
        this.show(this.state);
    }

    /** An address may be for another report. */
    readState() {
        const state = parseState(location.hash),
            {data, threadChoices} = this.model,
            {timeline} = data;
        const end = (timeline.start + timeline.stepCount * timeline.stepLength) / 1e6;
        const from = state.from * 1e6 > timeline.start && state.from < end ? state.from : 0;
        return {
            ...state,
            from,
            to: state.to > from && state.to * 1e6 > timeline.start && state.to < end ? state.to : 0,
            view: TABS.some(([name]) => name === state.view) ? state.view : 'summary',
            event: state.event < data.events.length ? state.event : 0,
            thread: state.thread <= threadChoices.length ? state.thread : 0,
        };
    }

    get syntax() {
        return this.state.syntax || this.model.data.syntax;
    }

    /** @param {Partial<State>} changes */
    linkTo(changes) {
        return hashOf({...this.state, ...(changes.view ? {search: '', by: ''} : {}), ...changes});
    }

    /** @param {number} code Without an offset, its hottest instruction is selected. */
    linkToCode(code, at = -1) {
        return this.linkTo({view: 'code', code, at});
    }

    /** @param {number} place */
    linkToPlace(place) {
        const {code, blamed} = this.model.data.places;
        return this.linkToCode(code[place], blamed[place]);
    }

    /** @param {Partial<State>} changes A minor change makes no step for Back. */
    change(changes, isMinor = false) {
        const link = this.linkTo(changes);
        try {
            history[isMinor ? 'replaceState' : 'pushState'](null, '', link);
        } catch {
            // Browsers refuse that when a key is held down, and in a sandboxed frame. The page works without it.
        }
        this.show(parseState(link));
    }

    clearFilters() {
        this.change({from: 0, to: 0, thread: 0});
    }

    searchBox() {
        const input = el('input', {
            type: 'search',
            placeholder: 'Search',
            'aria-label': 'Search',
            value: this.state.search,
        });
        input.addEventListener('input', () => this.change({search: input.value}, true));
        return input;
    }

    /** @returns {View} */
    makeView() {
        if (this.codeOnView) return new CodeView(this, this.codeOnView);
        if (this.state.view === 'flame') return (this.flame ??= new FlameView(this));
        return ['summary', 'code'].includes(this.state.view) ? new SummaryView(this) : new TableView(this);
    }

    /** @param {State} state */
    show(state) {
        const before = this.state,
            {codes, data} = this.model;
        this.state = state;
        if (/** @type {const} */ (['from', 'to', 'thread', 'event']).some(name => state[name] !== before[name]))
            this.figures = new Figures(this.model, state);
        const hottest = () => [...this.figures.sumBy(place => [data.places.code[place]]).keys()][0] ?? 0;
        const code = state.view === 'code' ? (codes[state.code] ?? codes[hottest()]) : undefined;
        if (!this.view || state.view !== before.view || code !== this.codeOnView) {
            this.codeOnView = code;
            this.view = this.makeView();
            fill(this.main, [this.view.element]).scrollTop = 0;
        }
        fill(
            this.tabs,
            TABS.map(([view, name]) => el('a', {href: this.linkTo({view}), 'aria-current': view === state.view}, name)),
        );
        this.timeline.update();
        this.view.update();
    }

    /** @param {string} key */
    onKey(key) {
        const tab = /^\d$/.test(key) && TABS[Number(key) - 1];
        if (key === '/' && !this.main.querySelector('input')) this.change({view: 'methods'});
        if (key === '/') this.main.querySelector('input')?.focus();
        else if (tab) this.change({view: tab[0]});
        else if (key === 'Backspace') history.back();
        else if (key === 'Escape' && this.figures.isFiltered) this.clearFilters();
        else return this.view?.onKey(key) ?? false;
        return true;
    }
}
