// How far an element is scrolled, which belongs in the address only if the reader scrolled it.

export class ScrollPlace {
    /**
     * @param {HTMLElement} element
     * @param {(top: number) => void} note
     */
    constructor(element, note) {
        this.element = element;
        this.placed = 0;
        element.addEventListener('scroll', () => {
            if (element.isConnected && element.scrollTop !== this.placed)
                note(Math.round((this.placed = element.scrollTop)));
        });
    }

    /** @param {number} top */
    moveTo(top) {
        this.element.scrollTop = top;
        this.placed = this.element.scrollTop;
    }
}
