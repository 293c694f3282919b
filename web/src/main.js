// Unpacks the data that is in the page, and shows it.

import {DiffPage} from './diff_page.js';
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
        const data = await unpackData();
        if (data.page === 'diff') new DiffPage(data);
        else new ReportPage(data);
    } catch (error) {
        document.body.replaceChildren(
            el(
                'p',
                'empty',
                `This page cannot be shown (${error}). It needs a whole file, and a browser of 2023 or later.`,
            ),
        );
        throw error;
    }
}
