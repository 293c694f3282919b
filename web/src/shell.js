// What every page has: the bar at the top, the theme, the list of keys and the diagnostics.

import {el, svg} from './dom.js';
import {onPlainKey} from './keyboard.js';

/** @param {boolean} isDark */
function setTheme(isDark) {
    document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
    dispatchEvent(new Event('theme'));
}

function toggleTheme() {
    setTheme(document.documentElement.dataset.theme !== 'dark');
}

export function followSystemTheme() {
    const wish = matchMedia('(prefers-color-scheme: dark)');
    wish.addEventListener('change', () => setTheme(wish.matches));
    setTheme(wish.matches);
}

/** Three lines of a listing, with their heat. */
function logo() {
    const line = (/** @type {number} */ y, /** @type {number} */ width, /** @type {number} */ opacity) =>
        svg('rect', {x: 5, y, width, height: 3, rx: 1.5, fill: '#fff', opacity});
    return svg(
        'svg',
        {viewBox: '0 0 24 24', width: 24, height: 24, 'aria-hidden': 'true'},
        svg('rect', {width: 24, height: 24, rx: 6, fill: '#f0590c'}),
        line(5.5, 6, 0.65),
        line(10.5, 14, 1),
        line(15.5, 9, 0.65),
    );
}

/**
 * @param {string} title
 * @param {Element | null} tabs
 * @param {[string, string][]} keys Each key, and what it does.
 */
export function topBar(title, tabs, keys) {
    document.title = `${title} · hotasm`;
    /** @type {HTMLDialogElement} */
    const help = el(
        'dialog',
        {class: 'help', 'aria-label': 'List of keys', click: () => help.close()},
        el('h2', {}, 'Keys'),
        el(
            'dl',
            {},
            ...[...keys, ['t', 'Light or dark'], ['?', 'This list']].flatMap(([names, effect]) => [
                el('dt', {}, ...names.split(' ').map(name => el('kbd', {}, name))),
                el('dd', {}, effect),
            ]),
        ),
    );
    onPlainKey(key => {
        if (key === 't') toggleTheme();
        if (key === '?') help.showModal();
        return key === 't' || key === '?';
    });
    const halfMoon = svg(
        'svg',
        {viewBox: '0 0 16 16', width: 15, height: 15, 'aria-hidden': 'true'},
        svg('circle', {cx: 8, cy: 8, r: 6.5, fill: 'none', stroke: 'currentColor', 'stroke-width': 1.5}),
        svg('path', {d: 'M8 1.5a6.5 6.5 0 0 1 0 13z', fill: 'currentColor'}),
    );
    return el(
        'header',
        'top',
        el('h1', {}, logo(), 'hotasm'),
        tabs,
        el('code', {class: 'command', title}, title),
        el(
            'button',
            {class: 'icon', title: 'Light or dark (t)', 'aria-label': 'Light or dark', click: toggleTheme},
            halfMoon,
        ),
        el('button', {class: 'icon', title: 'Keys (?)', 'aria-label': 'Keys', click: () => help.showModal()}, '?'),
        help,
    );
}

/** @param {import('./data.js').Diagnostic[]} diagnostics */
export function diagnosticList(diagnostics) {
    return (
        diagnostics.length > 0 &&
        el(
            'ul',
            {class: 'diagnostics', 'aria-label': 'Diagnostics'},
            ...diagnostics.map(({code, message}) => el('li', {}, el('code', {}, code), el('span', {}, message))),
        )
    );
}

/**
 * @param {string} label
 * @param {string} value
 * @param {string} detail
 */
export function tile(label, value, detail) {
    return el(
        'div',
        {class: 'tile', role: 'group', 'aria-label': label},
        el('span', 'label', label),
        el('strong', {}, value),
        el('span', 'detail', detail),
    );
}
