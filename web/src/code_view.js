// One piece of code: source and assembly side by side, and which instruction of it is selected.

import {AssemblyPane} from './assembly_pane.js';
import {callsAround} from './call_graph.js';
import {el, fill, segments} from './dom.js';
import {evidenceOf, findingBanner} from './findings.js';
import {counted, formatShare, methodLabel} from './format.js';
import {codePanels, findingPanel, instructionPanels} from './inspector.js';
import {scrollByKey} from './keyboard.js';
import {sourceChip} from './report_tables.js';
import {SourcePane, inSameFile} from './source_pane.js';

/** @typedef {import('./model.js').Frame} Frame */
/** @typedef {Map<number, import('./figures.js').Sum>} Sums */

/** @type {[string, string][]} */
const SYNTAXES = [
    ['att', 'AT&T'],
    ['intel', 'Intel'],
];

/** @type {[string, string][]} A narrow screen shows one of these at a time. */
const PANES = [
    ['source', 'Source'],
    ['', 'Assembly'],
    ['details', 'Details'],
];

export class CodeView {
    /**
     * @param {import('./report_page.js').ReportPage} page
     * @param {import('./model.js').Code} code
     */
    constructor(page, code) {
        this.page = page;
        this.code = code;
        this.row = 0;
        /** @type {Set<number>} */
        this.evidenceRows = new Set();
        /** @type {import('./figures.js').Figures | null} */
        this.addedUp = null;
        /** @type {Sums} By row, hottest first. */
        this.blamed = new Map();
        /** @type {Sums} */
        this.taken = new Map();
        /** @type {Sums} */
        this.byLoop = new Map();
        /** @type {number[]} The largest share of an instruction, for each event. */
        this.hottest = [];
        /** @type {ReturnType<typeof callsAround>} */
        this.calls = {callers: new Map(), callees: new Map(), interruptions: new Map()};
        this.assembly = new AssemblyPane(this);
        this.source = new SourcePane(this);
        this.focus = this.assembly.element;
        this.header = el('div', 'title');
        this.instruction = el('div');
        this.context = el('div');
        this.inspector = el(
            'div',
            {class: 'inspector', role: 'region', 'aria-label': 'Details', tabindex: 0},
            this.instruction,
            this.context,
        );
        this.hasLines = code.info.rows.frame.some(frame => page.model.frame(frame).line);
        this.panes = el(
            'div',
            this.hasLines ? 'panes' : 'panes without-source',
            this.source.element,
            this.assembly.element,
            this.inspector,
        );
        this.element = el('section', 'card fills', this.header, this.panes);
    }

    get frame() {
        const {model} = this.page;
        const chain = model.chain(this.code.info.rows.frame[this.row]);
        return chain[this.page.state.frame] ?? chain.find(frame => frame.line) ?? chain[0] ?? model.frame(0);
    }

    /** @param {number} row Outermost first. */
    loopsAround(row) {
        const {rows, loops = []} = this.code.info,
            around = [];
        for (let loop = rows.loop[row]; loop; loop = loops[loop - 1].parent) around.unshift(loop);
        return around;
    }

    /** @param {number} row The row that it jumps to, or -1. */
    targetRow(row) {
        const offset = this.code.info.rows.target[row] - 1,
            target = this.code.rowAt(offset);
        return this.code.offsets[target] === offset ? target : -1;
    }

    /** @param {number} row The code that stacks show it to call, with weights, hottest first. */
    calledFrom(row) {
        return [...(this.calls.callees.get(row) ?? [])].sort((a, b) => b[1] - a[1]);
    }

    /** @param {number} row By the stacks; or else by name, and among compilations, by the address that is called. */
    linkToCallee(row) {
        const {model} = this.page,
            seen = this.calledFrom(row)[0]?.[0];
        const name = model.notesAt(this.code, row).find(note => note.kind.name === 'call')?.text ?? '';
        const named = model.codesByName.get(name.replace(/(@plt)?(\+0x[\da-f]+)?$/, '')) ?? [];
        const address = BigInt(this.code.textAt(row, 'att').match(/\t(0x[\da-f]+)$/)?.[1] ?? 0);
        const holding = named.find(
            ({info}) => BigInt(info.address) <= address && address < BigInt(info.address) + BigInt(info.size),
        );
        const callee = seen ?? (holding ?? named[0])?.index;
        return callee === undefined ? undefined : this.page.linkToCode(callee);
    }

    /** @param {number} row Other instructions stand out with the selected one if they have its line or inlined call. */
    isRelated(row) {
        const {frame} = this,
            {model, state} = this.page,
            chain = model.chain(this.code.info.rows.frame[row]);
        if (state.inlined) return chain.some(other => model.isSameCall(other.index, state.inlined));
        return chain.some(other => frame.line > 0 && other.line === frame.line && inSameFile(other, frame));
    }

    /** @param {number} row Unless the folds are kept, the loops that hide it are opened. */
    select(row, {frame = -1, inlined = 0, keepsFolds = false} = {}) {
        const fold = [...this.assembly.folded].filter(loop => keepsFolds || !this.loopsAround(row).includes(loop));
        this.page.amend({code: this.code.index, at: this.code.offsets[row], frame, inlined, fold: fold.join('.')});
    }

    /** @param {(frame: Frame) => boolean} matches Selects the hottest instruction that has such a frame. */
    selectWhere(matches, inlined = 0) {
        const depthIn = (/** @type {number} */ row) =>
            this.page.model.chain(this.code.info.rows.frame[row]).findIndex(matches);
        const row = [...this.blamed.keys(), ...this.code.offsets.keys()].find(each => depthIn(each) >= 0);
        if (row !== undefined) this.select(row, {frame: depthIn(row), inlined});
    }

    follow() {
        const target = this.targetRow(this.row);
        const link =
            target < 0 ? this.linkToCallee(this.row) : this.page.linkToCode(this.code.index, this.code.offsets[target]);
        if (link) this.page.address.go(link);
    }

    addUp() {
        const {
                code,
                page: {model, figures},
            } = this,
            {places, events} = model.data;
        this.addedUp = figures;
        this.blamed = figures.sumBy(place => [code.rowAt(places.blamed[place])], code.places);
        this.taken = figures.sumBy(place => [code.rowAt(places.offset[place])], code.places);
        this.byLoop = figures.sumBy(place => this.loopsAround(code.rowAt(places.blamed[place])), code.places);
        this.hottest = events.map((_, event) =>
            [...this.blamed.values()].reduce((most, sum) => Math.max(most, figures.share(sum, event)), 0),
        );
        this.calls = callsAround(figures, code);
        this.source.shown = undefined;
        fill(this.context, codePanels(this));
    }

    /** @param {import('./model.js').Code} code */
    shareOfCode(code) {
        const {figures} = this.page;
        return formatShare(figures.share(figures.sumBy(() => [0], code.places).get(0)));
    }

    drawHeader() {
        const {code, page} = this,
            {info} = code,
            {strings} = page.model.data;
        const siblings = (page.model.codesByName.get(code.name) ?? [])
            .filter(other => other.signature === code.signature)
            .sort((a, b) => (a.info.compileId ?? 0) - (b.info.compileId ?? 0));
        const remark = info.missing
            ? `No instructions: ${strings[info.missing]}. These are the sampled offsets.`
            : !info.isWhole &&
              'To keep the page small, only the sampled parts of cooler code are in it. ' +
                  'For all of it, make the page with --method.';
        fill(this.header, [
            el(
                'header',
                {},
                el('strong', 'share', this.shareOfCode(code)),
                el('h2', {}, methodLabel(code.name, code.signature)),
                sourceChip(code),
                el(
                    'span',
                    'muted',
                    [code.compilation, info.isWhole && counted(code.offsets.length, 'instruction')]
                        .filter(Boolean)
                        .join(', '),
                ),
                info.rows.intel.some(Boolean) &&
                    segments('Syntax', SYNTAXES, page.syntax, syntax => page.amend({syntax})),
            ),
            siblings.length > 1 &&
                el(
                    'nav',
                    {class: 'compilations', 'aria-label': 'Compilations'},
                    ...siblings.map(other =>
                        el(
                            'a',
                            {
                                href: page.linkToCode(other.index),
                                'aria-current': other === code,
                                title: other.compilation,
                            },
                            sourceChip(other),
                            other.badge,
                            el('b', {}, this.shareOfCode(other)),
                        ),
                    ),
                ),
            remark && el('p', 'remark', remark),
            findingBanner(page),
            page.figures.isFiltered &&
                el(
                    'p',
                    'remark whole-run',
                    `The shares follow the filters. The arrows, notes and findings are of ${page.model.whole}.`,
                ),
            el(
                'div',
                'pane-switch',
                segments('Pane', PANES.slice(this.hasLines ? 0 : 1), page.state.pane, pane => page.amend({pane})),
            ),
        ]);
    }

    update() {
        const {state, figures, model} = this.page;
        if (this.addedUp !== figures) this.addUp();
        const busiestCall = [...this.calls.callees.keys()].sort(
            (a, b) => this.calledFrom(b)[0][1] - this.calledFrom(a)[0][1],
        )[0];
        this.row = state.at >= 0 ? this.code.rowAt(state.at) : ([...this.blamed.keys()][0] ?? busiestCall ?? 0);
        const finding = model.data.findings[state.finding - 1],
            evidence = finding ? evidenceOf(model, finding) : [];
        this.evidenceRows = new Set(evidence.filter(({code}) => code === this.code).map(({row}) => row));
        this.panes.dataset.pane =
            state.pane === 'details' || (state.pane === 'source' && this.hasLines) ? state.pane : '';
        this.drawHeader();
        this.header.querySelector('[aria-current]')?.scrollIntoView({block: 'nearest', inline: 'nearest'});
        fill(
            this.instruction,
            this.code.offsets.length ? [...instructionPanels(this), findingPanel(this, evidence)] : [],
        );
        this.assembly.update();
        this.source.show(this.frame);
    }

    /** @param {string} key */
    onKey(key) {
        const order = [...this.blamed.keys()],
            rank = order.indexOf(this.row);
        if ((key === 'n' || key === 'p') && order.length)
            this.select(order[rank < 0 ? 0 : (rank + (key === 'n' ? 1 : order.length - 1)) % order.length]);
        else if (key === 'Enter') this.follow();
        else if (key === 's') this.page.amend({syntax: this.page.syntax === 'att' ? 'intel' : 'att'});
        else if (this.inspector.contains(document.activeElement) && key !== 'f')
            return scrollByKey(this.inspector, key);
        else
            return (
                (this.source.element === document.activeElement && this.source.onKey(key)) || this.assembly.onKey(key)
            );
        return true;
    }
}
