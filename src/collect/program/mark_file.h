/* The file that $HOTASM_MARKS names, followed as the program appends to it. */
#pragma once

#include "base/map.h"
#include "collect/program/launch.h"
#include "collect/program/workspace.h"
#include "formats/marks.h"
#include "recording/diagnostic_kinds.h"

#define MARKS_VARIABLE "HOTASM_MARKS"

/* All zeros is a file that has no marks. */
struct mark_file {
    char *path;
    int fd;
    bool is_ours;
    const struct workspace *workspace; /* The file is in this, if it is ours. */
    uint64_t opened_at, consumed, discarded;
    uint64_t mistimed; /* This counts the marks that were dropped because their time cannot be on our clock. */
    struct mark_parser parser;

    uint8_t tail[64]; /* These are the last bytes that were consumed. */
    size_t tail_size;
    uint64_t rewrites; /* This counts how often reading had to start over. */
    bool was_replaced, had_no_room;
    /* The first marks are remembered with the version of the file that had them, and later ones only by their time. */
    struct map versions_by_mark;
    uint64_t latest_forgotten, forgotten_before_rewrite;
};

/*
 * Creates the file in the workspace. Under another hotasm, it follows that one's file instead, so that both see the
 * marks.
 */
struct error *mark_file_open(struct mark_file *file, const struct workspace *workspace);

/* Tells the program where the file is. */
void mark_file_announce(const struct mark_file *file, struct launch_plan *plan);

/* Visits the marks that have been added. `is_last` also takes an unfinished line. */
void mark_file_drain(struct mark_file *file, bool is_last, mark_visitor *visit, void *context);

typedef void problem_visitor(void *context, enum diagnostic_kind kind, const char *message);

/* Describes the lines that had to be skipped, and what may have cost others. */
void mark_file_visit_problems(const struct mark_file *file, problem_visitor *visit, void *context);

void mark_file_close(struct mark_file *file);
