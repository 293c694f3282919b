#include "view/html/html_samples.h"

#include "base/clock.h"
#include "view/common/sorted_stacks.h"
#include "view/html/html_names.h"

static uint64_t code_index(const struct html_view *view, const struct code *code)
{
    return map_get(&view->code_numbers, code->number, 0) - 1;
}

static void write_regions(struct html_view *view, const char *key, const region_vector *all)
{
    struct html_table regions = {.names = {"code", "start", "end", "isLoop"}};
    vector_each (region, all)
        if (map_get(&view->code_numbers, region->code->number, 0))
            html_table_add(&regions, code_index(view, region->code), region->start, region->end, region->is_loop);
    html_table_write(&view->json, key, &regions);
}

static void write_calls(struct html_view *view)
{
    const struct calls *calls = &view->report->profile->calls;
    struct html_table table = {.names = {"code", "offset", "frame"}};
    vector_each (site, &calls->sites)
        html_table_add(&table, code_index(view, site->code), site->offset,
                       html_frame(view, view->report->site_frames[site - calls->sites.items]));
    html_table_write(&view->json, "calls", &table);
}

static void sort_stacks(struct sorted_stacks *stacks, const struct calls *calls)
{
    AUTO(vector_free) label_vector labels = {0};
    for (uint32_t i = 0; i < calls->paths.count; i++) {
        struct caller_walk walk = calls_walk(calls, &calls->paths.items[i]);
        for (const struct call_site *site; (site = caller_walk_next(&walk));)
            vector_push(&labels, (uint32_t)(site - calls->sites.items));
        sorted_stacks_add(stacks, i, &labels);
    }
    sorted_stacks_sort(stacks);
}

/* A row of the page's tree of calls, whose row 0 is no call. */
struct tree_row {
    uint64_t call, number;
};

enum tree_column { COLUMN_CALL, COLUMN_BACK };

/*
 * The tree can be far larger than the rest of the page's data, so each column is written straight from the stacks.
 * Each path's innermost row goes to `path_rows`.
 */
static void write_tree_column(struct json *json, const struct sorted_stacks *stacks, enum tree_column column,
                              uint64_t *path_rows)
{
    AUTO(vector_free) VECTOR(struct tree_row) branch = {0};
    uint64_t row_count = 1;
    json_open(json, column == COLUMN_CALL ? "call" : "back", '[');
    html_add_cell(json, 0, true);
    vector_each (stack, &stacks->all) {
        uint64_t outer = 0;
        size_t depth = 0;
        for (struct cursor calls = sorted_stack_labels(stack); cursor_left(&calls); depth++) {
            uint64_t call = cursor_varint(&calls);
            if (depth == branch.count || branch.items[depth].call != call) {
                uint64_t back = outer ? row_count - outer : 0;
                html_add_cell(json, column == COLUMN_CALL ? call : back, false);
                branch.count = depth;
                vector_push(&branch, {.call = call, .number = row_count++});
            }
            outer = branch.items[depth].number;
        }
        path_rows[stack->path] = outer;
    }
    json_close(json, ']');
}

static void write_tree(struct json *json, const struct calls *calls, uint64_t *path_rows)
{
    AUTO(sorted_stacks_free) struct sorted_stacks stacks = {0};
    sort_stacks(&stacks, calls);
    json_open(json, "sites", '{');
    write_tree_column(json, &stacks, COLUMN_CALL, path_rows);
    write_tree_column(json, &stacks, COLUMN_BACK, path_rows);
    json_close(json, '}');
}

static void write_paths(struct html_view *view)
{
    const struct calls *calls = &view->report->profile->calls;
    AUTO_FREE uint64_t *path_rows = memory_zeroed(calls->paths.count, sizeof *path_rows);
    html_table_write(&view->json, "places", &view->addresses);
    write_calls(view);
    write_tree(&view->json, calls, path_rows);
    struct html_table paths = {.names = {"place", "site", "event", "isBroken"}};
    const struct code **breaks = view->report->stack_breaks;
    for (size_t i = 0; i < calls->paths.count; i++)
        html_table_add(&paths, view->path_addresses[i], path_rows[i], calls->paths.items[i].event, breaks && breaks[i]);
    html_table_write(&view->json, "paths", &paths);
}

static void write_spans(struct json *json, const struct timeline *timeline)
{
    static const char *const kinds[] = {[SPAN_GC_PAUSE] = "gc",
                                        [SPAN_COMPILATION] = "compile",
                                        [SPAN_WINDOW] = "window",
                                        [SPAN_DEOPTIMISATION] = "deopt",
                                        [SPAN_SELECTED] = "selected"};
    json_open(json, "spans", '[');
    vector_each (span, &timeline->spans) {
        if (span->end < timeline->start || span->start > timeline->end)
            continue;
        json_open(json, NULL, '{');
        json_string(json, "kind", kinds[span->kind]);
        html_write_text(json, "name", span->name);
        json_integer(json, "recording", span->recording);
        json_integer(json, "start", MAX(span->start, timeline->start));
        json_integer(json, "end", MIN(span->end, timeline->end));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_slices(struct json *json, const struct timeline *timeline)
{
    struct html_table slices = {.names = {"thread", "start", "length", "running", "runnable"}};
    vector_each (slice, &timeline->slices)
        html_table_add(&slices, slice->thread, slice->start / MICROSECOND, (slice->end - slice->start) / MICROSECOND,
                       slice->running / MICROSECOND, slice->runnable / MICROSECOND);
    html_table_write(json, "slices", &slices);
}

/* The waits share the spans and slices of the report that they come with. */
static void write_timeline(struct json *json, const struct timeline *timeline, bool is_companion)
{
    const struct timeline *shared = is_companion ? &(struct timeline){0} : timeline;
    uint64_t length = MAX(timeline->step_length, 1), first = timeline->start / length;
    json_open(json, "timeline", '{');
    json_integer(json, "start", first * length);
    json_integer(json, "stepLength", length);
    json_integer(json, "stepCount", timeline->end / length - first + 1);
    json_boolean(json, "hasBlurredSlices", timeline->has_blurred_slices);
    json_open(json, "threads", '[');
    vector_each (thread, &timeline->threads) {
        json_open(json, NULL, '{');
        html_write_text(json, "name", thread->name);
        html_write_text(json, "systemName", thread->system_name);
        json_integer(json, "pid", thread->pid);
        json_integer(json, "tid", thread->tid);
        json_close(json, '}');
    }
    json_close(json, ']');
    write_spans(json, shared);
    json_close(json, '}');
    struct html_table cells = {.names = {"step", "thread", "path", "samples", "weight"}};
    vector_each (cell, &timeline->cells)
        html_table_add(&cells, cell->step - first, cell->thread, cell->path - 1, cell->tally.samples,
                       cell->tally.weight);
    html_table_write(json, "cells", &cells);
    write_slices(json, shared);
}

void html_write_samples(struct html_view *view)
{
    write_regions(view, "regions", &view->report->regions);
    write_regions(view, "filteredRegions", &view->report->filtered_regions);
    write_paths(view);
    write_timeline(&view->json, &view->report->profile->timeline, view->report->options.is_companion);
}
