/* The report as one HTML file. */
#include "base/text.h"
#include "view/common/observed_phrases.h"
#include "view/common/phrases.h"
#include "view/common/report_view.h"
#include "view/html/html_codes.h"
#include "view/html/html_findings.h"
#include "view/html/html_names.h"
#include "view/html/html_samples.h"
#include "view/html/html_source.h"

#include <time.h>

enum { WAIT_LIMIT = 8 };

static void write_facts(struct json *json, const struct profile *profile)
{
    struct short_text date = {.text = ""};
    struct tm parts;
    if (profile->properties.date && gmtime_r(&(time_t){(time_t)profile->properties.date}, &parts))
        strftime(date.text, sizeof date.text, "%Y-%m-%d %H:%M UTC", &parts);
    const char *const facts[] = {date.text, profile->properties.system, profile->properties.architecture,
                                 profile->properties.processor};
    json_open(json, "facts", '[');
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (facts[i] && *facts[i])
            html_write_text(json, NULL, facts[i]);
    json_close(json, ']');
}

/* Says what was left out before the page was made, as it was asked for. */
static void write_selection(struct json *json, const struct profile *profile)
{
    const struct selection *selection = &profile->selection;
    AUTO(buffer_free) struct buffer text = {0};
    if (profile->recording_count > 1)
        buffer_printf(&text, ", %zu recordings", profile->recording_count);
    if (selection->window)
        buffer_printf(&text, ", %s \"%s\" window%s", text_count(profile->windows.count).text, selection->window,
                      plural(profile->windows.count));
    if (selection->thread)
        buffer_printf(&text, ", only \"%s\"", selection->thread);
    html_write_text(json, "selection", buffer_text(&text));
    json_open(json, "ownFilters", '{');
    html_write_text(json, "window", selection->window);
    html_write_text(json, "thread", selection->thread);
    json_integer(json, "from", selection->from);
    json_integer(json, "to", selection->to);
    json_close(json, '}');
}

static void write_waits(struct html_view *view)
{
    struct json *json = &view->json;
    const struct report *report = view->report;
    json_open(json, "waits", '[');
    for (size_t i = 0; i < MIN(report->waits.count, WAIT_LIMIT); i++) {
        const struct wait_row *row = &report->waits.items[i];
        AUTO(buffer_free) struct buffer line = {0};
        AUTO(buffer_free) struct buffer place = {0};
        phrase_add_line(&line, row->own->file, row->own->line);
        phrase_add_wait(&place, row);
        json_open(json, NULL, '{');
        json_integer(json, "time", row->tally.weight);
        html_write_text(json, "line", buffer_text(&line));
        html_write_text(json, "place", buffer_text(&place));
        json_integer(json, "frame", html_frame(view, row->own));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_run(struct json *json, const struct report *report)
{
    const struct profile *profile = report->profile;
    html_write_text(json, "command", profile->properties.command);
    write_facts(json, profile);
    write_selection(json, profile);
    json_string(json, "syntax", report->options.syntax == SYNTAX_INTEL ? "intel" : "att");
    json_boolean(json, "hasStacks", profile->calls.has_stacks);
    json_boolean(json, "isOfWaits", profile->selection.waits);
    json_integer(json, "duration", profile->selected_duration);
    json_integer(json, "operations", profile_operations(report->profile));
    AUTO(buffer_free) struct buffer instructions = {0};
    struct work_sums work;
    if (profile_work_per_operation(profile, &work))
        phrase_add_estimate(&instructions, work.instructions);
    html_write_text(json, "instructionsPerOperation", buffer_text(&instructions));
    json_open(json, "events", '[');
    vector_each (event, &profile->events) {
        json_open(json, NULL, '{');
        html_write_text(json, "name", event->name);
        json_boolean(json, "isTime", event->flags & EVENT_IS_TIME);
        AUTO(buffer_free) struct buffer counter = {0};
        phrase_add_counter(&counter, event);
        html_write_text(json, "counter", buffer_text(&counter));
        json_boolean(json, "hidesCause", profile_event_hides_cause(event));
        json_integer(json, "lost", event->lost);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void html_view_free(struct html_view *view)
{
    struct map *const maps[] = {&view->string_indexes, &view->method_indexes, &view->frame_indexes, &view->code_numbers,
                                &view->source_numbers};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    vector_free(&view->sources);
    vector_free(&view->strings);
    free(view->path_addresses);
    arena_free(&view->arena);
}

/* Leaves the report's object open. */
static void write_report(struct json *json, const char *key, const struct report *report)
{
    AUTO(html_view_free)
    struct html_view view = {
        .report = report,
        .json = *json,
        .methods = {.names = {"name", "signature", "file", "text"}},
        .frames = {.names = {"method", "line", "bci", "bytecode", "caller"}},
        .addresses = {.names = {"code", "offset", "blamed", "isUncertain", "frame", "timeKind", "filteredTimeKind",
                                "timePart"}},
        .path_addresses = memory_zeroed(report->profile->calls.paths.count, sizeof(uint32_t)),
    };
    html_table_add(&view.methods, 0);
    html_table_add(&view.frames, 0);
    html_data_open(&view.json, key, "report", report->diagnostics.items, report->diagnostics.count);
    write_run(&view.json, report);
    html_write_codes(&view);
    html_write_findings(&view);
    write_waits(&view);
    html_write_samples(&view);
    html_write_sources(&view);
    html_write_names(&view);
    *json = view.json;
}

void html_render(const struct report *report, const struct view_options *options, struct buffer *out)
{
    AUTO(buffer_free) struct buffer data = {0};
    struct json json = {.out = &data};
    write_report(&json, NULL, report);
    if (report->of_waits) {
        write_report(&json, "ofWaits", report->of_waits);
        json_close(&json, '}');
    }
    json_close(&json, '}');
    html_page_add(out, buffer_bytes(&data));
}
