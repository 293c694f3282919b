/* Parses a perf map, one line at a time: "START SIZE NAME", with the numbers in hexadecimal. */
#pragma once

#include "formats/code_load.h"

enum { PERF_MAP_LINE_LIMIT = 1 << 20 };

enum perf_map_line { PERF_MAP_CODE, PERF_MAP_NOTHING, PERF_MAP_BAD };

/* Parses a line that has no white space at its end. The load points into it, and has no time and no bytes. */
enum perf_map_line perf_map_parse_line(const char *line, struct code_load *load);

/* Returns the pid in a path that ends in perf-PID.map, or 0. */
uint32_t perf_map_pid_in_path(const char *path);

/* A zeroed struct is the start of a file. */
struct perf_map {
    uint64_t lines, bad_lines, first_bad_line;
    bool is_in_long_line, is_after_return;
    struct buffer name;
};

/*
 * Takes lines from `input` up to the next that describes code, and counts the bad ones. Returns false if there is none;
 * what is then left of `input` is an unfinished line, unless the input `is_whole`. The load has no time and no bytes,
 * and is valid until the next call.
 */
bool perf_map_next(struct perf_map *map, struct cursor *input, bool is_whole, struct code_load *load);

void perf_map_free(struct perf_map *map);
