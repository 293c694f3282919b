#include "view/html/html_codes.h"

#include "view/html/html_listing.h"
#include "view/html/html_names.h"

#include <inttypes.h>

static void add_addresses(struct html_view *view, const struct code *code, uint64_t index)
{
    const struct calls *calls = &view->report->profile->calls;
    AUTO(map_free) struct map known = {0};
    for (const struct call_path *path = NULL; (path = calls_next_path(calls, code, path));) {
        const struct path_blame *blame = &view->report->path_blames[path - calls->paths.items];
        const uint64_t parts[] = {path->offset,     blame->offset,    blame->is_uncertain,
                                  blame->time.kind, blame->time.part, blame->filtered_time.kind};
        uint64_t address = hash_bytes(parts, sizeof parts), number = map_get(&known, address, (uintptr_t)blame->frame);
        if (!number) {
            number = 1 + html_table_add(&view->addresses, index, path->offset, blame->offset, blame->is_uncertain,
                                        html_frame(view, blame->frame), blame->time.kind, blame->filtered_time.kind,
                                        blame->time.part);
            map_set(&known, address, (uintptr_t)blame->frame, number);
        }
        view->path_addresses[path - calls->paths.items] = (uint32_t)number - 1;
    }
}

static void write_identity(struct html_view *view, const struct code *code)
{
    struct json *json = &view->json;
    AUTO_FREE char *address = string_format("0x%" PRIx64, code->address);
    json_integer(json, "name", html_string(view, code->name));
    json_integer(json, "signature", html_string(view, code->signature));
    json_integer(json, "source", html_string(view, code->origin));
    json_string(json, "kind", code_kind_name(code->kind));
    json_string(json, "address", address);
    json_integer(json, "size", code->size);
    if (code->flags & CODE_HAS_TIER)
        json_integer(json, "tier", code->tier);
    if (code->compile_id)
        json_integer(json, "compileId", code->compile_id);
    if (code->flags & CODE_OSR)
        json_integer(json, "osr", code->osr_bci);
    if (code->missing)
        json_integer(json, "missing", html_string(view, code->missing));
}

void html_write_codes(struct html_view *view)
{
    json_open(&view->json, "codes", '[');
    vector_each (excerpt, &view->report->excerpts) {
        uint64_t index = view->code_numbers.count;
        add_addresses(view, excerpt->code, index);
        map_set(&view->code_numbers, excerpt->code->number, 0, index + 1);
        json_open(&view->json, NULL, '{');
        write_identity(view, excerpt->code);
        html_write_listing(view, excerpt);
        json_close(&view->json, '}');
    }
    json_close(&view->json, ']');
}
