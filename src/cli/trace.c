#include "base/text.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "cli/terminal.h"
#include "collect/trace/trace_list.h"
#include "collect/trace/tracer.h"
#include "view/common/trace_view.h"

#include <errno.h>
#include <unistd.h>

enum { DEFAULT_BUFFER_SIZE = 32 << 20, BUFFER_MEGABYTE_LIMIT = 1024, DEFAULT_TOP = 10 };

struct trace_settings {
    struct trace_options trace;
    struct arena arena;
    const struct trace_view *view;
    const char *output;
    size_t top;
    bool wants_summary, wants_list;
};

static struct error *parse_probe(const char *text, void *field)
{
    struct trace_settings *settings = field;
    struct probe_pattern pattern;
    TRY(probe_pattern_parse(text, &settings->arena, &pattern));
    vector_push(&settings->trace.patterns, pattern);
    return NULL;
}

static struct error *parse_library(const char *text, void *field)
{
    vector_push(&((struct trace_settings *)field)->trace.libraries, text);
    return NULL;
}

static struct error *parse_format(const char *text, void *field)
{
    int index;
    TRY(option_choose(text, "text|json", &index));
    *(const struct trace_view **)field = index ? &trace_json_view : &trace_text_view;
    return NULL;
}

static struct error *parse_buffer(const char *text, void *field)
{
    uint32_t megabytes = 0;
    error_free(option_u32(text, &megabytes));
    if (!megabytes || megabytes > BUFFER_MEGABYTE_LIMIT || megabytes & (megabytes - 1))
        return error_new("\"%s\" is not a power of two from 1 to %d", text, BUFFER_MEGABYTE_LIMIT);
    *(size_t *)field = (size_t)megabytes << 20;
    return NULL;
}

#define FIELD(member) offsetof(struct trace_settings, member)

static const struct option_spec options[] = {
    {.name = "probe",
     .value_name = "PROVIDER:NAME",
     .parse = parse_probe,
     .help = "A probe to trace; may be repeated. * and ? are globs. Types may follow, as in 'app:request(int,str)': "
             "int, uint, "
             "ptr, str, or strn for a pointer and a length. Those of mono, hotspot and python are known."},
    {.name = "pid",
     .letter = 'p',
     .value_name = "PID",
     .parse = option_pid,
     .offset = FIELD(trace.pid),
     .help = "Trace a running process, until it ends or until Ctrl-C."},
    {.name = "duration",
     .value_name = "TIME",
     .parse = option_duration,
     .offset = FIELD(trace.duration),
     .help = "End the trace after this time, such as 500ms, 2s or 1m. The program runs on."},
    {.name = "summary",
     .parse = option_flag,
     .offset = FIELD(wants_summary),
     .help = "In place of each hit, show counts, and the times between begin and end probes."},
    {.name = "top",
     .value_name = "N",
     .parse = option_size,
     .offset = FIELD(top),
     .help = "How many slowest and failed spans a summary shows; 0 is all. Default: 10."},
    {.name = "list",
     .parse = option_flag,
     .offset = FIELD(wants_list),
     .help = "Show the probes of a program, a library or a process."},
    {.name = "output",
     .letter = 'o',
     .value_name = "FILE",
     .parse = option_text,
     .offset = FIELD(output),
     .help = "Write here. Default: standard output."},
    {.name = "format",
     .value_name = "text|json",
     .parse = parse_format,
     .offset = FIELD(view),
     .help = "JSON is one hit a line. Default: text."},
    {.name = "library",
     .value_name = "FILE",
     .parse = parse_library,
     .help = "A library or program that is loaded later, so that its first hits are not missed; may be repeated."},
    {.name = "buffer",
     .value_name = "MB",
     .parse = parse_buffer,
     .offset = FIELD(trace.buffer_size),
     .help = "The kernel's buffer for hits that are not yet written. Default: 32."},
    {0},
};

struct printer {
    const struct trace_settings *settings;
    struct destination destination;
    struct buffer pending;
    struct page page;
    struct trace_summary summary;
    bool has_begun;
};

static struct error *printer_open(struct printer *printer, const struct trace_settings *settings, bool writes_at_end)
{
    *printer = (struct printer){.settings = settings, .summary.top = settings->top ? settings->top : SIZE_MAX};
    TRY((writes_at_end ? destination_reserve : destination_open)(&printer->destination, settings->output));
    printer->page = (struct page){.out = &printer->pending,
                                  .unicode = terminal_has_unicode(),
                                  .colour = destination_wants_colour(&printer->destination)};
    return NULL;
}

static void printer_close(struct printer *printer)
{
    destination_close(&printer->destination);
    buffer_free(&printer->pending);
    trace_summary_free(&printer->summary);
}

static void on_hit(void *context, const struct probe_hit *hit, const struct trace_totals *totals)
{
    struct printer *printer = context;
    if (printer->settings->wants_summary)
        trace_summary_add(&printer->summary, hit);
    else
        printer->settings->view->hit(&printer->page, hit, totals->started);
}

static struct error *on_start(void *context)
{
    return output_file_commit_provisionally(&((struct printer *)context)->destination.file);
}

static struct error *on_flush(void *context, const struct trace_totals *totals, bool is_last)
{
    struct printer *printer = context;
    const struct trace_settings *settings = printer->settings;
    if (!printer->has_begun && settings->trace.pid && isatty(STDERR_FILENO))
        print_message("tracing process %u; Ctrl-C ends it", settings->trace.pid);
    printer->has_begun = true;
    if (settings->wants_summary) {
        if (!is_last)
            return NULL;
        TRY(destination_resume(&printer->destination));
        printer->page.colour = destination_wants_colour(&printer->destination);
        trace_summary_finish(&printer->summary, totals->ended - totals->started, totals->dropped);
        settings->view->summary(&printer->page, &printer->summary);
    }
    struct error *error = destination_write(&printer->destination, buffer_bytes(&printer->pending));
    printer->pending.size = 0;
    return error;
}

static void on_message(const char *message)
{
    print_message("%s", message);
}

static struct error *check(const struct trace_settings *settings, bool has_command)
{
    if (!settings->trace.patterns.count)
        return error_new("no probe is given; add --probe 'PROVIDER:NAME', or see what there is with --list");
    if (has_command == (settings->trace.pid != 0))
        return error_new("give either a command after --, or -p PID");
    if (has_command && settings->view != &trace_text_view && destination_is_standard_output(settings->output))
        return error_new("--format json needs -o FILE, because the program shares standard output");
    return NULL;
}

static int trace(const struct command *command, struct trace_settings *settings, char *const *words)
{
    struct error *error = check(settings, *words);
    if (error)
        return command_fail_usage(command, error);
    settings->trace.command = *words ? words : NULL;
    settings->trace.keeps_standard_output = destination_is_standard_output(settings->output);
    AUTO(printer_close) struct printer printer = {0};
    struct trace_result result = {0};
    error = printer_open(&printer, settings, settings->wants_summary);
    if (!error)
        error = tracer_run(
            &settings->trace,
            &(struct trace_listener){
                .context = &printer, .start = on_start, .hit = on_hit, .flush = on_flush, .message = on_message},
            &result);
    /* A reader such as head has seen enough. */
    if (error && error->number == EPIPE)
        error_free(TAKE(error));
    error = error_first(error, output_file_put_back(&printer.destination.file));
    int failure = error ? command_fail(command, error) : 0;
    return failure && !result.could_not_start ? failure : result.exit_status;
}

static void keep_matching(const probe_patterns *patterns, probe_descriptions *probes)
{
    size_t kept = 0;
    vector_each (probe, probes) {
        bool matches = !patterns->count;
        vector_each (pattern, patterns)
            matches |= text_matches(pattern->glob, probe->probe);
        if (matches)
            probes->items[kept++] = *probe;
    }
    probes->count = kept;
}

static struct error *print_list(const struct trace_settings *settings, const char *name)
{
    AUTO(trace_files_free) struct trace_files files = {0};
    TRY(name ? trace_list_file(name, &files) : trace_list_process(settings->trace.pid, &files));
    AUTO(vector_free) probe_descriptions probes = {0};
    trace_files_describe(&files, &probes);
    bool has_any = probes.count;
    keep_matching(&settings->trace.patterns, &probes);
    if (!probes.count)
        print_message(has_any ? "no probe matches; leave out --probe to see them all"
                              : "there are no USDT probes in it or in its libraries");
    AUTO(printer_close) struct printer printer = {0};
    TRY(printer_open(&printer, settings, false));
    settings->view->list(&printer.page, probes.items, probes.count);
    return destination_write(&printer.destination, buffer_bytes(&printer.pending));
}

/* A list runs no program, so options may follow its file, and its exit statuses are the ordinary ones. */
static int list(const struct command *tracing, struct trace_settings *settings, char **words)
{
    struct command command = *tracing;
    command.runs_program = false;
    const char *name = *words;
    struct arguments rest = {0};
    int status;
    bool goes_on = command_parse(&command, words + (name != NULL), settings, &rest, &status);
    bool has_more_words = rest.words.count > 1;
    vector_free(&rest.words);
    if (!goes_on)
        return status;
    if (has_more_words || !name == !settings->trace.pid)
        return command_fail_usage(&command, error_new("--list needs either one program or library, or -p PID"));
    struct error *error = print_list(settings, name);
    return error ? command_fail(&command, error) : 0;
}

static int trace_main(const struct command *command, char **words)
{
    struct trace_settings settings = {
        .trace.buffer_size = DEFAULT_BUFFER_SIZE, .view = &trace_text_view, .top = DEFAULT_TOP};
    struct arguments arguments = {0};
    int status;
    if (command_parse(command, words, &settings, &arguments, &status))
        status = settings.wants_list ? list(command, &settings, arguments.words.items)
                                     : trace(command, &settings, arguments.words.items);
    vector_free(&settings.trace.patterns);
    vector_free(&settings.trace.libraries);
    arena_free(&settings.arena);
    vector_free(&arguments.words);
    return status;
}

const struct command trace_command = {
    .name = "trace",
    .summary = "Show a program's USDT probes as they fire, such as GC pauses and compiles",
    .usage = "--probe 'PROVIDER:NAME[(TYPE,...)]'... [OPTION...] (-- COMMAND... | -p PID)\n"
             "       hotasm trace --list (BINARY | -p PID)",
    .description =
        "Traces probes in all threads, children and libraries. Each line has the seconds since the start, the pid and\n"
        "tid, the probe and its arguments. Mono gets its probes from hotasm. Tracing needs root; --list does not.\n"
        "The exit status is the program's, or 0 with -p.",
    .examples = "  hotasm trace --list java\n"
                "  hotasm trace --probe 'mono:*' --summary -- mono app.exe\n"
                "  hotasm trace --probe 'hotspot:gc-*' --duration 30s -p 4242\n"
                "  hotasm trace --probe 'app:request(int,str)' --format json -o hits.json -- ./server\n",
    .groups = (const struct option_group[]){{.title = "Options", .options = options}, {0}},
    .runs_program = true,
    .main = trace_main,
};
