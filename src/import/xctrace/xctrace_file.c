/* Imports the samples that xctrace exports from an Instruments trace. */
#include "base/text.h"
#include "formats/xctrace.h"
#include "import/common/importer.h"
#include "import/common/named_frames.h"

struct xctrace_import {
    struct import *import;
    VECTOR(struct named_frame) frames;
    uint64_t rows, odd_rows;
};

static const uint8_t *find_root(struct bytes text)
{
    static const char *const roots[] = {"<trace-query-result", "<trace-toc"};
    const uint8_t *found = NULL;
    for (size_t i = 0; i < COUNT_OF(roots) && text.size && !found; i++)
        found = memmem(text.data, text.size, roots[i], strlen(roots[i]));
    return found;
}

static bool recognises(const struct file_head *head)
{
    return find_root(head->bytes);
}

/* "worker  0x1f03 (java, pid: 12)" is "worker". */
static const char *bare_name(struct arena *arena, const char *label)
{
    const char *end = NULL;
    for (const char *at = label; at && (at = strstr(at, "0x")); at++)
        end = at;
    while (end && end > label && strchr(" (", end[-1]))
        end--;
    AUTO_FREE char *name = end ? string_format("%.*s", (int)(end - label), label) : NULL;
    return arena_intern(arena, name ? name : label);
}

static void read_frames(struct xctrace_import *state, const struct xctrace_row *row)
{
    state->frames.count = 0;
    for (const struct xctrace_frame *frame = row->frames; frame && frame < row->frames + row->frame_count; frame++) {
        vector_push(&state->frames, {.address = frame->address,
                                     .module = frame->binary,
                                     .symbol = frame->symbol,
                                     .module_address = frame->load_address,
                                     .file = frame->file,
                                     .line = frame->line,
                                     .is_kernel = frame->address >> 56 == UINT8_MAX});
        /* Under Rosetta, a trace has both kinds. */
        if (frame->architecture && !state->import->architecture)
            error_free(import_set_architecture(state->import, frame->architecture));
    }
}

static void add_row(void *context, const struct xctrace_row *row)
{
    static const struct event_record events[] = {[XCTRACE_UNWEIGHTED] = {.name = "samples"},
                                                 [XCTRACE_NANOSECONDS] = {.name = "time", .flags = EVENT_IS_TIME},
                                                 [XCTRACE_CYCLES] = {.name = "cycles"},
                                                 [XCTRACE_EVENTS] = {.name = "pmc-event"}};
    struct xctrace_import *state = context;
    struct import *import = state->import;
    state->rows++;
    state->odd_rows += !row->has_time;
    if (!row->has_time)
        return;
    read_frames(state, row);
    struct named_sample sample = {.time = row->time,
                                  .period = row->weight,
                                  .pid = (uint32_t)row->pid,
                                  .tid = (uint32_t)row->tid,
                                  .thread_name = bare_name(&import->arena, row->thread),
                                  .frames = state->frames.items,
                                  .frame_count = state->frames.count};
    if (import_event(import, events[row->unit], &sample.event))
        named_sample_add(import, &sample);
    /* Only the table of contents has the counters' names. */
    for (size_t i = 0; i < row->counter_count; i++) {
        AUTO_FREE char *name = string_format("counter-%zu", i + 1);
        sample.period = row->counters[i];
        if (import_event(import, (struct event_record){.name = name}, &sample.event) && sample.period)
            named_sample_add(import, &sample);
    }
}

static struct error *read_export(struct import *import, struct input *input)
{
    /* xctrace prints its progress above the document. */
    struct bytes part = input_peek(input, 1);
    input_consume(input, (size_t)(find_root(part) - part.data));
    struct xctrace_import state = {.import = import};
    AUTO_POINTER(xctrace_free) struct xctrace *parser = xctrace_new(add_row, &state);
    struct error *error = NULL;
    do {
        part = input_peek(input, 1);
        error = xctrace_parse(parser, part);
        input_consume(input, part.size);
    } while (!error && part.size);
    vector_free(&state.frames);
    if (!error && !xctrace_is_complete(parser))
        import_diagnose(import, DIAGNOSTIC_TRUNCATED,
                        "%s is cut off after %s row%s, which hotasm used. Export it again for the rest.", input->name,
                        text_count(state.rows).text, plural(state.rows));
    if (state.odd_rows)
        import_diagnose(import, DIAGNOSTIC_SKIPPED_INPUT,
                        "%s row%s of %s had no sample time and had to be skipped. Export it again.",
                        text_count(state.odd_rows).text, plural(state.odd_rows), input->name);
    return error;
}

const struct importer xctrace_importer = {
    .name = "xctrace's XML", .stage = STAGE_SAMPLES, .recognises = recognises, .read = read_export};
