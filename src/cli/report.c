#include "cli/recording_step.h"
#include "cli/report_step.h"

static int report(const struct command *command, struct report_settings *settings, const char *const *paths)
{
    struct error *error = report_settings_check(settings);
    for (const char *const *path = paths; !error && *path; path++)
        error = destination_check_differs(settings->output, *path);
    if (error)
        return command_fail_usage(command, error);
    AUTO(destination_close) struct destination destination = {0};
    bool is_empty = false;
    error = destination_open(&destination, settings->output);
    error = error ? error : report_step(settings, paths, &destination, &is_empty);
    if (error)
        return command_fail(command, error);
    return is_empty ? EXIT_FAILED : 0;
}

static int report_main(const struct command *command, char **words)
{
    static const char *const default_paths[] = {DEFAULT_RECORDING, NULL};
    struct report_settings settings = REPORT_SETTINGS_DEFAULTS;
    struct arguments arguments = {0};
    int status;
    if (command_parse(command, words, &settings, &arguments, &status))
        status = report(command, &settings,
                        arguments.words.items[0] ? (const char *const *)arguments.words.items : default_paths);
    vector_free(&arguments.words);
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "Show the hottest machine code of a recording",
    .usage = "[FILE...] [OPTION...]",
    .description =
        "Reads recordings (default: " DEFAULT_RECORDING "), adds them up, and prints the hottest instructions,\n"
        "regions, methods and lines. The exit status is 1 if there is nothing to show.",
    .examples = "  hotasm report\n"
                "  hotasm report --threshold 2 --syntax intel\n"
                "  hotasm report --method '*HashMap::get*'\n"
                "  hotasm report --from 5s --thread 'worker-*'\n"
                "  hotasm report first.hotasm second.hotasm --format json -o both.json\n",
    .groups = (const struct option_group[]){{.title = "Options", .options = report_options},
                                            {.title = "Layout", .options = listing_options},
                                            {0}},
    .main = report_main,
};
