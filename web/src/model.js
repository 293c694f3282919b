// The report's data, with what is needed to look things up in it.

import {baseName} from './format.js';
import {obtain, partition} from './lookup.js';
import {Threads} from './threads.js';

/** @typedef {import('./data.js').ReportData} ReportData */
/** @typedef {{index: number, method: string, signature: string, file: string, line: number, bci: number,
 *             bytecode: string, text: import('./data.js').SourceText | undefined}} Frame */

/** What the timeline and the flame graph colour by, from the bottom of a stacked bar up. */
export const GROUPS = [
    {id: 'c2', name: 'C2'},
    {id: 'jit', name: 'JIT'},
    {id: 'c1', name: 'C1'},
    {id: 'interpreter', name: 'interpreter'},
    {id: 'stub', name: 'stubs'},
    {id: 'native', name: 'native'},
    {id: 'kernel', name: 'kernel'},
    {id: 'unknown', name: 'unknown'},
];

/** @param {Frame} frame "HashMap.java:570", or as much of it as is known. */
export function fileAndLine(frame) {
    const file = baseName(frame.file);
    return frame.line ? `${file ? `${file}:` : 'line '}${frame.line}` : file;
}

/** A function, or one compilation of a method. */
export class Code {
    /**
     * @param {ReportData} data
     * @param {number} index
     */
    constructor(data, index) {
        this.index = index;
        this.info = data.codes[index];
        this.name = data.strings[this.info.name];
        this.signature = data.strings[this.info.signature];
        this.source = data.strings[this.info.source];
        const bySource = ['jit', 'runtime'].includes(this.info.kind) && GROUPS.some(({id}) => id === this.source);
        this.group = bySource ? this.source : this.info.kind;
        /** @type {number[]} */
        this.places = [];
        let end = 0;
        this.offsets = this.info.rows.gap.map((gap, row) => {
            const offset = end + gap;
            end = offset + this.info.rows.length[row];
            return offset;
        });
    }

    /** @param {number} offset The row that holds it, or else the one before. */
    rowAt(offset) {
        return Math.max(partition(this.offsets.length, row => this.offsets[row] <= offset) - 1, 0);
    }

    /** @param {number} offset Tells whether the page has an instruction there. */
    holds(offset) {
        const row = this.rowAt(offset);
        return this.offsets[row] <= offset && offset < this.offsets[row] + Math.max(this.info.rows.length[row], 1);
    }

    /**
     * @param {number} row
     * @param {string} syntax
     */
    textAt(row, syntax) {
        return (syntax === 'intel' && this.info.rows.intel[row]) || this.info.rows.att[row] || '';
    }

    /** @param {number} row In hex. */
    bytesAt(row) {
        const {bytes, length} = this.info.rows;
        const start = length.slice(0, row).reduce((sum, each) => sum + each, 0);
        return bytes.slice(2 * start, 2 * (start + length[row]));
    }

    /** A runtime's wrapper of a native method is one too. */
    get isCompilation() {
        return this.source !== 'interpreter' && (this.info.kind === 'jit' || this.info.tier !== undefined);
    }

    /** "L3 OSR #644", or its address. */
    get badge() {
        const {tier, osr, compileId, address} = this.info;
        const parts = [
            tier !== undefined && `L${tier}`,
            osr !== undefined && 'OSR',
            compileId ? `#${compileId}` : address,
        ];
        return parts.filter(Boolean).join(' ');
    }

    /** "level 4, OSR at bci 2, compile id 644", or less. */
    get compilation() {
        const {tier, osr, compileId} = this.info;
        return [
            tier !== undefined && `level ${tier}`,
            osr !== undefined && `OSR at bci ${osr}`,
            compileId && `compile id ${compileId}`,
        ]
            .filter(Boolean)
            .join(', ');
    }
}

export class Model {
    /** @param {ReportData} data */
    constructor(data) {
        this.data = data;
        this.codes = data.codes.map((_, index) => new Code(data, index));
        data.places.code.forEach((code, place) => this.codes[code].places.push(place));
        /** @type {Map<string, Code[]>} */
        this.codesByName = new Map();
        for (const code of this.codes) obtain(this.codesByName, code.name, () => []).push(code);
        /** @type {Map<number, Frame>} */
        this.frames = new Map();
        this.threads = new Threads(data);
        const {thread, from, to} = data.ownFilters;
        /** What a figure is of if the filters do not apply to it. */
        this.whole = thread || from || to ? 'all that the page has' : 'the whole run';
    }

    /** @param {number} index */
    frame(index) {
        const {frames, methods, strings, texts} = this.data,
            method = frames.method[index];
        return obtain(this.frames, index, () => ({
            index,
            method: strings[methods.name[method]],
            signature: strings[methods.signature[method]],
            file: strings[methods.file[method]],
            text: texts[methods.text[method] - 1],
            line: frames.line[index],
            bci: frames.bci[index] - 1,
            bytecode: strings[frames.bytecode[index]],
        }));
    }

    /** @param {number} index A frame, and those that it was inlined into, innermost first. */
    chain(index) {
        const chain = [];
        for (; index; index = this.data.frames.caller[index]) chain.push(this.frame(index));
        return chain;
    }

    /** @type {(a: number, b: number) => boolean} Tells whether two frames are in one inlined call, at any lines. */
    isSameCall(a, b) {
        const [first, second] = [a, b].map(index =>
            this.chain(index)
                .map(({method, signature, line}, depth) => `${method}${signature} ${depth ? line : ''}`)
                .join(),
        );
        return first === second;
    }

    /** @type {(inner: number, frame: number) => number} How far out in an inline chain a frame is, or -1. */
    depthOf(inner, frame) {
        for (let depth = 0; inner; depth++, inner = this.data.frames.caller[inner]) if (inner === frame) return depth;
        return -1;
    }

    /** @param {number} frame An instruction of that frame in the hottest code that has one, and a call if it makes one. */
    instructionOf(frame) {
        const {calls} = this.data;
        const lacksCode = (/** @type {number} */ each) => Number(Boolean(this.codes[calls.code[each]].info.missing));
        const [call] = [...calls.frame.keys()]
            .filter(each => this.depthOf(calls.frame[each], frame) >= 0)
            .sort((a, b) => lacksCode(a) - lacksCode(b) || calls.code[a] - calls.code[b]);
        if (call !== undefined) {
            const code = this.codes[calls.code[call]];
            return {code, row: code.rowAt(calls.offset[call])};
        }
        for (const code of frame ? this.codes : []) {
            const row = code.info.rows.frame.findIndex(inner => this.depthOf(inner, frame) >= 0);
            if (row >= 0) return {code, row};
        }
        return undefined;
    }

    /** @param {number} index The file and line of the innermost frame that has a line, as a lambda's has not. */
    nearestLine(index) {
        return fileAndLine(this.chain(index).find(frame => frame.line) ?? this.frame(index));
    }

    /** @param {Frame} frame */
    lineText(frame) {
        return frame.text?.lines[frame.text.numbers.indexOf(frame.line)] ?? '';
    }

    /** @param {number} place */
    codeOf(place) {
        return this.codes[this.data.places.code[place]];
    }

    /** @param {number} place The method as compiled. In an interpreter, that is the one that it was running. */
    methodOf(place) {
        const {name, signature, source} = this.codeOf(place);
        const outermost = source === 'interpreter' && this.chain(this.data.places.frame[place]).at(-1);
        return outermost ? [outermost.method, outermost.signature] : [name, signature];
    }

    /** @param {number} site */
    outerSite(site) {
        const back = this.data.sites.back[site];
        return back && site - back;
    }

    /**
     * @param {Code} code
     * @param {number} row
     */
    notesAt(code, row) {
        const {noteRow, noteKind, noteText} = code.info.rows,
            notes = [];
        for (let at = partition(noteRow.length, index => noteRow[index] < row); noteRow[at] === row; at++)
            notes.push({kind: this.data.noteKinds[noteKind[at]], text: this.data.strings[noteText[at]]});
        return notes;
    }
}
