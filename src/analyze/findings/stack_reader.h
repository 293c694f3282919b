/* Steps through the frames of some samples: those inlined at their instruction, and then those of any callers. */
#pragma once

#include "analyze/findings/search.h"

struct stack_reader {
    const struct finding_search *search;
    struct caller_walk walk;
    struct code_line next;
};

struct stack_reader stack_reader_of_piece(const struct finding_search *search, const struct time_piece *piece);
struct stack_reader stack_reader_of_path(const struct finding_search *search, const struct call_path *path);

/* Gives the next frame outwards. Returns false at the end. */
bool stack_reader_next(struct stack_reader *reader, struct code_line *line);

bool line_is_programs_own(const struct finding_search *search, struct code_line line);

/* Reads up to the innermost line of the program's own and returns it, or all NULL. */
struct code_line stack_reader_find_own(struct stack_reader reader);

/* Tells whether a frame inside that line has a method that matches one of the globs. */
bool stack_reader_passes(struct stack_reader reader, const char *const *globs);
