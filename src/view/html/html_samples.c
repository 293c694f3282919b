#include "view/html/html_samples.h"

#include "view/html/html_names.h"

static uint64_t code_index(const struct html_view *view, const struct code *code)
{
    return map_get(&view->code_numbers, code->number, 0) - 1;
}

static void write_regions(struct html_view *view)
{
    struct html_table regions = {.names = {"code", "start", "end", "isLoop"}};
    vector_each (region, &view->report->regions)
        if (map_get(&view->code_numbers, region->code->number, 0))
            html_table_add(&regions, code_index(view, region->code), region->start, region->end, region->is_loop);
    html_table_write(&view->json, "regions", &regions);
}

static uint64_t call_index(struct html_view *view, const struct call_site *site)
{
    uint64_t number = map_get(&view->call_numbers, site->code->number, site->offset);
    if (!number) {
        uint64_t frame = html_frame(view, view->report->site_frames[site - view->report->profile->calls.sites.items]);
        number = html_table_add(&view->calls, code_index(view, site->code), site->offset, frame) + 1;
        map_set(&view->call_numbers, site->code->number, site->offset, number);
    }
    return number - 1;
}

static void write_paths(struct html_view *view)
{
    const struct calls *calls = &view->report->profile->calls;
    struct html_table sites = {.names = {"call", "back"}}, paths = {.names = {"place", "site", "event", "isBroken"}};
    html_table_add(&sites, 0);
    vector_each (site, &calls->sites)
        html_table_add(&sites, call_index(view, site), site->outer ? sites.columns->count - site->outer : 0);
    const struct code **breaks = view->report->stack_breaks;
    for (size_t i = 0; i < calls->paths.count; i++)
        html_table_add(&paths, view->path_addresses[i], calls->paths.items[i].site, calls->paths.items[i].event,
                       breaks && breaks[i]);
    html_table_write(&view->json, "places", &view->addresses);
    html_table_write(&view->json, "calls", &view->calls);
    html_table_write(&view->json, "sites", &sites);
    html_table_write(&view->json, "paths", &paths);
}

static void write_spans(struct json *json, const struct timeline *timeline)
{
    static const char *const kinds[] = {
        [SPAN_GC_PAUSE] = "gc", [SPAN_COMPILATION] = "compile", [SPAN_WINDOW] = "window"};
    json_open(json, "spans", '[');
    vector_each (span, &timeline->spans) {
        if (span->end < timeline->start || span->start > timeline->end)
            continue;
        json_open(json, NULL, '{');
        json_string(json, "kind", kinds[span->kind]);
        html_write_text(json, "name", span->name);
        json_integer(json, "start", MAX(span->start, timeline->start));
        json_integer(json, "end", MIN(span->end, timeline->end));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_timeline(struct json *json, const struct timeline *timeline)
{
    uint64_t length = MAX(timeline->step_length, 1), first = timeline->start / length;
    json_open(json, "timeline", '{');
    json_integer(json, "start", first * length);
    json_integer(json, "stepLength", length);
    json_integer(json, "stepCount", timeline->end / length - first + 1);
    json_open(json, "threads", '[');
    vector_each (thread, &timeline->threads) {
        json_open(json, NULL, '{');
        html_write_text(json, "name", thread->name);
        json_integer(json, "pid", thread->pid);
        json_integer(json, "tid", thread->tid);
        json_close(json, '}');
    }
    json_close(json, ']');
    write_spans(json, timeline);
    json_close(json, '}');
    struct html_table cells = {.names = {"step", "thread", "path", "samples", "weight"}};
    vector_each (cell, &timeline->cells)
        html_table_add(&cells, cell->step - first, cell->thread, cell->path - 1, cell->tally.samples,
                       cell->tally.weight);
    html_table_write(json, "cells", &cells);
}

void html_write_samples(struct html_view *view)
{
    write_regions(view);
    write_paths(view);
    write_timeline(&view->json, &view->report->profile->timeline);
}
