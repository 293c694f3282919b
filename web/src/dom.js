// Builds elements. A string is always text, never markup.

/** @typedef {Node | string | null | false | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes | string} attributes A string is the class. A function listens for the event of that name.
 * @param {Child[]} children
 */
function dress(element, attributes, children) {
    for (const [name, value] of Object.entries(typeof attributes === 'string' ? {class: attributes} : attributes)) {
        if (typeof value === 'function') element.addEventListener(name, value);
        else if (value !== undefined && value !== false && value !== '') element.setAttribute(name, String(value));
    }
    return fill(element, children);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Child[]} children
 */
export function fill(element, children) {
    element.replaceChildren();
    for (const child of children) if (child) element.append(child);
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes | string} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
    return dress(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
    return dress(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {Record<string, unknown>} conditions The names whose values are true. */
export function classes(conditions) {
    return Object.keys(conditions)
        .filter(name => conditions[name])
        .join(' ');
}

/**
 * Buttons of which one is pressed.
 * @param {string} label
 * @param {[string, string][]} choices Values, and what they are called.
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function segments(label, choices, chosen, choose) {
    return el(
        'div',
        {class: 'segments', role: 'group', 'aria-label': label},
        ...choices.map(([value, name]) =>
            el('button', {'aria-pressed': String(value === chosen), click: () => choose(value)}, name),
        ),
    );
}

/**
 * @param {string} title
 * @param {Child} aside
 * @param {Child[]} children
 */
export function card(title, aside, ...children) {
    return el(
        'section',
        {class: 'card', 'aria-label': title},
        el('header', {}, el('h2', {}, title), aside),
        ...children,
    );
}
