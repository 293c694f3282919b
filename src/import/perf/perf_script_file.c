/* Imports the text of perf script, which is also what perfasm's savePerf keeps. */
#include "base/file.h"
#include "base/text.h"
#include "formats/perf_script.h"
#include "import/common/importer.h"
#include "import/common/named_frames.h"
#include "import/perf/perf_names.h"

#include <ctype.h>

enum { ADDRESS_WIDTH = 16 };

struct perf_script_reader {
    struct import *import;
    struct input *input;
    struct named_sample sample;
    VECTOR(struct named_frame) frames;
    VECTOR(struct inlined_frame) inlined; /* These are the inlined frames of all of `frames`, in their order. */
    bool is_open;                         /* A sample has begun. */
    bool is_wanted;                       /* The sample's event has a column. */
    bool awaits_stack;                    /* The sample's own line had no frame. */
    bool has_time, has_modules, was_inlined;
    bool has_tabs;                      /* The frames of stacks start with a tab, as perf writes them. */
    VECTOR(const char *) listed_events; /* These are the events that the header lists. */
    struct map columns;
};

static bool is_frame(char *text)
{
    return perf_script_parse_frame(text, &(struct perf_script_frame){0});
}

static bool ends_in_module(const char *line)
{
    return text_ends_with(line, ")") && (strstr(line, " (/") || strstr(line, " (["));
}

/* At the start of a line, "ADDRESS SYMBOL (MODULE)" could as well be from a perf map. */
static bool is_full_frame(const char *line)
{
    AUTO_FREE char *copy = string_copy(line);
    size_t blanks = strspn(line, " \t"), width = blanks + strcspn(line + blanks, " ");
    return blanks && (ends_in_module(line) || (width == ADDRESS_WIDTH + 1 && (line[width] || *line == '\t'))) &&
           is_frame(copy);
}

static bool is_perf_script_line(const char *line)
{
    AUTO_FREE char *copy = string_copy(line);
    struct perf_script_head head;
    if (text_starts_with(line, "# perf version :") || text_starts_with(line, "# captured on") || is_full_frame(line))
        return true;
    if (!perf_script_parse_head(copy, &head))
        return false;
    if (head.has_time)
        return head.has_tid ? head.event || !*head.rest || is_frame(head.rest) : *head.rest && is_frame(head.rest);
    if (head.is_aligned && (head.has_tid || head.has_cpu || head.period) && strchr(head.rest, ' '))
        return true;
    bool is_usual = head.event && (strstr(head.event, "cycles") || strstr(head.event, "-clock"));
    return is_usual ? head.has_tid || *head.rest : *head.rest && ends_in_module(line);
}

static bool recognises(const struct file_head *head)
{
    return file_head_count(head, is_perf_script_line);
}

static uint64_t flags_of(const char *event)
{
    static const char *const exact[] = {"page-faults*",  "faults*",           "minor-faults*",
                                        "major-faults*", "context-switches*", "cs",
                                        "cs:*",          "cpu-migrations*",   "migrations*"};
    if (text_starts_with(event, "cpu-clock") || text_starts_with(event, "task-clock"))
        return EVENT_IS_TIME;
    for (size_t i = 0; i < COUNT_OF(exact); i++)
        if (text_matches(exact[i], event))
            return EVENT_NO_SKID;
    /* What follows a colon is modifiers, of which two p's ask for no skid; or else it names a tracepoint. */
    const char *modifiers = strrchr(event, ':');
    return modifiers && (strstr(modifiers, "pp") || modifiers[1 + strspn(modifiers + 1, "ukhIGHpPSDWeb")])
               ? EVENT_NO_SKID
               : 0;
}

/* perf changes an event's period to keep its rate, and by most for the events that come in bursts. */
static bool has_varying_periods(const char *event)
{
    return strstr(event, "faults") || strstr(event, "context-switches") || strstr(event, "-misses");
}

static bool find_column(struct perf_script_reader *reader, const char *name, bool has_periods)
{
    name = arena_intern(&reader->import->arena, name);
    uint64_t known = map_get(&reader->columns, (uintptr_t)name, 0);
    if (known) {
        reader->sample.event = (uint16_t)(known - 1);
        return true;
    }
    struct event_record event = perf_event_named(&reader->import->arena, name);
    event.flags = flags_of(event.name) & (has_periods ? UINT64_MAX : ~(uint64_t)EVENT_IS_TIME);
    if (!import_event(reader->import, event, &reader->sample.event))
        return false;
    if (!has_periods && has_varying_periods(event.name))
        import_diagnose(reader->import, DIAGNOSTIC_SKIPPED_INPUT,
                        "%s has no periods, so all samples of %s weigh the same. Unless perf record had -c, shares may "
                        "be far off; write the text again with perf script -F +period.",
                        reader->input->name, event.name);
    map_set(&reader->columns, (uintptr_t)name, 0, reader->sample.event + 1U);
    return true;
}

/* The first column chooses the hot regions, so the columns keep the order that the user gave to perf. */
static void add_listed_columns(struct perf_script_reader *reader, const char *first_sampled, bool has_periods)
{
    bool is_listed = false;
    vector_each (name, &reader->listed_events)
        is_listed |= text_equal(*name, first_sampled);
    vector_each (name, &reader->listed_events)
        if (is_listed && reader->listed_events.count <= FEW_EVENTS)
            find_column(reader, *name, has_periods);
}

static void end_sample(struct perf_script_reader *reader)
{
    reader->sample.frames = reader->frames.items;
    reader->sample.frame_count = reader->frames.count;
    size_t used = 0;
    vector_each (frame, &reader->frames) {
        frame->inlined = frame->inlined_count ? reader->inlined.items + used : NULL;
        used += frame->inlined_count;
    }
    /* A stack that perf could not walk ends in a frame at 0. */
    while (reader->sample.frame_count > 1 && !reader->frames.items[reader->sample.frame_count - 1].address)
        reader->sample.frame_count--;
    if (reader->is_open && reader->is_wanted)
        named_sample_add(reader->import, &reader->sample);
    reader->is_open = reader->awaits_stack = reader->was_inlined = false;
    reader->frames.count = reader->inlined.count = 0;
}

static bool is_kernel(const struct perf_script_frame *frame)
{
    const char *name = frame->module ? path_base(frame->module) : "";
    return frame->address >> 56 == UINT8_MAX || text_starts_with(name, "[kernel.") ||
           text_starts_with(name, "vmlinux") || text_ends_with(name, ".ko") || strstr(name, ".ko.");
}

static bool is_generated(const char *module)
{
    return module && (text_matches("perf-*.map", path_base(module)) || text_matches("jitted-*.so", path_base(module)) ||
                      text_starts_with(module, "//anon") || text_starts_with(module, "/memfd:") ||
                      text_starts_with(module, "[JIT]"));
}

/* Of the frames that share an address, the last is the function as compiled. */
static void add_frame(struct perf_script_reader *reader, const struct perf_script_frame *parsed)
{
    struct arena *arena = &reader->import->arena;
    struct named_frame frame = {.address = parsed->address,
                                .module = arena_intern(arena, parsed->module),
                                .symbol = arena_intern(arena, parsed->symbol),
                                .offset = parsed->offset,
                                .has_offset = parsed->has_offset,
                                .is_kernel = is_kernel(parsed),
                                .is_generated = is_generated(parsed->module)};
    /* In a stack, perf gives these as offsets in their files. */
    frame.has_foreign_address = reader->awaits_stack && parsed->module && strstr(parsed->module, "jitted-");
    if (reader->was_inlined && vector_last(&reader->frames)->address == frame.address) {
        struct named_frame inner = reader->frames.items[--reader->frames.count];
        frame.inlined_count = inner.inlined_count;
        if (frame.inlined_count + 1 < INLINE_DEPTH_LIMIT) {
            vector_push(&reader->inlined, {.symbol = inner.symbol, .file = inner.file, .line = inner.line});
            frame.inlined_count++;
        }
    }
    reader->was_inlined = parsed->is_inlined && reader->frames.count < STACK_DEPTH_LIMIT;
    reader->has_modules |= parsed->has_module_field;
    if (reader->frames.count < STACK_DEPTH_LIMIT)
        vector_push(&reader->frames, frame);
}

static bool take_frame(struct perf_script_reader *reader, char *text)
{
    struct perf_script_frame frame;
    if (!perf_script_parse_frame(text, &frame) ||
        (reader->input->line_is_unfinished && reader->has_modules && !frame.has_module_field))
        return false;
    add_frame(reader, &frame);
    /* The module closes a sample's line, but only an empty line closes a stack. */
    reader->input->ends_whole = frame.has_module_field && !reader->awaits_stack;
    return true;
}

static void begin_sample(struct perf_script_reader *reader, const struct perf_script_head *head)
{
    end_sample(reader);
    if (text_starts_with(head->rest, "PERF_RECORD_") ||
        (head->event && text_starts_with(head->event, "PERF_RECORD_"))) {
        const char *lost = text_starts_with(head->rest, "PERF_RECORD_LOST") ? strstr(head->rest, "lost ") : NULL;
        if (lost)
            writer_add(
                reader->import->writer,
                &(struct record){.type = RECORD_LOSS,
                                 .loss = {.time = head->time, .count = strtoull(lost + strlen("lost "), NULL, 10)}});
        return;
    }
    reader->sample = (struct named_sample){.time = head->time,
                                           .period = head->period,
                                           .pid = head->pid,
                                           .tid = head->tid,
                                           .thread_name = arena_intern(&reader->import->arena, head->command)};
    reader->has_time |= head->has_time;
    bool has_frame = take_frame(reader, perf_script_find_frame(head->rest));
    if (!has_frame && reader->input->line_is_unfinished) {
        input_skip_line(reader->input);
        return;
    }
    const char *event = reader->listed_events.count == 1 ? *reader->listed_events.items : "samples";
    event = head->event ? head->event : event;
    if (!reader->columns.count)
        add_listed_columns(reader, event, head->period);
    reader->is_wanted = find_column(reader, event, head->period);
    reader->is_open = true;
    reader->awaits_stack = !has_frame;
}

static struct error *take_header(struct perf_script_reader *reader, char *line)
{
    if (text_starts_with(line, "# arch : "))
        return import_set_architecture(reader->import, line + strlen("# arch : "));
    if (text_starts_with(line, "# cmdline : "))
        import_set_command(reader->import, strstr(line, " -- ") ? strstr(line, " -- ") + strlen(" -- ")
                                                                : line + strlen("# cmdline : "));
    reader->import->clock_is_monotonic |= text_starts_with(line, "# clockid: monotonic (");
    if (text_starts_with(line, "# event : name = ")) {
        line += strlen("# event : name = ");
        if (strstr(line, ", "))
            *strstr(line, ", ") = 0;
        if (*line && !text_starts_with(line, "dummy"))
            vector_push(&reader->listed_events, arena_intern(&reader->import->arena, line));
    }
    return NULL;
}

static bool take_source_line(struct perf_script_reader *reader, char *line)
{
    struct perf_script_source source;
    if (!reader->frames.count || !perf_script_parse_source(line, &source))
        return false;
    struct named_frame *frame = vector_last(&reader->frames);
    if (!frame->line && source.line) {
        frame->file = arena_intern(&reader->import->arena, source.file);
        frame->line = source.line;
    }
    reader->was_inlined |= source.is_inlined && reader->frames.count < STACK_DEPTH_LIMIT;
    return true;
}

/* A warning can have the shape of a sample's line, but not the fields that the samples before it had. */
static bool is_like_the_others(const struct perf_script_reader *reader, const struct perf_script_head *head)
{
    if (head->has_time || reader->has_time)
        return head->has_time;
    if (head->event)
        return head->has_tid || islower((uint8_t)*head->event);
    return head->has_tid || head->has_cpu || head->period || head->is_aligned;
}

/* These are lines of the srccode field, records without a time, and the fields that come below a stack. */
static bool is_of_no_use(const struct perf_script_reader *reader, const char *line)
{
    const char *text = line + strspn(line, " \t");
    bool is_physical_address = reader->has_tabs && reader->awaits_stack && reader->frames.count && *line == ' ' &&
                               !text[strspn(text, "0123456789abcdefKMGN/A ")];
    return (*line == '|' && isdigit((uint8_t)line[1])) || text_starts_with(line, "PERF_RECORD_FINISHED") ||
           perf_script_is_later_field(text) || is_physical_address;
}

static bool take_line(struct perf_script_reader *reader, char *line)
{
    if (is_of_no_use(reader, line))
        return true;
    /* Above a stack, what looked like the sample's frame was its addr field, or a tracepoint's. */
    if (*line == '\t' && reader->is_open && !reader->awaits_stack && is_full_frame(line)) {
        reader->frames.count = reader->inlined.count = 0;
        reader->was_inlined = false;
        reader->awaits_stack = true;
    }
    reader->has_tabs |= *line == '\t' && reader->awaits_stack;
    AUTO_FREE char *copy = *line == '\t' ? NULL : string_copy(line);
    struct perf_script_head head;
    bool is_head = copy && perf_script_parse_head(copy, &head) && is_like_the_others(reader, &head);
    /* A command such as "dd" is a hexadecimal number too, and a frame's symbol may hold anything. */
    if (reader->awaits_stack &&
        (!is_head || (!head.has_time && isblank((uint8_t)*line) && text_ends_with(line, ")"))) &&
        take_frame(reader, line))
        return true;
    if (is_head) {
        begin_sample(reader, &head);
        return true;
    }
    if (take_source_line(reader, line))
        return true;
    /* With only ip, sym and dso, a frame is all that there is of a sample. */
    if (reader->has_time || reader->sample.tid || !is_full_frame(line))
        return false;
    bool is_stack = *line == '\t';
    begin_sample(reader, &(struct perf_script_head){.rest = line});
    reader->awaits_stack = is_stack;
    return true;
}

static struct error *read_script(struct import *import, struct input *input)
{
    struct perf_script_reader reader = {.import = import, .input = input};
    struct error *error = NULL;
    for (char *line; !error && (line = input_line(input));) {
        if (*line == '#' && (!line[1] || line[1] == ' '))
            error = take_header(&reader, line);
        else if (!*line && reader.frames.count)
            end_sample(&reader);
        else if (*line && !take_line(&reader, line))
            input_skip_line(input);
    }
    end_sample(&reader);
    vector_free(&reader.frames);
    vector_free(&reader.inlined);
    vector_free(&reader.listed_events);
    map_free(&reader.columns);
    return error;
}

const struct importer perf_script_importer = {
    .name = "perf script's text", .stage = STAGE_SAMPLES, .recognises = recognises, .read = read_script};
