#include "cli/recording_step.h"

#include "cli/terminal.h"
#include "collect/runtimes/runtimes.h"

#define SAMPLERS "auto|perf|timer|dtrace"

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
    TRY(option_choose(text, SAMPLERS, &index));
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
    {"pid", 'p', "PID", option_pid, FIELD(session.pid),
     "Attach to a running process, until it ends, Ctrl-C or --duration. It runs on."},
    {"events", 'e', "EVENT,...", option_list, FIELD(events),
     "What to sample, as perf spells it; one column each. Default: cycles, or cpu-clock without hardware counters."},
    {"frequency", 'F', "HZ|max", parse_frequency, FIELD(session.sampling.frequency),
     "Samples a second, for each event and running thread. Default: 997."},
    {"stacks", 'g', NULL, option_flag, FIELD(session.sampling.with_stacks),
     "Take call stacks too, by frame pointers. A JVM gets -XX:+PreserveFramePointer."},
    {"sampler", 0, SAMPLERS, parse_sampler, FIELD(session.sampling.sampler),
     "Default: auto, which is perf events, or else timers inside the program. dtrace runs under sudo if need be."},
    {"no-sudo", 0, NULL, option_flag, FIELD(session.sampling.without_sudo), "Never run dtrace under sudo."},
    {"delay", 0, "TIME", option_time, FIELD(session.delay),
     "Keep no samples from before this time, such as 500ms, 2s or 1m."},
    {"duration", 0, "TIME", option_duration, FIELD(session.duration),
     "End the recording this long after the delay. The program runs on."},
    {"runtime", 0, "NAME", parse_runtime, FIELD(session.runtime),
     "The runtime that a wrapper script starts, if it is not a JVM: mono, node, dotnet, erlang or python."},
    {"no-agent", 0, NULL, option_flag, FIELD(session.without_agents),
     "Set up no runtime. Generated code then has no names, unless the program describes it by itself."},
    {0},
};

static void warn(const char *message)
{
    print_message("%s", message);
}

int recording_step(const struct command *command, struct record_settings *settings, const struct arguments *arguments,
                   struct session_result *result)
{
    struct error *error = command_check_target(command, arguments->words.items, settings->session.pid);
    if (error)
        return command_fail_usage(command, error);
    if (strcmp(settings->session.output, "-") == 0)
        return command_fail_usage(
            command, error_new("a recording cannot go to standard output, which a program may share; name a file"));
    settings->session.command = arguments->words.items;
    settings->session.sampling.events = settings->events.size ? buffer_text(&settings->events) : NULL;
    settings->session.warn = warn;
    settings->session.show_progress = terminal_show_progress;
    error = recorder_run(&settings->session, result);
    int failure = error ? command_fail(command, error) : 0;
    return failure && !result->could_not_start ? failure : result->exit_status;
}
