// From the stacks: who calls a piece of code, and what each of its calls leads to.

import {obtain} from './lookup.js';

const ENTERS_KERNEL = /^(syscall|sysenter|int|svc)\t/;
const BREAKS_IN = /^(asm_(exc_|sysvec_|common_interrupt)|el1h_64_)/;
const CALLS_OR_JUMPS = /(^| )(call|jmp|b|bl|blr|br)(q|aaz?|abz?)?\t/;

/**
 * A stack goes on from any instruction that a fault, an interrupt or a signal broke in at.
 * @param {import('./model.js').Code} code
 * @param {number} row
 * @param {import('./model.js').Code} callee
 */
function isCallTo(code, row, callee) {
    const text = code.textAt(row, 'att');
    if (callee.group === 'kernel' && code.group !== 'kernel') return ENTERS_KERNEL.test(text);
    if (BREAKS_IN.test(callee.name)) return false;
    return !text || code.source === 'interpreter' || CALLS_OR_JUMPS.test(text);
}

/**
 * @param {import('./figures.js').Figures} figures
 * @param {import('./model.js').Code} code
 */
export function callsAround({model, pathWeight}, code) {
    const {paths, places, sites, calls} = model.data;
    /** @type {Map<number, number>} By call. */
    const callers = new Map();
    /** @type {Map<number, Map<number, number>>} By the call's row, then by the code called. */
    const callees = new Map();
    /** @type {Map<number, number>} By row. */
    const interruptions = new Map();
    /** @type {(sums: Map<number, number>, key: number, weight: number) => unknown} */
    const add = (sums, key, weight) => sums.set(key, (sums.get(key) ?? 0) + weight);
    pathWeight.forEach((weight, path) => {
        let callee = model.codes[places.code[paths.place[path]]];
        // In a recursion, a sample counts once for each call.
        const seen = new Set();
        for (let site = weight && paths.site[path]; site; site = model.outerSite(site)) {
            const call = sites.call[site],
                caller = model.codes[calls.code[call]];
            if ((callee === code || caller === code) && !seen.has(call)) {
                const row = caller.rowAt(calls.offset[call]),
                    isCall = isCallTo(caller, row, callee);
                if (caller !== code && isCall && !seen.has('caller')) add(callers, call, weight);
                if (caller === code && !isCall) add(interruptions, row, weight);
                if (caller === code && isCall)
                    add(
                        obtain(callees, row, () => new Map()),
                        callee.index,
                        weight,
                    );
                seen.add(caller === code ? call : 'caller');
            }
            callee = caller;
        }
    });
    return {callers, callees, interruptions};
}
