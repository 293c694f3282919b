#include "analyze/diff/diff_builder.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/report_step.h"
#include "cli/terminal.h"
#include "view/common/diff_view.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>

#define FORMATS "text|json|html"

enum { EXIT_REGRESSION = 3 };

struct diff_settings {
    const char *output;
    diff_renderer *render;
    double fail_above; /* This is negative if it was not given. */
    struct diff_options analysis;
    struct view_options display;
};

static struct error *parse_format(const char *text, void *field)
{
    static diff_renderer *const renderers[] = {diff_text_render, diff_json_render, diff_html_render};
    int index;
    TRY(option_choose(text, FORMATS, &index));
    *(diff_renderer **)field = renderers[index];
    return NULL;
}

/* Unlike a share, a rise may be above 100. */
static struct error *parse_rise(const char *text, void *field)
{
    char *end;
    double rise = *(double *)field = strtod(text, &end);
    return end > text && !end[*end == '%'] && rise >= 0 && isfinite(rise)
               ? NULL
               : error_new("\"%s\" is not a percentage, such as 5 or 2.5", text);
}

#define FIELD(member) offsetof(struct diff_settings, member)

static const struct option_spec options[] = {
    {.name = "output",
     .letter = 'o',
     .value_name = "FILE",
     .parse = option_text,
     .offset = FIELD(output),
     .help = "Write the diff to this file."},
    {.name = "format", .value_name = FORMATS, .parse = parse_format, .offset = FIELD(render), .help = "Default: text."},
    {.name = "fail-above",
     .value_name = "PERCENT",
     .parse = parse_rise,
     .offset = FIELD(fail_above),
     .help = "Exit with 3 if the total, or a method with 1% of it, is significantly up by more."},
    {.name = "expect-status",
     .value_name = "N",
     .parse = option_u32,
     .offset = FIELD(analysis.expected_status),
     .help = "The status that the program exits with when it succeeds. Default: 0."},
    {.name = "threshold",
     .value_name = "PERCENT",
     .parse = option_percent,
     .offset = FIELD(analysis.threshold),
     .help = "Compare the code of loops and methods with at least this share. Default: 10."},
    {.name = "top",
     .value_name = "N",
     .parse = option_size,
     .offset = FIELD(display.top),
     .help = "The most methods to show, unless more changed significantly; 0 is all. Default: 10."},
    {.name = "window",
     .value_name = "NAME",
     .parse = option_text,
     .offset = FIELD(analysis.selection.window),
     .help = "Compare only these marked spans. Default: those that count operations."},
    {.name = "thread",
     .value_name = "GLOB",
     .parse = option_text,
     .offset = FIELD(analysis.selection.thread),
     .help = "Compare only the threads with such a name."},
    {.name = "from",
     .value_name = "TIME",
     .parse = option_time,
     .offset = FIELD(analysis.selection.from),
     .help = "Count only samples from this long after each start."},
    {.name = "to",
     .value_name = "TIME",
     .parse = option_duration,
     .offset = FIELD(analysis.selection.to),
     .help = "Count only samples until this long after each start."},
    {.name = "syntax",
     .value_name = SYNTAXES,
     .parse = option_syntax,
     .offset = FIELD(analysis.syntax),
     .help = "Default: att."},
    {.name = "max-lines",
     .value_name = "N",
     .parse = option_size,
     .offset = FIELD(display.max_lines),
     .help = "Instructions to show of each pair of loops; 0 is no limit. Default: 80."},
    {.name = "skip-asm",
     .parse = option_flag,
     .offset = FIELD(display.no_assembly),
     .help = "Say what changed, and list no instructions."},
    {0},
};

static int by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Lists the one recording that the path names, or all those of a folder. */
static struct error *list_runs(const char *path, struct arena *arena, name_vector *paths)
{
    DIR *folder = opendir(path);
    if (!folder && errno != ENOTDIR)
        return error_system(errno, "cannot open \"%s\"", path);
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        if (*entry->d_name != '.' && text_ends_with(entry->d_name, ".hotasm"))
            vector_push(paths,
                        arena_format(arena, "%s%s%s", path, text_ends_with(path, "/") ? "" : "/", entry->d_name));
    if (folder)
        closedir(folder);
    else
        vector_push(paths, path);
    if (!paths->count)
        return error_new(
            "the folder \"%s\" has no .hotasm files; make some with: hotasm record -o FOLDER/1.hotasm -- PROGRAM",
            path);
    vector_sort(paths, by_name);
    vector_push(paths, NULL);
    return NULL;
}

static struct error *apply_gate(const struct diff *diff, double percent, bool *has_regression)
{
    if (!diff->has_verdict)
        return error_new("--fail-above fails, since there is no verdict: %s", diff_objection(diff));
    const struct comparison *worse = diff_find_regression(diff, percent);
    double change, added_waiting = 100 * diff_added_waiting(diff);
    if (worse && comparison_change(worse, &change))
        print_message("%s is up by %.1f%%, which is above --fail-above %g",
                      worse == &diff->total ? "the total" : worse->name, 100 * change, percent);
    else if (added_waiting > percent)
        print_message("blocked time is up by %.1f%% of the earlier wall time, which is above --fail-above %g",
                      added_waiting, percent);
    else if (diff->wall.is_significant && comparison_change(&diff->wall, &change) && 100 * change > percent)
        print_message("wall time is up by %.1f%%. --fail-above %g passes, because %s", 100 * change, percent,
                      diff->blocked.cost[BEFORE] > 0
                          ? "blocked time does not account for that, and a busier machine may"
                          : "these recordings do not tell blocked time from a busy machine");
    /* The report may have gone to a file that nobody opens when the gate passes. */
    vector_each (diagnostic, &diff->diagnostics)
        if (diagnostic->kind == DIAGNOSTIC_UNLIKE_RUNS)
            print_message("%s", diagnostic->message);
    *has_regression = worse || added_waiting > percent;
    return NULL;
}

static struct error *compare(struct diff_settings *settings, char *const *words, bool *has_regression)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(vector_free) name_vector before = {0};
    AUTO(vector_free) name_vector after = {0};
    TRY(list_runs(words[BEFORE], &arena, &before));
    TRY(list_runs(words[AFTER], &arena, &after));
    const struct diff_input inputs[SIDE_COUNT] = {{.name = words[BEFORE], .paths = before.items},
                                                  {.name = words[AFTER], .paths = after.items}};
    for (int side = 0; side < SIDE_COUNT; side++)
        for (const char *const *path = inputs[side].paths; *path; path++)
            TRY(destination_check_differs(settings->output, *path));
    AUTO(destination_close) struct destination destination = {0};
    AUTO_POINTER(diff_builder_free) struct diff_builder *builder = NULL;
    AUTO(buffer_free) struct buffer result = {0};
    TRY(destination_open(&destination, settings->output));
    if (settings->render == diff_html_render && destination_is_terminal(&destination))
        return error_new("--format html is not for a terminal; give -o FILE");
    TRY(diff_build(inputs, &settings->analysis, &builder));
    const struct diff *diff = diff_builder_result(builder);
    settings->display.unicode = terminal_has_unicode();
    settings->display.colour = destination_wants_colour(&destination);
    settings->render(diff, &settings->display, &result);
    TRY(destination_write(&destination, buffer_bytes(&result)));
    return settings->fail_above < 0 ? NULL : apply_gate(diff, settings->fail_above, has_regression);
}

static int run_diff(const struct command *command, struct diff_settings *settings, const struct arguments *arguments)
{
    struct error *error = arguments->words.count == SIDE_COUNT + 1
                              ? selection_check(&settings->analysis.selection)
                              : error_new("give two recordings, or two folders of them: BEFORE and AFTER");
    if (error)
        return command_fail_usage(command, error);
    bool has_regression = false;
    error = compare(settings, arguments->words.items, &has_regression);
    return error ? command_fail(command, error) : has_regression ? EXIT_REGRESSION : 0;
}

static int diff_main(const struct command *command, char **words)
{
    struct diff_settings settings = {.render = diff_text_render,
                                     .fail_above = -1,
                                     .analysis.threshold = 10,
                                     .display = {.top = 10, .max_lines = 80}};
    struct arguments arguments = {0};
    int status;
    if (command_parse(command, words, &settings, &arguments, &status))
        status = run_diff(command, &settings, &arguments);
    vector_free(&arguments.words);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "Show what changed between two runs",
    .usage = "BEFORE AFTER [OPTION...]",
    .description =
        "Compares what each method costs, for each operation where marks count those and else for each run, and says\n"
        "how the hot code changed. Each side is a recording, or a folder of repeated runs, which gives surer "
        "intervals.\nA run that failed or was cut short gives no verdict, and makes --fail-above exit with 1.",
    .examples = "  hotasm diff profile.hotasm.old profile.hotasm\n"
                "  hotasm diff main/ branch/ --fail-above 5\n",
    .groups = (const struct option_group[]){{.title = "Options", .options = options}, {0}},
    .main = diff_main,
};
