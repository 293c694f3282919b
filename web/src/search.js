// What a search finds. A name may be typed as the page shows it, as the JVM spells it, or as Java does.

import {el} from './dom.js';
import {readableSignature, withoutPackage} from './format.js';

/** @param {string} text */
function searchable(text) {
    return text.toLowerCase().replace(/::|\$/g, '.');
}

/** @param {string} search The result tells whether a text has each of its words. */
export function matcherOf(search) {
    const words = searchable(search).split(/\s+/).filter(Boolean);
    return (/** @type {string} */ text) => {
        const plain = searchable(text);
        return words.every(word => plain.includes(word));
    };
}

/** @param {string} name */
export function spellingsOf(name, signature = '') {
    const readable = readableSignature(signature);
    return `${name}${signature} ${name}${readable} ${withoutPackage(name)}${readable}`;
}

/** @param {(search: string) => void} take */
export function searchBox(take) {
    const input = el('input', {type: 'search', placeholder: 'Search', 'aria-label': 'Search'});
    input.addEventListener('input', () => take(input.value));
    return input;
}
