#include "base/text.h"
#include "cli/recording_step.h"

#include <unistd.h>

static const struct option_spec own_options[] = {
    {.name = "output",
     .letter = 'o',
     .value_name = "FILE",
     .parse = option_text,
     .offset = offsetof(struct record_settings, recorder.output),
     .help = "Write the recording here. Default: " DEFAULT_RECORDING ". The one before is kept as FILE.old."},
    {0},
};

static int record_main(const struct command *command, char **words)
{
    struct record_settings settings = RECORD_DEFAULTS;
    struct arguments arguments = {0};
    struct recorder_result result = {0};
    int status;
    if (command_parse(command, words, &settings, &arguments, &status))
        status = recording_step(command, &settings, &arguments, &result);
    AUTO_FREE char *reading = recording_step_reading_command(settings.recorder.output);
    /* A recording that is not whole has had its error, and the causes of an empty one are for the report to tell. */
    if (result.is_whole && !result.samples)
        print_message("no samples were taken; \"%s\" says why", reading);
    else if (result.is_whole && isatty(STDERR_FILENO))
        print_message("%s sample%s in \"%s\"; read them with: %s", text_count(result.samples).text,
                      plural(result.samples), settings.recorder.output, reading);
    buffer_free(&settings.events);
    vector_free(&arguments.words);
    return status;
}

const struct command record_command = {
    .name = "record",
    .summary = "Run a program and record where its time goes",
    .usage = "[OPTION...] (-- COMMAND... | -p PID)",
    .description =
        "Runs the command and samples all its threads and child processes. The recording holds the sampled code\n"
        "too, so it can be read anywhere, after the binaries are gone. The exit status is the program's.",
    .examples = "  hotasm record -- java -jar app.jar\n"
                "  hotasm record -p 4242 --duration 1m\n"
                "  hotasm record -o build.hotasm -- mvn package\n"
                "  hotasm record --delay 10s --duration 30s -F 4999 -- ./server\n",
    .groups =
        (const struct option_group[]){{.title = "Options", .options = own_options}, {.options = record_options}, {0}},
    .runs_program = true,
    .main = record_main,
};
