/* The HTML report's code: which of it the page has room for, and the places that samples fell on. */
#include "view/html/html_listing.h"

#include <inttypes.h>

/*
 * A page must stay small enough to send. So, hottest first, code is listed whole until there are this many rows; then
 * with some context until there are this many; and then only where there are samples or calls.
 */
enum { WHOLE_ROWS = 60000, CONTEXT_ROWS = 90000, ROWS_BEFORE = 4, ROWS_AFTER = 2 };

/* A caller matters, but less than what it calls. */
#define CALLER_WORTH 0.2

struct candidate {
    const struct code *code;
    double heat;
    bool is_listed; /* By the report, and so whole whatever its size. */
    offset_list calls;
};

static int hottest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    ORDER_BY(b->heat, a->heat);
    ORDER_BY(a->code->number, b->code->number);
    return 0;
}

/* One for each of the profile's codes. */
static struct candidate *rank_codes(const struct report *report)
{
    const struct profile *profile = report->profile;
    struct candidate *all = memory_zeroed(profile->codes.count, sizeof *all);
    AUTO(map_free) struct map seen = {0};
    vector_each (code, &profile->codes)
        all[(*code)->number].code = *code;
    vector_each (region, &report->listed)
        all[(*region)->code->number].is_listed = true;
    vector_each (site, &profile->calls.sites) {
        if (!map_get(&seen, site->code->number, site->offset))
            vector_push(&all[site->code->number].calls, site->offset);
        map_set(&seen, site->code->number, site->offset, 1);
    }
    vector_each (path, &profile->calls.paths) {
        const struct call_site *site = calls_site(&profile->calls, path->site);
        double share = (double)path->tally.weight / (double)MAX(profile->events.items[path->event].total.weight, 1);
        all[path->code->number].heat += share;
        if (site)
            all[site->code->number].heat += CALLER_WORTH * share;
    }
    qsort(all, profile->codes.count, sizeof *all, hottest_first);
    return all;
}

static void add_places(struct html_view *view, const struct html_listing *listing, uint64_t index)
{
    const struct calls *calls = &view->report->profile->calls;
    const struct study *study = &listing->study;
    AUTO(map_free) struct map known = {0};
    for (const struct call_path *path = NULL; (path = calls_next_path(calls, study->code, path));) {
        uint64_t number = map_get(&known, path->offset, path->exact);
        if (!number) {
            size_t blamed = blame_path(study, path);
            uint32_t offset = study->instructions.items[blamed].offset;
            number = 1 + html_table_add(
                             &view->places, index, path->offset, offset, !path->exact && offset == path->offset,
                             html_frame(view, study->code, origins_at(view->report->origins, study->code, offset)),
                             html_listing_time_kind(listing, blamed));
            map_set(&known, path->offset, path->exact, number);
        }
        view->path_places[path - calls->paths.items] = (uint32_t)number - 1;
    }
}

static void write_identity(struct html_view *view, const struct code *code)
{
    struct json *json = &view->json;
    AUTO_FREE char *address = string_format("0x%" PRIx64, code->address);
    json_integer(json, "name", html_string(view, code->name));
    json_integer(json, "signature", html_string(view, code->signature));
    json_integer(json, "source", html_string(view, code->source));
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

/* Returns how many rows it has. */
static size_t write_code(struct html_view *view, const struct candidate *candidate, size_t rows_so_far)
{
    AUTO(html_listing_close) struct html_listing listing;
    html_listing_open(&listing, view, candidate->code, &candidate->calls);
    bool is_whole = candidate->is_listed || rows_so_far + listing.study.instructions.count <= WHOLE_ROWS;
    bool has_context = rows_so_far < CONTEXT_ROWS;
    html_listing_choose(&listing, is_whole, has_context ? ROWS_BEFORE : 0, has_context ? ROWS_AFTER : 0);
    add_places(view, &listing, view->code_indexes.count);
    map_set(&view->code_indexes, candidate->code->number, 0, view->code_indexes.count + 1);
    json_open(&view->json, NULL, '{');
    write_identity(view, candidate->code);
    html_listing_write(&listing);
    json_close(&view->json, '}');
    return listing.rows.count;
}

void html_write_codes(struct html_view *view)
{
    AUTO_FREE struct candidate *all = rank_codes(view->report);
    size_t rows = 0;
    json_open(&view->json, "codes", '[');
    for (struct candidate *candidate = all; candidate < all + view->report->profile->codes.count; candidate++) {
        if (candidate->code->spots.count || candidate->calls.count || candidate->is_listed)
            rows += write_code(view, candidate, rows);
        vector_free(&candidate->calls);
    }
    json_close(&view->json, ']');
}
