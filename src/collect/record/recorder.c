#include "collect/record/recorder.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/output_file.h"
#include "base/text.h"
#include "capture/symbols/debug_servers.h"
#include "collect/jit/code_followers.h"
#include "collect/os/host.h"
#include "collect/os/signals.h"
#include "collect/program/ending.h"
#include "collect/program/mark_file.h"
#include "collect/program/time_audit.h"
#include "collect/record/samplers.h"
#include "collect/runtimes/jvm_attach.h"
#include "collect/runtimes/runtimes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define TICK (50 * MILLISECOND)
/* A sampler that cannot wake us for each sample is drained this often, when the sink has no patience. */
#define HASTY_TICK (2 * MILLISECOND)
#define FLUSH_INTERVAL (500 * MILLISECOND)
/* After the last sample of a program that runs on, its runtimes get this long to report their code. */
#define LATE_LOAD_WAIT (300 * MILLISECOND)

/* This many bytes reach past the checksum of the first frame, and so tell one recording from any other. */
enum { FINGERPRINT_SIZE = 40 };

struct recorder {
    const struct recorder_options *options;
    struct output_file output;
    struct workspace workspace;
    struct mark_file marks;
    struct launch_plan plan;
    struct target target;
    struct time_audit audit;
    struct attached_agent jvm_agent;
    struct sample_sink sink;
    struct debug_servers *debug_servers;
    struct sampler *sampler;
    struct code_followers *code_followers;
    uint64_t flushed, drained_all;
    uint8_t first_bytes[FINGERPRINT_SIZE];
};

static void leave_request(const struct recorder *recorder, const char *name)
{
    int fd = openat(recorder->workspace.inbox_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    file_close(&fd);
}

static void leave_requests_for_agents(const struct recorder *recorder)
{
    if (recorder->options->sampling.with_stacks)
        leave_request(recorder, WAITS_WANTED_FILE);
    if (recorder->options->with_jit_log)
        leave_request(recorder, JIT_LOG_WANTED_FILE);
}

static struct error *prepare_launch(struct recorder *recorder)
{
    const struct recorder_options *options = recorder->options;
    launch_plan_init(&recorder->plan, options->command);
    recorder->plan.wants_stacks = options->sampling.with_stacks;
    recorder->plan.wants_jit_log = options->with_jit_log;
    TRY(workspace_create(&recorder->workspace));
    if (recorder->workspace.warning)
        options->warn(recorder->workspace.warning);
    leave_requests_for_agents(recorder);
    TRY(mark_file_open(&recorder->marks, &recorder->workspace));
    mark_file_announce(&recorder->marks, &recorder->plan);
    if (options->without_agents)
        return NULL;
    return error_advice(runtimes_prepare(&recorder->workspace, options->runtime, &recorder->plan),
                        "or profile without agents, by --no-agent");
}

/* The agent goes in before sampling starts, so that its replay of the JVM's code is not profiled. */
static struct error *prepare_attach(struct recorder *recorder)
{
    pid_t pid = recorder->options->pid;
    TRY(target_attach(&recorder->target, pid));
    if (!jvm_is_running_in(pid))
        return NULL;
    AUTO_POINTER(error_free) struct error *refusal = workspace_create_for(&recorder->workspace, pid);
    if (!refusal)
        leave_requests_for_agents(recorder);
    if (!refusal && !recorder->options->without_agents)
        refusal = jvm_attach_agent(&recorder->jvm_agent, &recorder->target, &recorder->workspace,
                                   "libhotasm-jvm" HOTASM_LIBRARY_SUFFIX, recorder->workspace.inbox);
    if (refusal) {
        AUTO_FREE char *message =
            string_format("The Java code of process %d has no names, because %s.", pid, refusal->message);
        writer_add_diagnostic(recorder->sink.writer, DIAGNOSTIC_UNKNOWN_CODE, "%s", message);
        recorder->options->warn(message);
    }
    return NULL;
}

/* All that can fail for our own reasons happens here, before a program that we start runs. */
static struct error *prepare(struct recorder *recorder)
{
    const struct recorder_options *options = recorder->options;
    TRY(output_file_create(&recorder->output, options->output, 0600, true));
    struct writer *writer = writer_new(recorder->output.fd, options->output, MICROSECOND);
    sink_open(&recorder->sink, writer, options->sampling.with_stacks);
    if (options->uses_debuginfod) {
        TRY(debug_servers_new(&recorder->debug_servers));
        debug_servers_watch(recorder->debug_servers, signals_interruption_count);
        capture_use_debug_servers(recorder->sink.capture, recorder->debug_servers);
    }
    TRY(options->pid ? prepare_attach(recorder) : prepare_launch(recorder));
    AUTO_FREE char *command = options->pid ? process_command(options->pid) : launch_describe(options->command);
    writer_add_property(writer, "hotasm", HOTASM_VERSION);
    writer_add_property(writer, "command", command);
    AUTO_FREE char *folder = getcwd(NULL, 0), *date = string_format("%lld", (long long)time(NULL));
    writer_add_property(writer, "folder", folder);
    writer_add_property(writer, "date", date);
    if (options->uses_debuginfod)
        writer_add_property(writer, "debuginfod", "1");
    host_describe(writer);

    recorder->code_followers =
        code_followers_new(&recorder->workspace, &recorder->plan, writer, recorder->sink.capture);
    recorder->sink.walker.describer =
        (struct code_describer){.describe = code_followers_describe, .context = recorder->code_followers};
    recorder->sink.waits.tree = &recorder->target.tree;
    TRY(samplers_open_chosen(&(struct sampler_request){.sampling = &options->sampling,
                                                       .workspace = &recorder->workspace,
                                                       .plan = &recorder->plan,
                                                       .target = &recorder->target,
                                                       .sink = &recorder->sink},
                             &recorder->sampler));
    const char *marker =
        recorder->marks.is_ours ? launch_plan_join(&recorder->plan, MARKS_VARIABLE, '=', recorder->marks.path) : NULL;
    target_watch_tree(
        &recorder->target,
        (struct process_tree_options){.marker = marker, .is_told_of_forks = sampler_tells_of_forks(recorder->sampler)});
    time_audit_start(&recorder->audit, &recorder->target, 0);
    recorder->sink.started = recorder->flushed = clock_now();
    recorder->sink.from = saturating_add(recorder->sink.started, options->delay);
    if (options->duration)
        recorder->sink.until = saturating_add(recorder->sink.from, options->duration);
    recorder->sink.waits.from = recorder->sink.from;
    recorder->sink.waits.until = recorder->sink.until;
    writer_add(writer,
               &(struct record){
                   .type = RECORD_START,
                   .start = {.time = recorder->sink.started, .delay = options->delay, .duration = options->duration}});
    TRY(writer_flush(writer));
    file_read_at(recorder->output.fd, recorder->first_bytes, FINGERPRINT_SIZE, 0);
    if (recorder->output.is_stream && options->needs_reading_back)
        return error_new("cannot report from \"%s\", which is not a regular file; give --recording the path of one",
                         options->output);
    return NULL;
}

static void add_mark(void *context, const struct mark_record *mark)
{
    struct sample_sink *sink = context;
    writer_add(sink->writer, &(struct record){.type = RECORD_MARK, .mark = *mark});
    wait_tracker_cut(&sink->waits, mark->time);
    ahead_tracker_add_mark(sink->ahead, mark);
}

static void add_problem(void *writer, enum diagnostic_kind kind, const char *message)
{
    writer_add_diagnostic(writer, kind, "%s", message);
}

/* This is cheap enough to follow every sample. Returns the time up to which all has been delivered. */
static uint64_t drain_samples(struct recorder *recorder)
{
    uint64_t now = clock_now();
    mark_file_drain(&recorder->marks, false, add_mark, &recorder->sink);
    code_followers_read(recorder->code_followers);
    uint64_t horizon = sampler_drain(recorder->sampler, now);
    code_followers_drain_agents(recorder->code_followers, horizon);
    wait_tracker_tick(&recorder->sink.waits, horizon);
    return horizon;
}

static void drain(struct recorder *recorder)
{
    uint64_t horizon = drain_samples(recorder);
    code_followers_drain_files(recorder->code_followers, horizon);
    if (horizon < recorder->sink.until)
        ahead_tracker_tick(recorder->sink.ahead);
    capture_forget_ended(recorder->sink.capture, horizon);
}

static void wait_for_work(struct recorder *recorder, uint64_t longest)
{
    AUTO(vector_free) poll_list wakeups = {0};
    vector_push(&wakeups, {.fd = signals_wakeup_fd(), .events = POLLIN});
    if (recorder->sampler->type->add_wakeups)
        recorder->sampler->type->add_wakeups(recorder->sampler, &wakeups);
    longest = MIN(longest, MAX(sink_patience(&recorder->sink, clock_now()), HASTY_TICK));
    poll(wakeups.items, (nfds_t)wakeups.count, (int)((longest + MILLISECOND - 1) / MILLISECOND));
    if (wakeups.items[0].revents)
        signals_clear_wakeup();
}

/* Returns at the deadline, when the run is over, or when the recording cannot be written. */
static struct error *collect_until(struct recorder *recorder, uint64_t deadline)
{
    for (uint64_t now; (now = clock_now()) < deadline && !target_is_over(&recorder->target);) {
        if (now - recorder->drained_all < TICK) {
            drain_samples(recorder);
            wait_for_work(recorder, saturating_subtract(MIN(recorder->drained_all + TICK, deadline), clock_now()));
            continue;
        }
        recorder->drained_all = now;
        drain(recorder);
        if (now < recorder->sink.until)
            process_tree_look_if_due(&recorder->target.tree);
        if (now - recorder->flushed >= FLUSH_INTERVAL) {
            recorder->flushed = now;
            TRY(writer_flush(recorder->sink.writer));
        }
        recorder->options->show_progress(
            &(struct recorder_progress){.elapsed = now - recorder->sink.started,
                                        .samples = writer_sample_count(recorder->sink.writer),
                                        .is_waiting = now < recorder->sink.from,
                                        .is_attached = recorder->target.is_attached});
        wait_for_work(recorder, MIN(TICK, saturating_subtract(deadline, clock_now())));
    }
    return NULL;
}

static uint64_t counted_time(const struct recorder *recorder)
{
    const struct sampler_type *type = recorder->sampler->type;
    return type->cpu_time && !recorder->target.is_attached ? type->cpu_time(recorder->sampler) : 0;
}

static struct error *sample(struct recorder *recorder)
{
    struct writer *writer = recorder->sink.writer;
    uint64_t delay = recorder->options->delay;
    TRY(collect_until(recorder, recorder->sink.from));
    if (delay)
        time_audit_start(&recorder->audit, &recorder->target, counted_time(recorder));
    if (delay && clock_now() < recorder->sink.from) {
        struct end_record end = target_ending(&recorder->target);
        bool was_cut_short = end.status || end.was_interrupted;
        writer_add_diagnostic(writer, DIAGNOSTIC_NO_SAMPLES, "The run ended before the --delay of %s had passed%s",
                              text_duration((double)delay).text,
                              was_cut_short ? ", because it failed or was interrupted." : ". Use a shorter one.");
    }
    TRY(collect_until(recorder, recorder->sink.until));

    time_audit_stop(&recorder->audit, &recorder->target, recorder->sink.until);
    time_audit_compare(&recorder->audit, counted_time(recorder));
    writer_add(writer, &(struct record){.type = RECORD_CPU_TIME, .cpu_time = recorder->audit.cpu_time});
    recorder->sink.until = MIN(clock_now(), recorder->sink.until);
    recorder->sink.waits.until = recorder->sink.until;
    code_followers_read(recorder->code_followers);
    recorder->sampler->type->stop(recorder->sampler);
    wait_tracker_finish(&recorder->sink.waits);
    ahead_tracker_finish(recorder->sink.ahead);
    return NULL;
}

/* This also sets the end's `left_work_running`. */
static void explain_missing_time(struct recorder *recorder, struct end_record *end)
{
    struct writer *writer = recorder->sink.writer;
    struct time_audit *audit = &recorder->audit;
    /* A sampler that cannot count CPU time samples nothing else, so its periods are times. */
    const struct map *sampled_time = recorder->sampler->type->cpu_time ? NULL : &recorder->sink.weights_by_pid;
    time_audit_find_causes(audit, &recorder->target, sampled_time);
    for (size_t cause = 0; cause < COUNT_OF(audit->unreached); cause++)
        if (audit->unreached[cause].time)
            writer_add(writer, &(struct record){.type = RECORD_UNREACHED_TIME, .unreached = audit->unreached[cause]});
    const char *outsiders = time_audit_explain_outsiders(audit, &recorder->target, end, sampled_time);
    if (outsiders)
        add_problem(writer, DIAGNOSTIC_UNSAMPLED_TIME, outsiders);
    end->left_work_running = outsiders && !recorder->target.is_attached;
}

static struct error *finish(struct recorder *recorder)
{
    struct writer *writer = recorder->sink.writer;
    struct end_record end = target_ending(&recorder->target);
    end.time = recorder->sink.until;
    AUTO_FREE char *explanation = ending_explain(&end);
    if (ending_is_sudden(&end))
        writer_add_diagnostic(writer, DIAGNOSTIC_TRUNCATED,
                              "The run is truncated: the program was ended by a signal (%s). The samples go up to that "
                              "moment, but code that was generated just before may have no name.",
                              strsignal((int)end.status));
    else if (explanation)
        add_problem(writer, DIAGNOSTIC_INCOMPLETE_RUN, explanation);
    jvm_detach_agent(&recorder->jvm_agent);
    drain(recorder);
    if (code_followers_are_live(recorder->code_followers))
        TRY(collect_until(recorder, recorder->sink.until + LATE_LOAD_WAIT));
    drain(recorder);

    code_followers_finish(recorder->code_followers);
    mark_file_drain(&recorder->marks, true, add_mark, &recorder->sink);
    if (workspace_was_deleted(&recorder->workspace))
        add_problem(writer, DIAGNOSTIC_TEMPORARY_FOLDER, FOLDER_DELETED_MESSAGE);
    mark_file_visit_problems(&recorder->marks, add_problem, writer);
    explain_missing_time(recorder, &end);
    TRY(writer_flush(writer));
    /* Debug data may name its files from the working folder. */
    launch_return_to_folder(&recorder->target.launch);
    capture_finish(recorder->sink.capture);
    if (!target_has_ended(&recorder->target) && recorder->target.launch.folder)
        launch_leave_folder(&recorder->target.launch);
    return writer_finish_run(writer, &end);
}

static struct error *run(struct recorder *recorder, struct recorder_result *result)
{
    TRY(prepare(recorder));
    target_hand_over(&recorder->target, recorder->options->keeps_standard_output);
    TRY(output_file_commit_provisionally(&recorder->output));
    struct error *error = target_release(&recorder->target);
    result->could_not_start = error;
    TRY(error);
    TRY(output_file_commit(&recorder->output));
    result->has_recording = true;
    error = sample(recorder);
    error = error ? error : finish(recorder);
    result->samples = writer_sample_count(recorder->sink.writer);
    result->is_whole = !error;
    return error_advice(error, "the recording is truncated, and holds what came before");
}

/* The program may have cleaned its folder, or another run may have taken the name. */
static struct error *secure_recording(struct recorder *recorder, struct recorder_result *result)
{
    struct output_file *output = &recorder->output;
    if (!result->has_recording || output->is_stream)
        return NULL;
    uint8_t first_bytes[FINGERPRINT_SIZE];
    struct stat status;
    if (!file_read_at(output->fd, first_bytes, FINGERPRINT_SIZE, 0) ||
        memcmp(first_bytes, recorder->first_bytes, FINGERPRINT_SIZE) != 0 ||
        (fstat(output->fd, &status) == 0 && status.st_size != lseek(output->fd, 0, SEEK_CUR))) {
        result->has_recording = result->is_whole = false;
        return error_new("something else wrote to \"%s\" during the run, so the recording is lost; record to a path "
                         "that the program does not use",
                         recorder->options->output);
    }
    struct error *error = output_file_put_back(output);
    result->is_whole &= !error;
    if (recorder->options->needs_reading_back && lseek(output->fd, 0, SEEK_SET) == 0)
        result->recording_fd = file_take(&output->fd);
    return error;
}

struct error *recorder_run(const struct recorder_options *options, struct recorder_result *result)
{
    struct recorder recorder = {.options = options, .workspace.inbox_fd = -1};
    *result = (struct recorder_result){.recording_fd = -1};
    struct error *error = run(&recorder, result);
    options->show_progress(NULL);
    if (recorder.sampler) {
        recorder.workspace.keep_agents =
            !options->pid && result->has_recording && recorder.sampler->type->has_survivors(recorder.sampler);
        recorder.sampler->type->free(recorder.sampler);
    }
    jvm_detach_agent(&recorder.jvm_agent);
    /* A program that runs on may yet start a JVM, so the workspace stays until it has ended. */
    workspace_dismiss_agents(&recorder.workspace);
    sink_close(&recorder.sink);
    debug_servers_free(recorder.debug_servers);
    writer_free(recorder.sink.writer);
    target_await_end(&recorder.target);
    error = error_first(secure_recording(&recorder, result), error);
    output_file_close(&recorder.output);
    result->exit_status = target_close(&recorder.target);
    code_followers_free(recorder.code_followers);
    time_audit_free(&recorder.audit);
    mark_file_close(&recorder.marks);
    workspace_remove(&recorder.workspace);
    launch_plan_free(&recorder.plan);
    return error;
}
