/* What an hs_err file says about where the JVM crashed, apart from its listings. */
#pragma once

#include "import/hotspot/hotspot_store.h"

/* A zeroed struct is a file that is no crash report. */
struct crash_report {
    uint64_t pc, pid;
    char *signal, *frame;
    bool awaits_frame, is_in_dump, is_marked;
    uint64_t dump_start;
    struct buffer dump; /* These are the bytes around the pc. */
};

/* Returns true if the line was about the crash. */
bool crash_report_take_line(struct crash_report *crash, const char *line);

/* Marks the instruction that crashed, if it is in this listing. */
void crash_report_mark(struct crash_report *crash, struct hotspot_listing *listing);

/* Where no listing had that instruction, stores the bytes around it. Then frees the report. */
void crash_report_finish(struct crash_report *crash, struct code_file *file);
