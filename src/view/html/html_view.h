/* The state that the parts of the HTML report share. The page adds up the samples itself, so that it can filter them.
 */
#pragma once

#include "analyze/model/report.h"
#include "view/html/html_page.h"
#include "view/html/html_table.h"

struct html_source {
    const struct source_file *file;
    bool *is_shown; /* It has a flag for each line. */
};

struct html_view {
    const struct report *report;
    struct json json;
    struct arena arena; /* The strings are interned here. */
    name_vector strings;
    struct html_table methods, frames, addresses;
    struct map string_indexes, method_indexes, frame_indexes;
    struct map code_numbers, source_numbers; /* A number is an index plus 1. */
    uint32_t *path_addresses;                /* For each call path, this is the index of its row in `addresses`. */
    VECTOR(struct html_source) sources;
    size_t source_size;
};
