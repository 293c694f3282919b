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
    {"output", 'o', "FILE", option_text, FIELD(output), "Write the diff to this file."},
    {"format", 0, FORMATS, parse_format, FIELD(render), "Default: text."},
    {"fail-above", 0, "PERCENT", parse_rise, FIELD(fail_above),
     "Exit with 3 if the total, or a method with 1% of it, is significantly up by more."},
    {"threshold", 0, "PERCENT", option_percent, FIELD(analysis.threshold),
     "Compare the code of loops and methods with at least this share. Default: 10."},
    {"top", 0, "N", option_size, FIELD(display.top),
     "The most methods to show, unless more changed significantly; 0 is all. Default: 10."},
    {"window", 0, "NAME", option_text, FIELD(analysis.selection.window),
     "Compare only these marked spans. Default: those that count operations."},
    {"thread", 0, "GLOB", option_text, FIELD(analysis.selection.thread), "Compare only the threads with such a name."},
    {"from", 0, "TIME", option_time, FIELD(analysis.selection.from),
     "Count only samples from this long after each start."},
    {"to", 0, "TIME", option_duration, FIELD(analysis.selection.to),
     "Count only samples until this long after each start."},
    {"syntax", 0, SYNTAXES, option_syntax, FIELD(analysis.syntax), "Default: att."},
    {"max-lines", 0, "N", option_size, FIELD(display.max_lines),
     "Instructions to show of each pair of loops; 0 is no limit. Default: 80."},
    {"skip-asm", 0, NULL, option_flag, FIELD(display.no_assembly), "Say what changed, and list no instructions."},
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

static struct error *compare(struct diff_settings *settings, char *const *words, bool *has_regression)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(vector_free) name_vector before = {0};
    AUTO(vector_free) name_vector after = {0};
    TRY(list_runs(words[BEFORE], &arena, &before));
    TRY(list_runs(words[AFTER], &arena, &after));
    const struct diff_input inputs[SIDE_COUNT] = {{words[BEFORE], before.items}, {words[AFTER], after.items}};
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
    const struct comparison *worse = settings->fail_above < 0 ? NULL : diff_find_regression(diff, settings->fail_above);
    double change;
    if (worse && comparison_change(worse, &change))
        print_message("%s is up by %.1f%%, which is above --fail-above %g",
                      worse == &diff->total ? "the total" : worse->name, 100 * change, settings->fail_above);
    *has_regression = worse;
    return NULL;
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
        "intervals.",
    .examples = "  hotasm diff profile.hotasm.old profile.hotasm\n"
                "  hotasm diff main/ branch/ --fail-above 5\n",
    .groups = (const struct option_group[]){{"Options", options}, {0}},
    .main = diff_main,
};
