// The page of a report: its tabs, its filters, and the view that the address asks for.

import {Address} from './address.js';
import {CodeView} from './code_view.js';
import {el, fill, segments} from './dom.js';
import {Figures} from './figures.js';
import {FlameView} from './flame.js';
import {keepingFocus, onPlainKey} from './keyboard.js';
import {Model} from './model.js';
import {TableView} from './report_tables.js';
import {searchBox} from './search.js';
import {topBar} from './shell.js';
import {DEFAULT_STATE, VIEW_STATE, fitState} from './state.js';
import {SummaryView} from './summary.js';
import {Timeline} from './timeline.js';

/** @typedef {import('./state.js').State} State */
/** `focus` is the element that has the focus if no control has.
 * @typedef {{element: HTMLElement, focus: HTMLElement, update: () => void, onKey: (key: string) => boolean}} View */

const TABS = [
    ['summary', 'Summary'],
    ['methods', 'Methods'],
    ['lines', 'Lines'],
    ['regions', 'Regions'],
    ['flame', 'Flame graph'],
    ['code', 'Code'],
];

/** @type {[string, string][]} */
const TIMES = [
    ['0', 'CPU'],
    ['1', 'Waiting'],
];

/** @type {[string, string][]} */
const REPORT_KEYS = [
    ['1 … 6', 'Go to a tab'],
    ['/', 'Search'],
    ['↓ ↑ j k', 'Next or previous row; in the flame graph, in or out'],
    ['← →', 'In the flame graph, the box to the left or right'],
    ['Enter', 'Open a row or a box; follow a jump or a call'],
    ['Backspace', 'Go back'],
    ['n p', 'Next or previous instruction, by heat'],
    ['f', 'Fold or unfold the loop'],
    ['s', 'AT&T or Intel'],
    ['w', 'CPU time or waiting'],
    ['Esc', 'Clear the filters'],
];

/**
 * @param {import('./data.js').ReportData} data
 * @param {import('./data.js').ReportData} waits It gets the spans and the threads' times, which are stored only once.
 */
function withTimesOf({timeline, slices}, waits) {
    const {threads} = waits.timeline;
    return {
        ...waits,
        timeline: {...waits.timeline, spans: timeline.spans, threads: [...threads, ...timeline.threads]},
        slices: {...slices, thread: slices.thread.map(entry => threads.length + entry)},
    };
}

export class ReportPage {
    /** @param {import('./data.js').ReportData} data */
    constructor(data) {
        /** The second, if there is one, is of the waits. */
        this.models = [data, ...(data.ofWaits ? [withTimesOf(data, data.ofWaits)] : [])].map(each => new Model(each));
        this.address = new Address(DEFAULT_STATE, () => this.show());
        this.model = this.models[0];
        this.state = {...DEFAULT_STATE};
        this.figures = new Figures(this.model, this.state);
        /** @type {import('./model.js').Code | undefined} */
        this.codeOnView = undefined;
        /** @type {View | null} */
        this.view = null;
        this.tabs = el('nav', {class: 'tabs', 'aria-label': 'Views'});
        this.timeline = new Timeline(this);
        this.alert = el('div', {class: 'alert', role: 'alert'});
        this.main = el('main');
        document.body.append(
            topBar(data.command ?? 'report', this.tabs, REPORT_KEYS),
            this.timeline.element,
            this.alert,
            this.main,
        );
        onPlainKey(key => this.onKey(key));
        this.show();
    }

    get syntax() {
        return this.state.syntax || this.model.data.syntax;
    }

    /** @param {Partial<State>} changes */
    linkTo(changes) {
        return this.address.linkTo({...this.state, top: -1, ...(changes.view ? VIEW_STATE : {}), ...changes});
    }

    /**
     * @param {number} code
     * @param {number} at Without it, the hottest instruction is selected.
     * @param {Partial<State>} marks
     */
    linkToCode(code, at = -1, marks = {}) {
        if (code !== this.codeOnView?.index) return this.linkTo({view: 'code', code, at, ...marks});
        return this.linkTo({code, at, frame: -1, inlined: 0, pane: '', fold: '', ...marks});
    }

    /**
     * @param {{code: import('./model.js').Code, row: number} | undefined} instruction
     * @param {number} frame The source shows this one, if the instruction has it.
     */
    linkToLine(instruction, frame, finding = 0) {
        if (!instruction) return undefined;
        const {code, row} = instruction;
        return this.linkToCode(code.index, code.offsets[row], {
            frame: this.model.depthOf(code.info.rows.frame[row], frame),
            finding,
        });
    }

    /** @param {number} place */
    linkToPlace(place) {
        const {code, blamed} = this.model.data.places;
        return this.linkToCode(code[place], blamed[place]);
    }

    /** @param {Partial<State>} changes */
    change(changes) {
        this.address.go(this.linkTo(changes));
    }

    /** @param {Partial<State>} changes They make no step for Back. */
    amend(changes) {
        this.address.amend({...this.state, top: -1, ...changes});
    }

    /** @param {Partial<State>} changes They are on show already. */
    note(changes) {
        Object.assign(this.state, changes);
        this.address.note(changes);
    }

    /** @param {Partial<State>} changes Other rows will be in a table, and the summary stays where it is. */
    filter(changes) {
        this.change({...changes, row: -1, top: this.state.view === 'summary' ? this.state.top : -1});
    }

    clearFilters() {
        this.filter({from: 0, to: 0, thread: ''});
    }

    /** @param {number} waits Each of the two has its own code and call paths. */
    switchTime(waits) {
        this.filter({waits, event: 0, zoom: '', code: -1, at: -1, fold: '', frame: -1, inlined: 0, finding: 0});
    }

    timeSwitch() {
        return (
            this.models.length > 1 &&
            segments('Time', TIMES, String(this.state.waits), waits => this.switchTime(Number(waits)))
        );
    }

    searchBox() {
        return searchBox(search => this.amend({search, row: -1}));
    }

    /** @param {string[]} problems */
    complain(problems) {
        fill(
            this.alert,
            problems.map(problem => el('p', {}, problem)),
        );
    }

    /** @returns {View} */
    makeView() {
        if (this.codeOnView) return new CodeView(this, this.codeOnView);
        if (this.state.view === 'flame') return new FlameView(this);
        return ['summary', 'code'].includes(this.state.view) ? new SummaryView(this) : new TableView(this);
    }

    /** Takes the model, the state and the figures from the address. True if the model is another than before. */
    readAddress() {
        const before = this.state,
            model = this.models[this.address.state.waits] ?? this.models[0],
            isOtherModel = model !== this.model;
        const {state, problems} = fitState(
            this.address.state,
            model,
            TABS.map(([name]) => name),
        );
        Object.assign(this, {model, state});
        const {isOfWaits, ownFilters, diagnostics} = model.data;
        if (isOfWaits && state.thread && !ownFilters.thread && diagnostics.some(({code}) => code === 'idle-waits'))
            problems.push(
                'The page leaves out idle waits. The command with --thread has them too, and may count more.',
            );
        this.complain([...this.address.problems, ...problems]);
        const filters = /** @type {const} */ (['from', 'to', 'thread', 'event']);
        if (isOtherModel || filters.some(name => state[name] !== before[name]))
            this.figures = new Figures(model, state);
        return isOtherModel;
    }

    show() {
        const viewBefore = this.state.view,
            isOtherModel = this.readAddress(),
            {state} = this,
            {codes, data} = this.model;
        const hottest = () => [...this.figures.sumBy(place => [data.places.code[place]]).keys()][0] ?? 0;
        const code = state.view === 'code' ? (codes[state.code] ?? codes[hottest()]) : undefined;
        keepingFocus(() => {
            if (isOtherModel) {
                const outdated = this.timeline.element;
                outdated.replaceWith((this.timeline = new Timeline(this)).element);
            }
            if (!this.view || isOtherModel || state.view !== viewBefore || code !== this.codeOnView) {
                this.codeOnView = code;
                this.view = this.makeView();
                fill(this.main, [this.view.element]);
            }
            fill(
                this.tabs,
                TABS.map(([view, name]) =>
                    el('a', {href: this.linkTo({view}), 'aria-current': view === state.view}, name),
                ),
            );
            this.timeline.update();
            this.view.update();
            return this.view.focus;
        });
    }

    /** @param {string} key */
    onKey(key) {
        const tab = /^\d$/.test(key) && TABS[Number(key) - 1];
        if (key === '/' && !this.main.querySelector('input')) this.change({view: 'methods'});
        if (key === '/') this.main.querySelector('input')?.focus();
        else if (tab) this.change({view: tab[0]});
        else if (key === 'Backspace') this.address.back();
        else if (key === 'w' && this.models.length > 1) this.switchTime(1 - this.state.waits);
        else if (key === 'Escape' && this.figures.isFiltered) this.clearFilters();
        else return this.view?.onKey(key) ?? false;
        return true;
    }
}
