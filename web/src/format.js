// Numbers and names as text, spelt as in the text report.

import {el} from './dom.js';

/** @param {number} number */
export function formatCount(number) {
    return Math.round(number).toLocaleString('en-US');
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
    return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} share From 0 to 1. It is never a flat 0 or 100 for what is only close to it. */
export function formatShare(share) {
    if (share > 0 && share < 0.0005) return '<0.1%';
    return share < 1 && share >= 0.9995 ? '>99.9%' : `${(100 * share).toFixed(1)}%`;
}

/** @param {number} nanoseconds */
export function formatDuration(nanoseconds) {
    if (nanoseconds < 1e-9) return '0 s';
    const scale = [1e9, 1e6, 1e3].findIndex(unit => nanoseconds >= unit * 0.9995);
    const value = scale < 0 ? nanoseconds : nanoseconds / 10 ** (9 - 3 * scale);
    return `${value >= 999.5 ? formatCount(value) : Number(value.toPrecision(3))} ${['ns', 's', 'ms', 'µs'][scale + 1]}`;
}

/** @param {number} offset */
export function formatOffset(offset) {
    return `+0x${offset.toString(16).padStart(2, '0')}`;
}

/** @param {string} path */
export function baseName(path) {
    return path.slice(path.lastIndexOf('/') + 1);
}

/** @param {string} name A JVM's package, or "". */
function packageOf(name) {
    return name.match(/^[\w$.]*\.(?=[^.\s]*::)/)?.[0] ?? '';
}

/** @param {string} name "HashMap::get" for "java.util.HashMap::get". A lambda loses its address. */
export function withoutPackage(name) {
    return name.slice(packageOf(name).length).replace(/\/0x[\da-f]+(?=::)/, '');
}

/** @type {Record<string, string>} */
const PRIMITIVES = {B: 'byte', C: 'char', D: 'double', F: 'float', I: 'int', J: 'long', S: 'short', Z: 'boolean'};

/** @param {string} signature "(int[], String)" for the JVM's "([ILjava/lang/String;)V". Any other stays as it is. */
export function readableSignature(signature) {
    const parameters = signature.match(/^\(([^)\s]*)\)\[*(?:[BCDFIJSZV]|L[^;]+;)$/)?.[1];
    if (parameters === undefined) return signature;
    const types = [...parameters.matchAll(/(\[*)(?:L([^;]+);|(.))/g)].map(
        ([, dimensions, name, letter]) => (name ? baseName(name) : PRIMITIVES[letter]) + '[]'.repeat(dimensions.length),
    );
    return `(${types.join(', ')})`;
}

/**
 * A method's name, whose package gives way first when there is no room.
 * @param {string} name
 * @param {string} signature
 */
export function methodLabel(name, signature = '') {
    return el(
        'span',
        {class: 'method', title: name + signature},
        packageOf(name) && el('span', 'package', packageOf(name)),
        el('span', 'name', withoutPackage(name)),
        signature && el('span', 'signature', readableSignature(signature)),
    );
}

/**
 * A share as a number on a bar. The bar carries the meaning, and colour only adds to it.
 * @param {number} share
 * @param {number} largest The share that fills the bar.
 */
export function heatCell(share, largest) {
    const heat = largest ? Math.min(share / largest, 1) : 0;
    return el(
        'span',
        {class: share ? 'heat' : 'heat cold', style: share ? `--heat:${heat.toFixed(3)}` : undefined},
        share ? formatShare(share) : '',
    );
}
