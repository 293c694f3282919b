/* Small string helpers, and the one place that decides what is valid and printable text. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

#define CODE_POINT_INVALID UINT32_MAX

/* These two treat NULL as "". */
int text_compare(const char *a, const char *b);
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/*
 * Matches a glob with `*` and `?` only: brackets and backslashes are common in method names, so they match themselves.
 */
bool text_matches(const char *glob, const char *text);

/* Makes a list of strings that ends with NULL. */
#define TEXT_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Tells whether any glob of such a list matches. */
bool text_matches_any(const char *const *globs, const char *text);

/* Returns where a Java name such as "a.b.Map$Entry::get" goes on after its package. It reads up to `length` bytes. */
const char *text_skip_package(const char *name, size_t length);

/* Decodes one UTF-8 sequence and steps over it. A bad one gives CODE_POINT_INVALID and a step of one byte. */
uint32_t text_next(const char **text);

/* Returns false for controls, invalid bytes and the characters that reorder a line. */
bool code_point_is_printable(uint32_t code_point);

/* Appends `text`, and escapes all that a terminal could act on. With `ascii`, it also escapes all that is not ASCII. */
void text_add_printable(struct buffer *out, const char *text, bool ascii);

/* Appends `word` as a POSIX shell would need it. */
void text_add_shell_word(struct buffer *out, const char *word);

/* Returns the number of insertions, deletions, replacements and swaps between two names, ignoring case. */
size_t text_distance(const char *a, const char *b);

/* Finds what a misspelt `word` most likely meant: offer every candidate, then read `best`, which may be NULL. */
struct nearest {
    const char *word, *best;
    size_t distance;
};
void nearest_offer(struct nearest *nearest, const char *candidate);

struct short_text {
    char text[32];
};

/* Formats a number as "1,234,567". */
struct short_text text_count(uint64_t number);

/* Formats a share as "12.3%", and never as a flat 0 or 100 if it is only close to that. */
struct short_text text_share(double part, double whole);

/* Formats a duration as "1.23 s", "45.6 ms" or "789 us". */
struct short_text text_duration(double nanoseconds);

/* Formats an estimated size as "512 B", "1.5 KiB" or "64 MiB". */
struct short_text text_size(uint64_t bytes);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
