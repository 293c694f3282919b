#include "base/file.h"
#include "cli/recording_step.h"
#include "cli/report_step.h"

struct run_settings {
    struct record_settings record;
    struct report_settings report;
};

static const struct option_spec own_options[] = {
    {.name = "recording",
     .value_name = "FILE",
     .parse = option_text,
     .offset = offsetof(struct record_settings, recorder.output),
     .help = "Keep the recording here. Default: " DEFAULT_RECORDING ". The one before is kept as FILE.old."},
    {0},
};

static struct error *check(const struct run_settings *settings)
{
    const struct report_settings *report = &settings->report;
    if (!settings->record.recorder.pid && !report->view->is_for_terminal &&
        destination_is_standard_output(report->output))
        return error_new("--format %s needs -o FILE, because the program shares standard output", report->view->name);
    TRY(destination_check_differs(report->output, settings->record.recorder.output));
    return report_settings_check(report);
}

static int run(const struct command *command, struct run_settings *settings, const struct arguments *arguments)
{
    struct error *error = check(settings);
    if (error)
        return command_fail_usage(command, error);
    AUTO(destination_close) struct destination destination = {0};
    error = destination_reserve(&destination, settings->report.output);
    if (error)
        return command_fail(command, error);
    struct recorder_result result = {0};
    struct recorder_options *recorder = &settings->record.recorder;
    recorder->needs_reading_back = true;
    recorder->sampling.with_stacks |= settings->report.selection.waits;
    recorder->keeps_standard_output = destination_is_standard_output(settings->report.output);
    int status = recording_step(command, &settings->record, arguments, &result);
    if (!result.has_recording)
        return status;
    /* By now, the recording's name may be that of another run's. */
    AUTO_CLOSE int recording_fd = result.recording_fd;
    error = destination_resume(&destination);
    if (!error)
        error =
            report_step_from_descriptor(&settings->report, file_take(&recording_fd), recorder->output, &destination);
    if (result.is_whole)
        error = error_advice(error, "\"hotasm report\" can still read \"%s\"", recorder->output);
    return error ? command_fail(command, error) : status;
}

static int run_main(const struct command *command, char **words)
{
    struct run_settings settings = {.record = RECORD_DEFAULTS, .report = REPORT_SETTINGS_DEFAULTS};
    struct arguments arguments = {0};
    int status;
    if (command_parse(command, words, &settings, &arguments, &status))
        status = run(command, &settings, &arguments);
    buffer_free(&settings.record.events);
    vector_free(&arguments.words);
    return status;
}

const struct command run_command = {
    .name = "run",
    .summary = "Run a program, then show its hottest machine code",
    .usage = "[OPTION...] (-- COMMAND... | -p PID)",
    .description =
        "Records the command, then reports on it. JVMs are set up without any flags of yours, also under a script\n"
        "or a build tool. Ctrl-C ends the program and still gives a report. The exit status is the program's.",
    .examples = "  hotasm run -- java -jar app.jar\n"
                "  hotasm run -p 4242 --duration 10s\n"
                "  hotasm run --syntax intel -- ./a.out input.txt\n"
                "  hotasm run --delay 5s --threshold 2 -- mvn test\n"
                "  hotasm run -e cycles,cache-misses --format json -o report.json -- ./a.out\n",
    .groups =
        (const struct option_group[]){
            {.title = "Recording", .options = own_options, .offset = offsetof(struct run_settings, record)},
            {.options = record_options, .offset = offsetof(struct run_settings, record)},
            {.title = "Report", .options = report_options, .offset = offsetof(struct run_settings, report)},
            {.title = "Layout", .options = listing_options, .offset = offsetof(struct run_settings, report)},
            {0}},
    .runs_program = true,
    .main = run_main,
};
