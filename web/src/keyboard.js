// What makes a page usable by keys alone: its own keys, scrolling, and a focus that outlasts a redraw.

const FOCUSABLE = 'a[href], button, input, select, summary, [tabindex="0"]';
const SCROLL_LINE = 40;

/** @param {(key: string) => boolean} handle Gets keys that are not meant for a control. True if it took one. */
export function onPlainKey(handle) {
    addEventListener('keydown', event => {
        const target = /** @type {HTMLElement} */ (event.target);
        const isTyping =
            target.matches('select, input') &&
            !(target.matches('[type=search]') && /^(Arrow(Down|Up)|Page(Down|Up)|Enter)$/.test(event.key));
        const isPressing = target.matches('a, button, summary') && ['Enter', ' '].includes(event.key);
        if (isTyping && event.key === 'Escape') target.blur();
        if (isTyping || isPressing || event.ctrlKey || event.metaKey || event.altKey || target.closest('dialog'))
            return;
        if (handle(event.key)) event.preventDefault();
    });
}

/**
 * Scrolls an element as if it had the focus. False if the key is not one for that.
 * @param {Element} element
 * @param {string} key
 */
export function scrollByKey(element, key) {
    const page = element.clientHeight - SCROLL_LINE;
    const distance = new Map([
        ['j', SCROLL_LINE],
        ['ArrowDown', SCROLL_LINE],
        ['k', -SCROLL_LINE],
        ['ArrowUp', -SCROLL_LINE],
        [' ', page],
        ['PageDown', page],
        ['PageUp', -page],
        ['End', element.scrollHeight],
        ['Home', -element.scrollHeight],
    ]).get(key);
    element.scrollTop += distance ?? 0;
    return distance !== undefined;
}

/** @param {HTMLElement} list After keys have moved its cursor, Enter is to open that row, and not press a button. */
export function takeFocus(list) {
    if (!document.activeElement?.matches('input')) list.focus({preventScroll: true});
}

/**
 * A redraw replaces elements. If the focused one goes, the one in its place gets the focus, or else the view does.
 * @param {() => HTMLElement} redraw It returns the view's main element.
 */
export function keepingFocus(redraw) {
    const before = document.activeElement,
        label = before?.matches(':focus-visible') && before.parentElement?.closest('[aria-label]')?.ariaLabel;
    const peers = () => {
        const group = [...document.querySelectorAll('[aria-label]')].find(each => each.ariaLabel === label);
        return /** @type {HTMLElement[]} */ ([...(group?.querySelectorAll(FOCUSABLE) ?? [])]);
    };
    const place = label ? peers().findIndex(peer => peer === before) : -1;
    const main = redraw();
    if (document.activeElement === document.body) (peers()[place] ?? main).focus({preventScroll: true});
}
