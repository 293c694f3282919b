#include "cli/report_step.h"

#include "analyze/report/selected_run.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "profile/load/generated_classes.h"

#define FIGURES "percent|samples|per-op"

static struct error *parse_format(const char *text, void *field)
{
    int index;
    *(const struct view **)field = view_find(text);
    return option_choose(text, VIEW_NAMES, &index);
}

struct error *option_syntax(const char *text, void *field)
{
    int index;
    TRY(option_choose(text, SYNTAXES, &index));
    *(enum syntax *)field = (enum syntax)index;
    return NULL;
}

static struct error *parse_figures(const char *text, void *field)
{
    int index;
    TRY(option_choose(text, FIGURES, &index));
    *(enum figure_style *)field = (enum figure_style)index;
    return NULL;
}

static struct error *parse_loop(const char *text, void *field)
{
    TRY(option_u32(text, field));
    return *(uint32_t *)field ? NULL : error_new("loops are numbered from 1, the hottest first");
}

static struct error *parse_kind(const char *text, void *field)
{
    AUTO(buffer_free) struct buffer names = {0};
    for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++)
        buffer_printf(&names, "%s%s", kind ? "|" : "", time_kinds[kind].name);
    for (size_t part = PART_NONE + 1; part < TIME_PART_COUNT; part++) {
        buffer_printf(&names, "|%s", time_parts[part].name);
        if (part == PART_OTHER_RUNTIME || part == PART_OTHER_KERNEL)
            buffer_printf(&names, "-%s", time_kinds[time_parts[part].time].name);
    }
    int index;
    TRY(option_choose(text, buffer_text(&names), &index));
    enum time_part part = index < TIME_KIND_COUNT ? PART_NONE : (enum time_part)(index - TIME_KIND_COUNT + 1);
    *(struct listed_kind *)field = (struct listed_kind){
        .is_set = true, .row = {.kind = part ? time_parts[part].time : (enum time_kind)index, .part = part}};
    return NULL;
}

#define FIELD(member) offsetof(struct report_settings, member)

const struct option_spec report_options[] = {
    {.name = "output",
     .letter = 'o',
     .value_name = "FILE",
     .parse = option_text,
     .offset = FIELD(output),
     .help = "Write the report to this file."},
    {.name = "format",
     .value_name = VIEW_NAMES,
     .parse = parse_format,
     .offset = FIELD(view),
     .help = "Default: text."},
    {.name = "threshold",
     .value_name = "PERCENT",
     .parse = option_percent,
     .offset = FIELD(analysis.threshold),
     .help = "List the regions with at least this share. Default: 10."},
    {.name = "top",
     .value_name = "N",
     .parse = option_size,
     .offset = FIELD(display.top),
     .help = "Rows in each table of a text report; 0 is all. Default: 20."},
    {.name = "method",
     .value_name = "GLOB",
     .parse = option_text,
     .offset = FIELD(analysis.method),
     .help = "List these methods whole, in place of the hot regions."},
    {.name = "loop",
     .value_name = "N",
     .parse = parse_loop,
     .offset = FIELD(analysis.loop),
     .help = "List only this loop of the Hottest Loops; --format asm suits llvm-mca."},
    {.name = "kind",
     .value_name = "KIND",
     .parse = parse_kind,
     .offset = FIELD(analysis.kind),
     .help = "List the instructions behind a row of Where the Time Goes, such as checks or collector."},
    {.name = "blocks", .parse = option_flag, .offset = FIELD(analysis.blocks), .help = "Give shares by basic block."},
    {.name = "waits",
     .parse = option_flag,
     .offset = FIELD(selection.waits),
     .help = "Count the time that threads were blocked, in place of samples. The recording needs -g."},
    {.name = "source-path",
     .value_name = "PATH",
     .parse = option_text,
     .offset = FIELD(sources.search_path),
     .help = "Folders and jars to look for source in first, parted by colons."},
    {.name = "thread",
     .value_name = "GLOB",
     .parse = option_text,
     .offset = FIELD(selection.thread),
     .help = "Count only the threads with such a name, or with this id."},
    {.name = "window",
     .value_name = "NAME",
     .parse = option_text,
     .offset = FIELD(selection.window),
     .help = "Count only the spans that the program marked with this name."},
    {.name = "from",
     .value_name = "TIME",
     .parse = option_time,
     .offset = FIELD(selection.from),
     .help = "Count only samples from this long after the start."},
    {.name = "to",
     .value_name = "TIME",
     .parse = option_duration,
     .offset = FIELD(selection.to),
     .help = "Count only samples until this long after the start."},
    {.name = "syntax",
     .value_name = SYNTAXES,
     .parse = option_syntax,
     .offset = FIELD(analysis.syntax),
     .help = "Default: att."},
    {0},
};

const struct option_spec listing_options[] = {
    {.name = "figures",
     .value_name = "STYLE",
     .parse = parse_figures,
     .offset = FIELD(display.figures),
     .help = "percent, samples, or per-op where the window counts operations. Default: percent."},
    {.name = "merge-margin",
     .value_name = "BYTES",
     .parse = option_u32,
     .offset = FIELD(analysis.merge_margin),
     .help = "Samples this close together are in one region. Default: 128."},
    {.name = "merge-methods",
     .parse = option_flag,
     .offset = FIELD(analysis.merge_methods),
     .help = "Make one region of each compilation, however far apart its samples are."},
    {.name = "print-margin",
     .value_name = "N",
     .parse = option_u32,
     .offset = FIELD(analysis.print_margin),
     .help = "Instructions to list before and after a region. Default: 4."},
    {.name = "max-lines",
     .value_name = "N",
     .parse = option_size,
     .offset = FIELD(display.max_lines),
     .help = "Fold a region's coolest instructions beyond this many; 0 is no limit. Default: 400."},
    {.name = "by-compilation",
     .parse = option_flag,
     .offset = FIELD(display.by_compilation),
     .help = "Give each compilation of a method its own row."},
    {.name = "skip-source", .parse = option_flag, .offset = FIELD(sources.skip), .help = "Look for no source text."},
    {.name = "skip-asm", .parse = option_flag, .offset = FIELD(display.no_assembly), .help = "Print only the tables."},
    {.name = "skip-interpreter",
     .parse = option_flag,
     .offset = FIELD(analysis.skip_interpreter),
     .help = "List no regions of the interpreter."},
    {.name = "skip-stubs",
     .parse = option_flag,
     .offset = FIELD(analysis.skip_stubs),
     .help = "List no regions of stubs."},
    {.name = "no-intra-jumps",
     .parse = option_flag,
     .offset = FIELD(display.no_inner_jumps),
     .help = "Draw no arrows for jumps within a region."},
    {.name = "inter-jumps",
     .parse = option_flag,
     .offset = FIELD(display.outer_jumps),
     .help = "Draw arrows for jumps that leave a region too."},
    {0},
};

struct error *selection_check(const struct selection *selection)
{
    if (selection->to && selection->to <= selection->from)
        return error_new("--to must be later than --from; both count from the start of the recording");
    return NULL;
}

struct error *report_settings_check(const struct report_settings *settings)
{
    TRY(selection_check(&settings->selection));
    if (settings->view->needs_loop && !settings->analysis.loop)
        return error_new("--format asm writes one loop; give --loop 1 for the hottest");
    if (settings->analysis.loop && settings->analysis.method)
        return error_new("--loop and --method each choose what is listed; give one of them");
    if (settings->analysis.kind.is_set && (settings->analysis.loop || settings->analysis.method))
        return error_new("--kind and %s each choose what is listed; give one of them",
                         settings->analysis.loop ? "--loop" : "--method");
    if (settings->analysis.kind.is_set && settings->selection.waits)
        return error_new("--kind lists CPU time, and --waits counts blocked time; give one of them");
    if (settings->analysis.kind.is_set && settings->view != view_find("text") && settings->view != view_find("json"))
        return error_new("--format %s cannot list one kind of time; give --format text or json", settings->view->name);
    return NULL;
}

static struct error *check_loop(const struct report *report)
{
    if (report->options.loop <= report->loops.count)
        return NULL;
    return error_new(
        "there is no loop %u: this report has %zu with samples; see its Hottest Loops, and try --threshold 0",
        report->options.loop, report->loops.count);
}

/* Someone who sent the report to a file or a program would not otherwise see why it is empty. */
static void explain_emptiness(const struct report *report)
{
    vector_each (diagnostic, &report->diagnostics)
        if (diagnostic->kind == DIAGNOSTIC_NO_SAMPLES)
            print_message("%s", diagnostic->message);
}

static void explain_missing_samples(const struct report *report)
{
    vector_each (diagnostic, &report->diagnostics)
        if (diagnostic_has_effect(diagnostic->kind, SPOILS_EXPORTS))
            print_message("%s", diagnostic->message);
}

/* A page also has the waits, for its switch between CPU time and blocked time. */
struct report_input {
    struct recording_store store;
    struct selected_run asked, waits;
};

static void report_input_start(struct report_input *input, const struct report_settings *settings)
{
    struct selection waits = settings->selection;
    waits.waits = true;
    input->asked = selected_run_start(&input->store, &settings->selection, settings->view->detail);
    if (settings->view->detail >= DETAIL_TIMELINE && !settings->selection.waits)
        input->waits = selected_run_start(&input->store, &waits, settings->view->detail);
}

static struct error *report_input_add(struct report_input *input, struct loaded_recording *recording, bool has_several)
{
    generated_classes_rename(recording, has_several);
    TRY(selected_run_add(&input->asked, recording));
    return selected_run_add(&input->waits, recording);
}

static void report_input_finish(struct report_input *input, const struct report_settings *settings)
{
    struct report_options options = settings->analysis;
    options.asks_llvm_mca = !settings->view->is_export && !settings->view->needs_loop;
    selected_run_finish(&input->asked, &settings->sources, &options);
    if (!input->waits.selected.builder || !input->asked.report.profile->calls.has_stacks)
        return;
    options = REPORT_DEFAULTS;
    options.syntax = settings->analysis.syntax;
    options.is_companion = true;
    selected_run_finish(&input->waits, &settings->sources, &options);
    if (input->waits.report.profile->calls.has_stacks)
        input->asked.report.of_waits = &input->waits.report;
}

static void report_input_free(struct report_input *input)
{
    selected_run_free(&input->asked);
    selected_run_free(&input->waits);
    recording_store_free(&input->store);
}

struct drained_output {
    struct destination *destination;
    struct error *error;
};

static void write_part(void *context, struct bytes part)
{
    struct drained_output *output = context;
    if (!output->error)
        output->error = destination_write_part(output->destination, part);
}

static struct error *show_report(struct report_settings *settings, const struct report *report,
                                 struct destination *destination, bool *is_empty)
{
    TRY(check_loop(report));
    settings->display.unicode = terminal_has_unicode();
    settings->display.colour = destination_wants_colour(destination);
    AUTO(buffer_free) struct buffer result = {0};
    struct drained_output output = {.destination = destination};
    struct view_options display = settings->display;
    display.drain = (struct view_drain){.take = write_part, .context = &output};
    settings->view->render(report, &display, &result);
    TRY(output.error);
    TRY(destination_write(destination, buffer_bytes(&result)));
    *is_empty = !report_has_samples(report) && !report->listed.count;
    if (*is_empty && !(destination_is_terminal(destination) && settings->view->is_for_terminal))
        explain_emptiness(report);
    if (settings->view->is_export)
        explain_missing_samples(report);
    return NULL;
}

static struct error *check_destination(const struct report_settings *settings, const struct destination *destination)
{
    if (settings->view->is_binary && destination_is_terminal(destination))
        return error_new("--format %s is not for a terminal; give -o FILE", settings->view->name);
    return NULL;
}

struct error *report_step(struct report_settings *settings, const char *const *paths, struct destination *destination,
                          bool *is_empty)
{
    TRY(check_destination(settings, destination));
    AUTO(report_input_free) struct report_input input = {0};
    report_input_start(&input, settings);
    for (const char *const *path = paths; *path; path++) {
        AUTO(loaded_recording_free) struct loaded_recording recording = {0};
        TRY(recording_load(*path, &input.store, &recording));
        TRY(report_input_add(&input, &recording, paths[1]));
    }
    report_input_finish(&input, settings);
    return show_report(settings, &input.asked.report, destination, is_empty);
}

static struct error *add_from_descriptor(struct report_input *input, int fd, const char *name)
{
    struct reader *reader;
    TRY(reader_open_descriptor(fd, name, &reader));
    AUTO(loaded_recording_free) struct loaded_recording recording = {0};
    TRY(recording_load_from(reader, name, &input->store, &recording));
    return report_input_add(input, &recording, false);
}

struct error *report_step_from_descriptor(struct report_settings *settings, int fd, const char *name,
                                          struct destination *destination)
{
    AUTO(report_input_free) struct report_input input = {0};
    report_input_start(&input, settings);
    TRY(add_from_descriptor(&input, fd, name));
    TRY(check_destination(settings, destination));
    report_input_finish(&input, settings);
    bool is_empty;
    return show_report(settings, &input.asked.report, destination, &is_empty);
}
