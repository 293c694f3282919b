#include "collect/session.h"

#include "base/clock.h"
#include "base/output_file.h"
#include "base/text.h"
#include "collect/code_sources.h"
#include "collect/host.h"
#include "collect/mark_file.h"
#include "collect/runtimes.h"
#include "collect/signals.h"

#define TICK (50 * MILLISECOND)
#define FLUSH_INTERVAL (500 * MILLISECOND)
/* After the last sample of a program that runs on, how long its agents get to report the code. */
#define LATE_LOAD_WAIT (300 * MILLISECOND)

struct session {
    const struct session_options *options;
    struct output_file output;
    struct workspace workspace;
    struct mark_file marks;
    struct launch_plan plan;
    struct launch program;
    struct sample_sink sink;
    struct sampler *sampler;
    struct code_sources *code_sources;
    uint64_t started, flushed;
};

static void describe_run(struct writer *writer, char *const *command)
{
    AUTO_FREE char *line = launch_describe(command);
    writer_add_property(writer, "hotasm", HOTASM_VERSION);
    writer_add_property(writer, "command", line);
    host_describe(writer);
}

/* All that can fail for our own reasons happens here, before the program runs. */
static struct error *prepare(struct session *session)
{
    const struct session_options *options = session->options;
    TRY(output_file_create(&session->output, options->output, 0600));
    launch_plan_init(&session->plan, options->command);
    TRY(workspace_create(&session->workspace));
    TRY(mark_file_open(&session->marks, &session->workspace));
    mark_file_announce(&session->marks, &session->plan);
    if (!options->without_agents)
        TRY(error_advice(runtimes_prepare(&session->workspace, options->runtime, &session->plan),
                         "or profile without agents, by --no-agent"));
    TRY(launch_hold(&session->program, &session->plan));

    struct writer *writer = writer_new(session->output.fd, options->output, MICROSECOND);
    session->sink = (struct sample_sink){writer, capture_new(writer), 0, TIME_NEVER};
    session->code_sources = code_sources_new(&session->workspace, &session->plan, writer, session->sink.capture);
    describe_run(writer, options->command);
    TRY(sampler_open(&options->sampling, session->program.pid, &session->sink, &session->sampler));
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
    uint64_t horizon = clock_now();
    session->sampler->type->drain(session->sampler, horizon);
    code_sources_drain(session->code_sources, horizon);
    mark_file_drain(&session->marks, false, add_mark, session->sink.writer);
    capture_forget_ended(session->sink.capture, horizon);
}

static void wait_for_work(struct session *session, uint64_t longest)
{
    AUTO(vector_free) poll_list wakeups = {0};
    vector_push(&wakeups, {signals_wakeup_fd(), POLLIN});
    session->sampler->type->add_wakeups(session->sampler, &wakeups);
    poll(wakeups.items, wakeups.count, (int)((longest + MILLISECOND - 1) / MILLISECOND));
    if (wakeups.items[0].revents)
        signals_clear_wakeup();
}

/* Returns at the deadline, when the program ends, or when the recording cannot be written. */
static struct error *collect_until(struct session *session, uint64_t deadline)
{
    for (uint64_t now; (now = clock_now()) < deadline && !launch_has_ended(&session->program);) {
        drain(session);
        if (now - session->flushed >= FLUSH_INTERVAL) {
            session->flushed = now;
            TRY(writer_flush(session->sink.writer));
        }
        session->options->show_progress(&(struct session_progress){
            now - session->started, writer_sample_count(session->sink.writer), now < session->sink.from});
        wait_for_work(session, MIN(TICK, saturating_subtract(deadline, clock_now())));
    }
    return NULL;
}

static uint64_t from_timeval(struct timeval time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * MICROSECOND;
}

static struct error *record(struct session *session)
{
    struct sampler *sampler = session->sampler;
    struct writer *writer = session->sink.writer;
    TRY(collect_until(session, session->sink.from));
    uint64_t cpu_time_before = session->options->delay ? sampler->type->cpu_time(sampler) : 0;
    if (session->options->delay && session->program.has_ended)
        writer_add_diagnostic(writer, "no-samples",
                              "The program ended before the --delay of %s had passed. Use a shorter one.",
                              text_duration((double)session->options->delay).text);
    TRY(collect_until(session, session->sink.until));

    struct cpu_time_record cpu_time = {saturating_subtract(sampler->type->cpu_time(sampler), cpu_time_before)};
    if (session->program.has_ended && !session->options->delay) {
        cpu_time.user = from_timeval(session->program.usage.ru_utime);
        cpu_time.kernel = from_timeval(session->program.usage.ru_stime);
    }
    writer_add(writer, &(struct record){RECORD_CPU_TIME, .cpu_time = cpu_time});
    sampler->type->stop(sampler);
    uint64_t ended = MIN(clock_now(), session->sink.until);
    drain(session);
    if (code_sources_are_live(session->code_sources))
        TRY(collect_until(session, ended + LATE_LOAD_WAIT));
    drain(session);
    session->workspace.keep_agents = code_sources_are_live(session->code_sources);
    code_sources_finish(session->code_sources);
    mark_file_drain(&session->marks, true, add_mark, writer);
    mark_file_visit_problems(&session->marks, add_problem, writer);
    TRY(writer_flush(writer));
    capture_finish(session->sink.capture);
    return writer_finish(writer, ended);
}

static struct error *run(struct session *session, struct session_result *result)
{
    TRY(prepare(session));
    struct error *error = launch_release(&session->program);
    result->could_not_start = error;
    TRY(error);
    TRY(output_file_commit(&session->output, true));
    result->has_recording = true;
    error = record(session);
    result->samples = writer_sample_count(session->sink.writer);
    result->file_size = writer_file_size(session->sink.writer);
    return error_advice(error, "the recording is truncated, and holds what came before");
}

struct error *session_record(const struct session_options *options, struct session_result *result)
{
    struct session session = {.options = options};
    struct error *error = run(&session, result);
    options->show_progress(NULL);
    if (session.sampler)
        session.sampler->type->free(session.sampler);
    /* A program that runs on may yet start a JVM, so the workspace stays until it has ended. */
    workspace_dismiss_agents(&session.workspace);
    capture_free(session.sink.capture);
    writer_free(session.sink.writer);
    output_file_close(&session.output);
    launch_close(&session.program);
    result->exit_status = session.program.exit_status;
    code_sources_free(session.code_sources);
    mark_file_close(&session.marks);
    workspace_remove(&session.workspace);
    launch_plan_free(&session.plan);
    return error;
}
