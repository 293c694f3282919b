// Unpacks the data that is in the page, and shows it.

import {el} from './dom.js';
import {ReportPage} from './report_page.js';
import {followSystemTheme} from './shell.js';

async function unpackData() {
    const packed = atob(document.getElementById('data')?.textContent ?? ''),
        bytes = new Uint8Array(packed.length);
    for (let at = 0; at < packed.length; at++) bytes[at] = packed.charCodeAt(at);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

export async function main() {
    followSystemTheme();
    try {
        new ReportPage(await unpackData());
    } catch (error) {
        document.body.replaceChildren(
            el(
                'p',
                'empty',
                `This report cannot be shown (${error}). It needs a browser of 2023 or later, and a whole copy of the file.`,
            ),
        );
        throw error;
    }
}
