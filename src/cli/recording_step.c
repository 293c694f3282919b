#include "cli/recording_step.h"

#include "base/text.h"
#include "cli/terminal.h"
#include "collect/record/samplers.h"
#include "collect/runtimes/runtimes.h"
#include "collect/setup/installation.h"

static struct error *parse_frequency(const char *text, void *field)
{
    uint32_t hertz = 0;
    error_free(option_u32(text, &hertz));
    *(uint64_t *)field = strcmp(text, "max") == 0 ? FREQUENCY_MAX : hertz;
    return *(uint64_t *)field ? NULL
                              : error_new("\"%s\" is not a rate; give samples a second, such as 997, or max", text);
}

static struct error *parse_sampler(const char *text, void *field)
{
    int index;
    TRY(option_choose(text, SAMPLER_NAMES, &index));
    return option_text(text, field);
}

static struct error *parse_runtime(const char *text, void *field)
{
    AUTO(buffer_free) struct buffer names = {0};
    runtimes_add_names(&names);
    int index;
    TRY(option_choose(text, buffer_text(&names), &index));
    return option_text(text, field);
}

#define FIELD(member) offsetof(struct record_settings, member)

const struct option_spec record_options[] = {
    {.name = "pid",
     .letter = 'p',
     .value_name = "PID",
     .parse = option_pid,
     .offset = FIELD(recorder.pid),
     .help = "Attach to a running process, until it ends, Ctrl-C or --duration. It runs on."},
    {.name = "events",
     .letter = 'e',
     .value_name = "EVENT,...",
     .parse = option_list,
     .offset = FIELD(events),
     .help = "What to sample, as perf spells it; one column each. Default: cycles, or cpu-clock without hardware "
             "counters."},
    {.name = "frequency",
     .letter = 'F',
     .value_name = "HZ|max",
     .parse = parse_frequency,
     .offset = FIELD(recorder.sampling.frequency),
     .help = "Samples a second, for each event and running thread. Default: 997."},
    {.name = "stacks",
     .letter = 'g',
     .parse = option_flag,
     .offset = FIELD(recorder.sampling.with_stacks),
     .help = "Take call stacks too, of samples and of waits. No code needs frame pointers."},
    {.name = "no-look-ahead",
     .parse = option_flag,
     .offset = FIELD(recorder.sampling.without_look_ahead),
     .help = "Do not interpret ahead of samples, which tells how branches go, which addresses are used and what is "
             "called."},
    {.name = "jit-log",
     .parse = option_flag,
     .offset = FIELD(recorder.with_jit_log),
     .help = "Read each JVM's compilation log, for its own words on inlining and deoptimisation. Compiling is slower."},
    {.name = "sampler",
     .value_name = SAMPLER_NAMES,
     .parse = parse_sampler,
     .offset = FIELD(recorder.sampling.sampler),
     .help =
         "Default: auto, which is perf events, or else timers inside the program. dtrace runs under sudo if need be."},
    {.name = "no-sudo",
     .parse = option_flag,
     .offset = FIELD(recorder.sampling.without_sudo),
     .help = "Never run dtrace under sudo."},
    {.name = "delay",
     .value_name = "TIME",
     .parse = option_time,
     .offset = FIELD(recorder.delay),
     .help = "Keep no samples from before this time, such as 500ms, 2s or 1m."},
    {.name = "duration",
     .value_name = "TIME",
     .parse = option_duration,
     .offset = FIELD(recorder.duration),
     .help = "End the recording this long after the delay. The program runs on."},
    {.name = "runtime",
     .value_name = "NAME",
     .parse = parse_runtime,
     .offset = FIELD(recorder.runtime),
     .help = "The runtime that a wrapper script starts, if it is not a JVM: mono, node, dotnet, erlang or python."},
    {.name = "no-agent",
     .parse = option_flag,
     .offset = FIELD(recorder.without_agents),
     .help = "Set up no runtime. Generated code then has no names, unless the program describes it by itself."},
    {.name = "debuginfod",
     .parse = option_flag,
     .offset = FIELD(recorder.uses_debuginfod),
     .help = "Ask the servers of DEBUGINFOD_URLS for missing debug files, once sampling is over."},
    {0},
};

static void warn(const char *message)
{
    print_message("%s", message);
}

int recording_step(const struct command *command, struct record_settings *settings, const struct arguments *arguments,
                   struct recorder_result *result)
{
    *result = (struct recorder_result){.recording_fd = -1};
    struct error *error = command_check_target(command, arguments->words.items, settings->recorder.pid);
    if (error)
        return command_fail_usage(command, error);
    if (strcmp(settings->recorder.output, "-") == 0)
        return command_fail_usage(
            command, error_new("a recording cannot go to standard output, which a program may share; name a file"));
    if (settings->recorder.with_jit_log && settings->recorder.without_agents)
        return command_fail_usage(command, error_new("--jit-log needs the JVM's agent; leave out --no-agent"));
    settings->recorder.command = arguments->words.items;
    settings->recorder.sampling.events = settings->events.size ? buffer_text(&settings->events) : NULL;
    settings->recorder.warn = warn;
    settings->recorder.show_progress = terminal_show_progress;
    error = recorder_run(&settings->recorder, result);
    int failure = error ? command_fail(command, error) : 0;
    return failure && !result->could_not_start ? failure : result->exit_status;
}

char *recording_step_reading_command(const char *recording)
{
    AUTO(buffer_free) struct buffer command = {0};
    installation_add_command(&command);
    buffer_print(&command, " report");
    if (!text_equal(recording, DEFAULT_RECORDING)) {
        buffer_print(&command, " ");
        text_add_shell_word(&command, recording);
    }
    return string_copy(buffer_text(&command));
}
