// Draws on a canvas in the style sheet's colours.

export class Pen {
    /**
     * @param {CanvasRenderingContext2D} context
     * @param {CSSStyleDeclaration} style
     */
    constructor(context, style) {
        this.context = context;
        this.style = style;
        this.colour = '';
    }

    /** @param {string} colour */
    dip(colour, opacity = 1) {
        if (colour !== this.colour) this.context.fillStyle = this.style.getPropertyValue(`--${(this.colour = colour)}`);
        this.context.globalAlpha = opacity;
    }

    /** @type {(colour: string, x: number, y: number, width: number, height: number, opacity?: number) => void} */
    box(colour, x, y, width, height, opacity = 1) {
        this.dip(colour, opacity);
        this.context.fillRect(x, y, width, height);
    }

    /** @type {(text: string, x: number, y: number, alignment: CanvasTextAlign) => void} */
    label(text, x, y, alignment) {
        this.dip('muted');
        this.context.textAlign = alignment;
        this.context.fillText(text, x, y, alignment === 'right' ? x - 2 : undefined);
    }
}
