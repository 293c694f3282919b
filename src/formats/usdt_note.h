/* The notes that <sys/sdt.h> leaves in .note.stapsdt: one for each place where a probe fires. */
#pragma once

#include "base/cursor.h"

/* Strings point into the section. Addresses are as linked. */
struct usdt_note {
    uint64_t address, base, semaphore;
    const char *provider, *name, *arguments;
};

/* Steps to the next well-formed note of a 64-bit file. Returns false at the end, or where the section is damaged. */
bool usdt_note_next(struct cursor *section, struct usdt_note *note);
