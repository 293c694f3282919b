#include "base/text.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "cli/event_listing.h"
#include "cli/terminal.h"
#include "collect/count/counting.h"
#include "collect/events/machine_events.h"
#include "collect/os/shell_status.h"
#include "view/common/counts_view.h"

#define FORMATS "text|json|csv"
#define DEFAULT_EVENTS                                                                                                 \
    "task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"

enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV };

struct stat_settings {
    struct counting_options counting;
    struct buffer events;
    uint32_t runs;
    const char *window, *output;
    int format;
    bool wants_list;
};

static struct error *parse_format(const char *text, void *field)
{
    return option_choose(text, FORMATS, field);
}

#define FIELD(member) offsetof(struct stat_settings, member)

static const struct option_spec options[] = {
    {.name = "events",
     .letter = 'e',
     .value_name = "EVENT,...",
     .parse = option_list,
     .offset = FIELD(events),
     .help = "What to count, as perf spells it. Default: the usual eight, from task-clock to branch-misses."},
    {.name = "pid",
     .letter = 'p',
     .value_name = "PID",
     .parse = option_pid,
     .offset = FIELD(counting.pid),
     .help = "Count in a running process, until it ends, Ctrl-C or --duration."},
    {.name = "repeat",
     .letter = 'r',
     .value_name = "RUNS",
     .parse = option_u32,
     .offset = FIELD(runs),
     .help = "Run the command this often, and give means with confidence intervals."},
    {.name = "window",
     .value_name = "NAME",
     .parse = option_text,
     .offset = FIELD(window),
     .help = "Count only in the spans that the program marks with this name."},
    {.name = "delay",
     .value_name = "TIME",
     .parse = option_time,
     .offset = FIELD(counting.delay),
     .help = "Start counting after this time, such as 500ms, 2s or 1m."},
    {.name = "duration",
     .value_name = "TIME",
     .parse = option_duration,
     .offset = FIELD(counting.duration),
     .help = "Count for this long. The program runs on."},
    {.name = "output",
     .letter = 'o',
     .value_name = "FILE",
     .parse = option_text,
     .offset = FIELD(output),
     .help = "Write the counts to this file."},
    {.name = "format", .value_name = FORMATS, .parse = parse_format, .offset = FIELD(format), .help = "Default: text."},
    {.name = "list",
     .parse = option_flag,
     .offset = FIELD(wants_list),
     .help = "Show the events that work on this machine, for this user."},
    {0},
};

static struct error *check(const struct stat_settings *settings)
{
    const struct counting_options *counting = &settings->counting;
    TRY(command_check_target(&stat_command, counting->command, counting->pid));
    if (!settings->runs)
        return error_new("-r must be 1 or more");
    if (counting->pid && settings->runs > 1)
        return error_new("-r needs a command to run again; it cannot go with -p");
    if (counting->pid && settings->window)
        return error_new("--window needs a command, since a running process cannot be told where to put its marks");
    if (settings->window && (counting->delay || counting->duration))
        return error_new("--window cannot go with --delay or --duration; each of them chooses when to count");
    if (!counting->pid && settings->format != FORMAT_TEXT && destination_is_standard_output(settings->output))
        return error_new("this format needs -o FILE, because the program shares standard output");
    return NULL;
}

static struct error *show(const struct stat_settings *settings, const struct counts *counts,
                          struct destination *destination)
{
    static void (*const views[])(const struct count_summary *, struct page *) = {
        [FORMAT_TEXT] = counts_render_text, [FORMAT_JSON] = counts_render_json, [FORMAT_CSV] = counts_render_csv};
    TRY(destination_resume(destination));
    AUTO(count_summary_free) struct count_summary summary;
    count_summary_make(&summary, counts);
    AUTO(buffer_free) struct buffer result = {0};
    views[settings->format](&summary, &(struct page){.out = &result,
                                                     .unicode = terminal_has_unicode(),
                                                     .colour = destination_wants_colour(destination)});
    if (settings->format == FORMAT_CSV) /* CSV has nowhere to put diagnostics. */
        vector_each (diagnostic, &summary.counts.diagnostics)
            print_message("%s: %s", diagnostic->code, diagnostic->message);
    return destination_write(destination, buffer_bytes(&result));
}

static int count(const struct command *command, struct stat_settings *settings)
{
    struct error *error = check(settings);
    if (error)
        return command_fail_usage(command, error);
    AUTO(event_set_free) struct event_set events = {0};
    AUTO(counts_free) struct counts counts = {.window = settings->window};
    struct counting_options counting = settings->counting;
    counting.events = &events;
    error = machine_events_add(&events, settings->events.size ? buffer_text(&settings->events) : DEFAULT_EVENTS);
    counting.keeps_standard_output = destination_is_standard_output(settings->output);
    AUTO(destination_close) struct destination destination = {0};
    error = error ? error : destination_reserve(&destination, settings->output);
    struct counting_result result = {0};
    int status = 0;
    for (uint32_t run = 0; !error && !result.was_interrupted && run < settings->runs; run++) {
        counting.is_run_again = run + 1 < settings->runs;
        error = counting_run(&counting, &counts, &result);
        /* A shell must learn of a Ctrl-C, whatever the runs before it did. */
        if (!status || (result.was_interrupted && result.exit_status > STATUS_SIGNAL_BASE))
            status = result.exit_status;
    }
    /* A run that was cut short would pull the mean down. */
    if (result.was_interrupted && !error && counts.runs.count > 1)
        counts.runs.count--;
    counting_explain_missing_time(&result, &counts);
    if (counts.runs.count)
        error = error_first(error, show(settings, &counts, &destination));
    int failure = error ? command_fail(command, error) : 0;
    if (result.could_not_start)
        return result.exit_status;
    return failure ? failure : status;
}

static int stat_main(const struct command *command, char **words)
{
    struct stat_settings settings = {.runs = 1};
    struct arguments arguments = {0};
    int status;
    if (command_parse(command, words, &settings, &arguments, &status)) {
        settings.counting.command = arguments.words.items;
        struct error *error = settings.wants_list ? event_listing_write(settings.output) : NULL;
        if (error)
            status = command_fail(command, error);
        else if (!settings.wants_list)
            status = count(command, &settings);
    }
    buffer_free(&settings.events);
    vector_free(&arguments.words);
    return status;
}

const struct command stat_command = {
    .name = "stat",
    .summary = "Count events in a program",
    .usage = "[OPTION...] (-- COMMAND... | -p PID | --list)",
    .description =
        "Counts events in all threads and child processes. An event that cannot be counted says so, and the\n"
        "others still are. The exit status is the program's; with -r, the first that is not 0.",
    .examples = "  hotasm stat -- ./a.out\n"
                "  hotasm stat -r 10 -e cycles,instructions,r99 -- ./a.out\n"
                "  hotasm stat --window search --format json -o counts.json -- ./a.out\n"
                "  hotasm stat -p 4242 --duration 5s -e '{LLC-loads,LLC-load-misses}:u'\n",
    .groups = (const struct option_group[]){{.title = "Options", .options = options}, {0}},
    .runs_program = true,
    .main = stat_main,
};
