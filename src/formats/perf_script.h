/*
 * Parses the lines of perf script. Its fields can be chosen, but keep their order:
 *     COMMAND PID/TID [CPU] TIME: PERIOD EVENT: ADDRESS SYMBOL+OFFSET (MODULE)
 * With call stacks, the last three come on lines of their own, one a frame.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What is absent is 0 or NULL. The strings point into the line, which is cut up for them. */
struct perf_script_frame {
    uint64_t address, offset;
    const char *symbol, *module; /* "[unknown]" gives NULL too. */
    bool has_offset, has_module_field;
    bool is_inlined; /* It was inlined into the next frame, which has the same address. */
};

struct perf_script_head {
    const char *command, *event;
    uint32_t pid, tid;
    uint64_t time, period;
    bool has_tid, has_cpu, has_time;
    bool is_aligned; /* An address follows, in exactly the columns that perf gives it. */
    char *rest;      /* This is a frame, a tracepoint's fields, or "". */
};

struct perf_script_source {
    const char *file;
    uint32_t line;
    bool is_inlined; /* With the srcline field, perf says this here, and not in the frame above. */
};

/* These change the line only if they return true. */
bool perf_script_parse_head(char *line, struct perf_script_head *head);
bool perf_script_parse_frame(char *line, struct perf_script_frame *frame);

/* Parses "  file.c:12", which follows a frame if the srcline field was chosen. */
bool perf_script_parse_source(char *line, struct perf_script_source *source);

/* Returns where the sample's own frame starts in the rest of a head, since other fields may come before it. */
char *perf_script_find_frame(char *rest);

/* Tells whether the text starts with the insn, insnlen or register fields. With stacks, they have a line of their own.
 */
bool perf_script_is_later_field(const char *text);
