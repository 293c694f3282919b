/* The HTML report's strings, methods and frames, each stored once. */
#include "view/html/html_parts.h"

enum { METHOD_TEXT = 3 };

uint64_t html_table_add_row(struct html_table *to, const uint64_t *values)
{
    for (size_t i = 0; to->names[i]; i++)
        vector_push(&to->columns[i], values[i]);
    return to->columns->count - 1;
}

void html_table_write_members(struct json *json, struct html_table *from)
{
    for (size_t i = 0; from->names[i]; i++) {
        html_write_column(json, from->names[i], &from->columns[i]);
        vector_free(&from->columns[i]);
    }
}

void html_table_write(struct json *json, const char *key, struct html_table *from)
{
    json_open(json, key, '{');
    html_table_write_members(json, from);
    json_close(json, '}');
}

uint64_t html_string(struct html_view *view, const char *text)
{
    text = arena_intern(&view->report->profile->arena, text);
    uint64_t index = map_get(&view->string_indexes, (uintptr_t)text, 0);
    if (text && !index) {
        vector_push(&view->strings, text);
        map_set(&view->string_indexes, (uintptr_t)text, 0, index = view->strings.count);
    }
    return index;
}

static uint64_t method_index(struct html_view *view, const struct frame *frame)
{
    uint64_t name = html_string(view, frame->method), signature = html_string(view, frame->signature);
    uint64_t file = html_string(view, frame->file),
             index = map_get(&view->method_indexes, name << 32 | signature, file);
    if (!index) {
        index = html_table_add(&view->methods, name, signature, file, 0);
        map_set(&view->method_indexes, name << 32 | signature, file, index);
    }
    return index;
}

uint64_t html_frame(struct html_view *view, const struct code *code, const struct frame *frame)
{
    if (!frame)
        return 0;
    uint64_t caller = html_frame(view, code, frame->caller), method = method_index(view, frame);
    uint64_t bci = frame->bci < 0 ? 0 : (uint64_t)frame->bci + 1;
    uint64_t index = map_get(&view->frame_indexes, caller << 32 | method, bci << 32 | frame->line);
    if (!index) {
        index = html_table_add(&view->frames, method, frame->line, bci, html_string(view, frame->bytecode), caller);
        uint64_t *text = &view->methods.columns[METHOD_TEXT].items[method], found = html_source(view, code, frame);
        *text = *text ? *text : found;
        map_set(&view->frame_indexes, caller << 32 | method, bci << 32 | frame->line, index);
    }
    return index;
}

void html_write_names(struct html_view *view)
{
    struct json *json = &view->json;
    html_table_write(json, "methods", &view->methods);
    html_table_write(json, "frames", &view->frames);
    json_open(json, "strings", '[');
    json_string(json, NULL, "");
    vector_each (text, &view->strings)
        html_write_text(json, NULL, *text);
    json_close(json, ']');
}
