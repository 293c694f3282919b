/* What the files of the HTML report share. The page adds up the samples itself, so that it can filter them. */
#pragma once

#include "analyze/source/origins.h"
#include "analyze/source/source_text.h"
#include "view/html/html_page.h"

/* A table that is kept as columns. Start with all zeros but for the names, which end with NULL. */
enum { HTML_COLUMN_LIMIT = 7 };
struct html_table {
    const char *names[HTML_COLUMN_LIMIT + 1];
    html_column columns[HTML_COLUMN_LIMIT];
};

/* Adds a row, and returns its index. */
#define html_table_add(table, ...) html_table_add_row(table, (const uint64_t[HTML_COLUMN_LIMIT]){__VA_ARGS__})
uint64_t html_table_add_row(struct html_table *to, const uint64_t *values);

/* As members of the object that is open. It frees the columns. */
void html_table_write_members(struct json *json, struct html_table *from);
void html_table_write(struct json *json, const char *key, struct html_table *from);

struct html_source {
    const struct source_file *file;
    bool *is_shown; /* For each line. */
};

struct html_view {
    struct report *report;
    struct json json;
    name_vector strings;
    struct html_table methods, frames, places, calls;
    struct map string_indexes, method_indexes, frame_indexes;
    struct map code_indexes, call_indexes; /* Each plus 1. */
    uint32_t *path_places;
    VECTOR(struct html_source) sources;
    struct map source_numbers;
    size_t source_size;
};

/* Each returns an index into what html_write_names writes. NULL is 0. */
uint64_t html_string(struct html_view *view, const char *text);
uint64_t html_frame(struct html_view *view, const struct code *code, const struct frame *frame);

/* Takes the frame's line into the page. Returns the number of its file, or 0 if that was not found. */
uint64_t html_source(struct html_view *view, const struct code *code, const struct frame *frame);

/* In this order. */
void html_write_codes(struct html_view *view);
void html_write_samples(struct html_view *view);
void html_write_sources(struct html_view *view);
void html_write_names(struct html_view *view);
