#include "collect/record/recorder.h"

#include "base/clock.h"
#include "base/output_file.h"
#include "base/text.h"
#include "collect/jit/code_sources.h"
#include "collect/os/host.h"
#include "collect/os/signals.h"
#include "collect/program/mark_file.h"
#include "collect/record/samplers.h"
#include "collect/runtimes/jvm_attach.h"
#include "collect/runtimes/runtimes.h"

#include <unistd.h>

#define TICK (50 * MILLISECOND)
#define FLUSH_INTERVAL (500 * MILLISECOND)
/* After the last sample of a program that runs on, how long its runtimes get to report the code. */
#define LATE_LOAD_WAIT (300 * MILLISECOND)

struct session {
    const struct session_options *options;
    struct output_file output;
    struct workspace workspace;
    struct mark_file marks;
    struct launch_plan plan;
    struct target target;
    struct attached_agent jvm_agent;
    struct sample_sink sink;
    struct sampler *sampler;
    struct code_sources *code_sources;
    uint64_t started, flushed;
};

static struct error *prepare_launch(struct session *session)
{
    const struct session_options *options = session->options;
    launch_plan_init(&session->plan, options->command);
    session->plan.wants_frame_pointers = options->sampling.with_stacks;
    TRY(workspace_create(&session->workspace));
    TRY(mark_file_open(&session->marks, &session->workspace));
    mark_file_announce(&session->marks, &session->plan);
    if (options->without_agents)
        return NULL;
    return error_advice(runtimes_prepare(&session->workspace, options->runtime, &session->plan),
                        "or profile without agents, by --no-agent");
}

/* The agent goes in before sampling starts, so that its replay of the JVM's code is not profiled. */
static struct error *prepare_attach(struct session *session)
{
    pid_t pid = session->options->pid;
    TRY(target_attach(&session->target, pid));
    if (!jvm_is_running_in(pid))
        return NULL;
    AUTO_POINTER(error_free) struct error *refusal = workspace_create_for(&session->workspace, pid);
    if (!refusal && !session->options->without_agents)
        refusal = jvm_attach_agent(&session->jvm_agent, &session->target, &session->workspace,
                                   "libhotasm-jvm" HOTASM_LIBRARY_SUFFIX, session->workspace.inbox);
    if (refusal) {
        AUTO_FREE char *message =
            string_format("The Java code of process %d has no names, because %s.", pid, refusal->message);
        writer_add_diagnostic(session->sink.writer, "unknown-code", "%s", message);
        session->options->warn(message);
    }
    return NULL;
}

/* All that can fail for our own reasons happens here, before a program that we start runs. */
static struct error *prepare(struct session *session)
{
    const struct session_options *options = session->options;
    TRY(output_file_create(&session->output, options->output, 0600, true));
    struct writer *writer = writer_new(session->output.fd, options->output, MICROSECOND);
    session->sink = sink_open(writer);
    TRY(options->pid ? prepare_attach(session) : prepare_launch(session));
    AUTO_FREE char *command = options->pid ? process_command(options->pid) : launch_describe(options->command);
    writer_add_property(writer, "hotasm", HOTASM_VERSION);
    writer_add_property(writer, "command", command);
    AUTO_FREE char *folder = getcwd(NULL, 0), *date = string_format("%lld", (long long)time(NULL));
    writer_add_property(writer, "folder", folder);
    writer_add_property(writer, "date", date);
    host_describe(writer);

    session->code_sources = code_sources_new(&session->workspace, &session->plan, writer, session->sink.capture);
    TRY(samplers_open_chosen(&(struct sampler_request){&options->sampling, &session->workspace, &session->plan,
                                                       &session->target, &session->sink},
                             &session->sampler));
    session->started = session->flushed = clock_now();
    session->sink.from = saturating_add(session->started, options->delay);
    if (options->duration)
        session->sink.until = saturating_add(session->sink.from, options->duration);
    writer_add(writer, &(struct record){RECORD_START, .start = {session->started, options->delay}});
    TRY(writer_flush(writer));
    if (session->output.is_stream && options->needs_reading_back)
        return error_new("cannot report from \"%s\", which is not a regular file; give --recording the path of one",
                         options->output);
    return NULL;
}

static void add_mark(void *writer, const struct mark_record *mark)
{
    writer_add(writer, &(struct record){RECORD_MARK, .mark = *mark});
}

static void add_problem(void *writer, const char *code, const char *message)
{
    writer_add_diagnostic(writer, code, "%s", message);
}

static void drain(struct session *session)
{
    uint64_t horizon = sampler_drain(session->sampler, clock_now());
    code_sources_drain(session->code_sources, horizon);
    mark_file_drain(&session->marks, false, add_mark, session->sink.writer);
    capture_forget_ended(session->sink.capture, horizon);
}

static void wait_for_work(struct session *session, uint64_t longest)
{
    AUTO(vector_free) poll_list wakeups = {0};
    vector_push(&wakeups, {signals_wakeup_fd(), POLLIN});
    if (session->sampler->type->add_wakeups)
        session->sampler->type->add_wakeups(session->sampler, &wakeups);
    poll(wakeups.items, (nfds_t)wakeups.count, (int)((longest + MILLISECOND - 1) / MILLISECOND));
    if (wakeups.items[0].revents)
        signals_clear_wakeup();
}

/* Returns at the deadline, when the run is over, or when the recording cannot be written. */
static struct error *collect_until(struct session *session, uint64_t deadline)
{
    for (uint64_t now; (now = clock_now()) < deadline && !target_is_over(&session->target);) {
        drain(session);
        if (now - session->flushed >= FLUSH_INTERVAL) {
            session->flushed = now;
            TRY(writer_flush(session->sink.writer));
        }
        session->options->show_progress(
            &(struct session_progress){now - session->started, writer_sample_count(session->sink.writer),
                                       now < session->sink.from, session->target.is_attached});
        wait_for_work(session, MIN(TICK, saturating_subtract(deadline, clock_now())));
    }
    return NULL;
}

static struct cpu_time_record cpu_time_so_far(struct session *session)
{
    struct cpu_time_record time = target_cpu_time(&session->target);
    const struct sampler_type *type = session->sampler->type;
    uint64_t counted = type->cpu_time && !session->target.is_attached ? type->cpu_time(session->sampler) : 0;
    time.total = counted ? counted : time.total;
    return time;
}

static struct error *sample(struct session *session)
{
    struct writer *writer = session->sink.writer;
    uint64_t delay = session->options->delay;
    TRY(collect_until(session, session->sink.from));
    bool starts_midway = delay || session->target.is_attached;
    uint64_t used_before = starts_midway ? cpu_time_so_far(session).total : 0;
    if (delay && clock_now() < session->sink.from)
        writer_add_diagnostic(writer, "no-samples",
                              "The run ended before the --delay of %s had passed. Use a shorter one.",
                              text_duration((double)delay).text);
    TRY(collect_until(session, session->sink.until));

    struct cpu_time_record used = cpu_time_so_far(session);
    if (starts_midway)
        used = (struct cpu_time_record){used_before ? saturating_subtract(used.total, used_before) : 0};
    writer_add(writer, &(struct record){RECORD_CPU_TIME, .cpu_time = used});
    session->sink.until = MIN(clock_now(), session->sink.until);
    session->sampler->type->stop(session->sampler);
    sink_diagnose(&session->sink);
    return NULL;
}

static struct error *finish(struct session *session)
{
    struct writer *writer = session->sink.writer;
    const char *death = target_violent_end(&session->target);
    if (death)
        writer_add_diagnostic(writer, "truncated",
                              "The run is truncated: the program was ended by a signal (%s). The samples go up to that "
                              "moment, but code that was generated just before may have no name.",
                              death);
    jvm_detach_agent(&session->jvm_agent);
    drain(session);
    if (code_sources_are_live(session->code_sources))
        TRY(collect_until(session, session->sink.until + LATE_LOAD_WAIT));
    drain(session);

    code_sources_finish(session->code_sources);
    mark_file_drain(&session->marks, true, add_mark, writer);
    mark_file_visit_problems(&session->marks, add_problem, writer);
    TRY(writer_flush(writer));
    capture_finish(session->sink.capture);
    return writer_finish(writer, session->sink.until);
}

static struct error *run(struct session *session, struct session_result *result)
{
    TRY(prepare(session));
    struct error *error = target_release(&session->target);
    result->could_not_start = error;
    TRY(error);
    TRY(output_file_commit(&session->output));
    result->has_recording = true;
    error = sample(session);
    error = error ? error : finish(session);
    result->samples = writer_sample_count(session->sink.writer);
    return error_advice(error, "the recording is truncated, and holds what came before");
}

struct error *session_record(const struct session_options *options, struct session_result *result)
{
    struct session session = {.options = options, .workspace.inbox_fd = -1};
    struct error *error = run(&session, result);
    options->show_progress(NULL);
    if (session.sampler) {
        session.workspace.keep_agents =
            !options->pid && result->has_recording && session.sampler->type->has_survivors(session.sampler);
        session.sampler->type->free(session.sampler);
    }
    jvm_detach_agent(&session.jvm_agent);
    /* A program that runs on may yet start a JVM, so the workspace stays until it has ended. */
    workspace_dismiss_agents(&session.workspace);
    sink_close(&session.sink);
    writer_free(session.sink.writer);
    output_file_close(&session.output);
    result->exit_status = target_close(&session.target);
    code_sources_free(session.code_sources);
    mark_file_close(&session.marks);
    workspace_remove(&session.workspace);
    launch_plan_free(&session.plan);
    return error;
}
