#include "view/html/html_names.h"

#include "view/html/html_source.h"

/* This column of the methods holds the number of each one's source file. */
enum { METHOD_TEXT = 3 };

uint64_t html_string(struct html_view *view, const char *text)
{
    text = arena_intern(&view->arena, text);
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

uint64_t html_frame(struct html_view *view, const struct frame *frame)
{
    if (!frame)
        return 0;
    uint64_t caller = html_frame(view, frame->caller), method = method_index(view, frame);
    uint64_t bci = frame->bci < 0 ? 0 : (uint64_t)frame->bci + 1;
    uint64_t index = map_get(&view->frame_indexes, caller << 32 | method, bci << 32 | frame->line);
    if (!index) {
        index = html_table_add(&view->frames, method, frame->line, bci, html_string(view, frame->bytecode), caller);
        uint64_t *text = &view->methods.columns[METHOD_TEXT].items[method], found = html_source(view, frame);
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
