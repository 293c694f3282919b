/* pprof's gzipped protocol buffer. The field numbers are those of its profile.proto. */
#include "base/clock.h"
#include "base/text.h"
#include "view/common/gzip.h"
#include "view/common/report_view.h"

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_TIME = 9,
    PROFILE_DURATION,
    PROFILE_PERIOD_TYPE,
    PROFILE_PERIOD,
    PROFILE_COMMENT,
    PROFILE_DEFAULT_SAMPLE_TYPE,
};
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL, LOCATION_LINE = 4 };
enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };

struct mapping {
    const char *origin;
    uint64_t start, end;
};

struct exporter {
    const struct profile *profile;
    const struct report *report;
    struct arena arena; /* The strings are interned here. */
    struct buffer out;
    struct map strings, functions, locations, mapping_ids;
    VECTOR(struct mapping) mappings;
};

static void add_number(struct buffer *message, uint64_t field, uint64_t value)
{
    buffer_add_varint(message, field << 3 | WIRE_NUMBER);
    buffer_add_varint(message, value);
}

static void add_bytes(struct buffer *message, uint64_t field, const struct buffer *bytes)
{
    buffer_add_varint(message, field << 3 | WIRE_BYTES);
    buffer_add_blob(message, buffer_bytes(bytes));
}

/* Adds a message whose fields, from 1 on, are these numbers. */
static void add_numbers(struct buffer *outer, uint64_t field, const uint64_t *values, size_t count)
{
    AUTO(buffer_free) struct buffer message = {0};
    for (size_t i = 0; i < count; i++)
        if (values[i])
            add_number(&message, i + 1, values[i]);
    add_bytes(outer, field, &message);
}
#define ADD_NUMBERS(outer, field, ...)                                                                                 \
    do {                                                                                                               \
        const uint64_t values_[] = {__VA_ARGS__};                                                                      \
        add_numbers(outer, field, values_, COUNT_OF(values_));                                                         \
    } while (0)

/* Readers want valid UTF-8, and print it as it is. */
static uint64_t string_index(struct exporter *exporter, const char *text)
{
    text = arena_intern(&exporter->arena, text);
    uint64_t index = map_get(&exporter->strings, (uintptr_t)text, 0);
    if (text && !index) {
        AUTO(buffer_free) struct buffer printable = {0};
        text_add_printable(&printable, text, false);
        add_bytes(&exporter->out, PROFILE_STRING, &printable);
        map_set(&exporter->strings, (uintptr_t)text, 0, index = exporter->strings.count + 1);
    }
    return index;
}

static uint64_t function_id(struct exporter *exporter, const struct frame *frame)
{
    uint64_t name = string_index(exporter, frame->method), file = string_index(exporter, frame->file);
    uint64_t id = map_get(&exporter->functions, name << 32 | file, (uintptr_t)frame->signature);
    if (!id) {
        /* Where the two names are equal, pprof takes the name for a mangled one and strips parts of it. */
        AUTO_FREE char *whole = frame->signature ? string_format("%s%s", frame->method, frame->signature) : NULL;
        map_set(&exporter->functions, name << 32 | file, (uintptr_t)frame->signature,
                id = exporter->functions.count + 1);
        ADD_NUMBERS(&exporter->out, PROFILE_FUNCTION, id, name, string_index(exporter, whole), file);
    }
    return id;
}

/* All code of one origin shares a mapping. */
static uint64_t mapping_id(struct exporter *exporter, const struct code *code)
{
    uint64_t id = map_get(&exporter->mapping_ids, (uintptr_t)code->origin, 0);
    if (!id) {
        vector_push(&exporter->mappings, {.origin = code->origin, .start = code->address});
        map_set(&exporter->mapping_ids, (uintptr_t)code->origin, 0, id = exporter->mappings.count);
    }
    struct mapping *mapping = &exporter->mappings.items[id - 1];
    mapping->start = MIN(mapping->start, code->address);
    mapping->end = MAX(mapping->end, saturating_add(code->address, code->size));
    return id;
}

/* One address of an interpreter runs many methods, so the frame tells locations apart too. */
static uint64_t location_id(struct exporter *exporter, struct call_site site, const struct frame *frame)
{
    const struct code *code = site.code;
    uint64_t place = (uint64_t)code->number << 32 | site.offset,
             id = map_get(&exporter->locations, place, (uintptr_t)frame);
    if (id)
        return id;
    map_set(&exporter->locations, place, (uintptr_t)frame, id = exporter->locations.count + 1);
    AUTO(buffer_free) struct buffer location = {0};
    const uint64_t fields[] = {id, mapping_id(exporter, code), code->address + site.offset};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        add_number(&location, i + 1, fields[i]);

    for (; frame; frame = frame->caller)
        ADD_NUMBERS(&location, LOCATION_LINE, function_id(exporter, frame), frame->line);
    add_bytes(&exporter->out, PROFILE_LOCATION, &location);
    return id;
}

static void add_sample(struct exporter *exporter, const struct call_path *path, const struct path_blame *blame)
{
    const struct calls *calls = &exporter->profile->calls;
    AUTO(buffer_free) struct buffer sample = {0};
    AUTO(buffer_free) struct buffer packed = {0};
    buffer_add_varint(
        &packed, location_id(exporter, (struct call_site){.code = path->code, .offset = blame->offset}, blame->frame));
    struct caller_walk walk = calls_walk(calls, path);
    for (const struct call_site *site; (site = caller_walk_next(&walk));)
        buffer_add_varint(&packed,
                          location_id(exporter, *site, exporter->report->site_frames[site - calls->sites.items]));
    add_bytes(&sample, SAMPLE_LOCATIONS, &packed);
    packed.size = 0;
    for (size_t event = 0; event < exporter->profile->events.count; event++) {
        buffer_add_varint(&packed, event == path->event ? path->tally.samples : 0);
        buffer_add_varint(&packed, event == path->event ? path->tally.weight : 0);
    }
    add_bytes(&sample, SAMPLE_VALUES, &packed);
    ADD_NUMBERS(&sample, SAMPLE_LABEL, string_index(exporter, "source"), string_index(exporter, path->code->origin));
    add_bytes(&exporter->out, PROFILE_SAMPLE, &sample);
}

/* Each event has two types: "NAME-samples", and "NAME" for the weight that shares come from. */
static void add_sample_types(struct exporter *exporter)
{
    struct buffer *out = &exporter->out;
    vector_each (event, &exporter->profile->events) {
        AUTO_FREE char *samples = string_format("%s-samples", event->name);
        uint64_t name = string_index(exporter, event->name);
        uint64_t unit = string_index(exporter, event->flags & EVENT_IS_TIME ? "nanoseconds" : "count");
        ADD_NUMBERS(out, PROFILE_SAMPLE_TYPE, string_index(exporter, samples), string_index(exporter, "count"));
        ADD_NUMBERS(out, PROFILE_SAMPLE_TYPE, name, unit);
        if (event > exporter->profile->events.items)
            continue;
        ADD_NUMBERS(out, PROFILE_PERIOD_TYPE, name, unit);
        add_number(out, PROFILE_PERIOD, event->total.weight / MAX(event->total.samples, 1));
        add_number(out, PROFILE_DEFAULT_SAMPLE_TYPE, name);
    }
}

static void add_comments(struct exporter *exporter, const struct report *report)
{
    if (report->profile->properties.command)
        add_number(&exporter->out, PROFILE_COMMENT, string_index(exporter, report->profile->properties.command));
    vector_each (diagnostic, &report->diagnostics) {
        AUTO_FREE char *comment = string_format("[%s] %s", diagnostic->code, diagnostic->message);
        add_number(&exporter->out, PROFILE_COMMENT, string_index(exporter, comment));
    }
}

void pprof_render(const struct report *report, const struct view_options *options, struct buffer *out)
{
    const struct profile *profile = report->profile;
    struct exporter exporter = {.profile = profile, .report = report};

    add_bytes(&exporter.out, PROFILE_STRING, &(struct buffer){0});
    add_sample_types(&exporter);
    add_number(&exporter.out, PROFILE_TIME, profile->properties.date * SECOND);
    add_number(&exporter.out, PROFILE_DURATION, profile->selected_duration);
    add_comments(&exporter, report);
    /* pprof takes the first mapping for the program's. */
    if (report->regions.count)
        mapping_id(&exporter, report->regions.items->code);
    vector_each (path, &profile->calls.paths)
        add_sample(&exporter, path, &report->path_blames[path - profile->calls.paths.items]);
    /* Each says that it has functions, files, lines and inline frames, so that no reader goes looking for a binary. */
    for (size_t i = 0; i < exporter.mappings.count; i++) {
        const struct mapping *mapping = &exporter.mappings.items[i];
        ADD_NUMBERS(&exporter.out, PROFILE_MAPPING, i + 1, mapping->start, mapping->end, 0,
                    string_index(&exporter, mapping->origin), 0, true, true, true, true);
    }
    gzip_add(out, buffer_bytes(&exporter.out));
    struct map *const maps[] = {&exporter.strings, &exporter.functions, &exporter.locations, &exporter.mapping_ids};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    vector_free(&exporter.mappings);
    buffer_free(&exporter.out);
    arena_free(&exporter.arena);
}
