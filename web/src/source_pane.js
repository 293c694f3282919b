// The source beside the listing. A line's heat includes what was inlined at it.

import {CODE_ROW_HEIGHT} from './assembly_pane.js';
import {classes, el, fill} from './dom.js';
import {baseName, heatCell, withoutPackage} from './format.js';
import {Scroller} from './scroller.js';

/** @typedef {import('./model.js').Frame} Frame */

const KEYWORDS =
    'abstract|auto|boolean|break|byte|case|catch|char|class|const|continue|default|do|double|else|enum|' +
    'extends|false|final|finally|float|fn|for|func|function|goto|if|implements|import|inline|instanceof|int|' +
    'interface|let|long|new|null|package|private|protected|public|return|short|sizeof|static|struct|switch|' +
    'synchronized|this|throw|throws|true|try|typedef|unsigned|var|void|volatile|while';
const TOKEN_CLASSES = ['comment', 'literal', 'keyword'];

/** @param {string} text One line of a language in C's family. It knows nothing of the lines before. */
function colouredSource(text) {
    const pattern = new RegExp(
        String.raw`(//.*|/\*.*?(?:\*/|$)|^\s*\*(?:[\s/].*|$))|` +
            String.raw`("(?:\\.|[^"\\])*"|\b\d[\w.]*)|\b(${KEYWORDS})\b`,
    );
    return text
        .split(pattern)
        .map((token, index) => (token && index % 4 ? el('span', TOKEN_CLASSES[(index % 4) - 1], token) : token));
}

/**
 * @param {Frame} a
 * @param {Frame} b
 */
export function inSameFile(a, b) {
    return a.file === b.file && a.text === b.text && (Boolean(a.file) || a.method === b.method);
}

export class SourcePane {
    /** @param {import('./code_view.js').CodeView} view */
    constructor(view) {
        this.view = view;
        /** @type {{number: number, text: string}[]} A number of 0 stands for lines that the page does not have. */
        this.lines = [];
        /** @type {Map<number, string>} The methods that have instructions on each line. */
        this.compiled = new Map();
        /** @type {Map<number, import('./figures.js').Sum>} */
        this.sums = new Map();
        this.hottest = 0;
        /** @type {Frame | undefined} */
        this.shown = undefined;
        this.scroller = new Scroller('Source', CODE_ROW_HEIGHT, index => this.lineElement(this.lines[index]));
        this.element = this.scroller.element;
        this.element.classList.add('text');
    }

    /** @param {Frame} frame */
    layOut(frame) {
        const {
            code,
            page: {model, figures},
        } = this.view;
        const framesHere = (/** @type {number} */ index) =>
            model.chain(index).filter(each => each.line && inSameFile(each, frame));
        this.shown = frame;
        this.compiled = new Map(
            [...new Set(code.info.rows.frame)].flatMap(framesHere).map(each => [each.line, each.method]),
        );
        this.sums = figures.sumBy(
            place => [...new Set(framesHere(model.data.places.frame[place]).map(each => each.line))],
            code.places,
        );
        this.hottest = figures.share([...this.sums.values()][0]);
        const texts = new Map(frame.text?.numbers.map((number, index) => [number, frame.text?.lines[index]]));
        const numbers = [...new Set([...texts.keys(), ...this.compiled.keys()])].sort((a, b) => a - b);
        this.lines = numbers.flatMap((number, index) => [
            ...(frame.text && number > (numbers[index - 1] ?? 0) + 1 ? [{number: 0, text: ''}] : []),
            {number, text: texts.get(number) ?? ''},
        ]);
        const remark = frame.text
            ? frame.text.isNewer && 'changed since the recording'
            : frame.file && 'no text: see --source-path';
        fill(this.scroller.head, [
            el(
                'div',
                {class: 'file', title: frame.text?.path ?? frame.file},
                el('b', {}, baseName(frame.file) || (numbers.length ? 'Lines' : 'No line information here')),
                remark && el('span', frame.text ? 'warning' : '', remark),
            ),
        ]);
        this.scroller.draw(this.lines.length);
    }

    /** @param {Frame} frame */
    show(frame) {
        // A few instructions without lines should not blank the file.
        if (!this.shown || (frame.line && !inSameFile(frame, this.shown))) this.layOut(frame);
        const index = this.lines.findIndex(line => line.number && line.number === frame.line);
        if (index >= 0) this.scroller.reveal(index);
        else this.scroller.draw();
    }

    /** @param {number} number */
    selectLine(number) {
        const {shown} = this;
        this.view.selectWhere(frame => frame.line === number && shown !== undefined && inSameFile(frame, shown));
    }

    /** @param {string} key The cursor moves among the lines that have instructions. */
    onKey(key) {
        const numbers = [...this.compiled.keys()].sort((a, b) => a - b),
            moved = this.scroller.move(key, numbers.indexOf(this.view.frame.line));
        if (moved >= 0) this.selectLine(numbers[Math.min(moved, numbers.length - 1)]);
        return moved >= 0;
    }

    /** @param {{number: number, text: string}} line */
    lineElement({number, text}) {
        const {view, shown} = this,
            method = this.compiled.get(number);
        if (!number || !shown) return el('div', 'row gap', el('span'), el('span', 'number', '⋯'));
        const isSelected = number === view.frame.line && inSameFile(view.frame, shown);
        return el(
            'div',
            {
                class: classes({row: true, compiled: method, selected: isSelected}),
                'data-line': number,
                click: () => method && this.selectLine(number),
            },
            heatCell(view.page.figures.share(this.sums.get(number)), this.hottest),
            el('span', 'number', String(number)),
            el(
                'span',
                'line',
                ...(text ? colouredSource(text) : [method && el('span', 'comment', withoutPackage(method))]),
            ),
        );
    }
}
