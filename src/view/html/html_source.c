#include "view/html/html_source.h"

/* Frames come hottest code first. They get context until the page has this much text, and then their own line. */
enum { CONTEXT_LINES = 15, CONTEXT_SIZE = 600 << 10, TEXT_SIZE = 1200 << 10, LINE_LENGTH_LIMIT = 300, TAB_WIDTH = 4 };
enum { COMPANION_CONTEXT_SIZE = 50 << 10 };

uint64_t html_source(struct html_view *view, const struct frame *frame)
{
    const struct source_file *file = frame->source;
    if (!file)
        return 0;
    uint64_t number = map_get(&view->source_numbers, (uintptr_t)file, 0);
    if (!number) {
        vector_push(&view->sources, {.file = file, .is_shown = memory_zeroed(file->line_count, sizeof(bool))});
        map_set(&view->source_numbers, (uintptr_t)file, 0, number = view->sources.count);
    }
    bool *is_shown = view->sources.items[number - 1].is_shown;
    size_t room = view->report->options.is_companion ? COMPANION_CONTEXT_SIZE : CONTEXT_SIZE;
    size_t context = view->source_size < room ? CONTEXT_LINES : 0, own = frame->line - 1;
    size_t end = view->source_size < TEXT_SIZE ? MIN(own + context + 1, file->line_count) : 0;
    for (size_t i = own - MIN(own, context); i < end; i++) {
        view->source_size += is_shown[i] ? 0 : strnlen(file->lines[i], LINE_LENGTH_LIMIT);
        is_shown[i] = true;
    }
    return number;
}

static void write_line(struct json *json, const char *line)
{
    AUTO(buffer_free) struct buffer text = {0};
    for (; *line && (text.size < LINE_LENGTH_LIMIT || (*line & 0xc0) == 0x80); line++) {
        if (*line == '\t')
            buffer_printf(&text, "%*s", (int)(TAB_WIDTH - text.size % TAB_WIDTH), "");
        else
            buffer_add_byte(&text, (uint8_t)*line);
        if (text.size > (size_t)2 * LINE_LENGTH_LIMIT)
            break;
    }
    buffer_print(&text, *line ? "…" : "");
    html_write_text(json, NULL, buffer_text(&text));
}

void html_write_sources(struct html_view *view)
{
    struct json *json = &view->json;
    json_open(json, "texts", '[');
    vector_each (source, &view->sources) {
        AUTO(vector_free) html_column numbers = {0};
        json_open(json, NULL, '{');
        html_write_text(json, "path", source->file->path);
        json_boolean(json, "isNewer", source->file->is_newer);
        json_open(json, "lines", '[');
        for (size_t i = 0; i < source->file->line_count; i++) {
            if (!source->is_shown[i])
                continue;
            vector_push(&numbers, i + 1);
            write_line(json, source->file->lines[i]);
        }
        json_close(json, ']');
        html_write_column(json, "numbers", &numbers);
        json_close(json, '}');
        free(source->is_shown);
    }
    json_close(json, ']');
}
