#include "collect/trace/tracer.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/os/signals.h"
#include "collect/program/target.h"
#include "collect/runtimes/runtime_mono.h"
#include "collect/trace/trace_follower.h"
#include "formats/probe_providers.h"

#include <errno.h>
#include <poll.h>

#define TICK (50 * MILLISECOND)
#define SHELL_SEPARATORS " \t\n;&|()<>\"'="

/* Hits between two flushes, so that a flood neither fills memory nor hides a Ctrl-C. */
enum { ROUND_SIZE = 4096, COMMAND_WORD_LIMIT = 64 };

struct trace_session {
    const struct trace_options *options;
    const struct trace_listener *listener;
    struct launch_plan plan;
    struct target target;
    struct trace_notices notices;
    struct trace_selection selection;
    struct trace_follower follower;
    struct trace_totals totals;
    struct trace_flaws flaws;
    uint64_t deadline;
    uint32_t dropped_before;
    struct buffer text;
};

static bool on_record(void *context, struct bytes bytes)
{
    struct trace_session *session = context;
    struct trace_record record;
    memcpy(&record, bytes.data, sizeof record);
    if (record.time >= session->deadline)
        return true;
    struct probe_hit hit;
    trace_reading_decode(session->selection.readings[record.site], &record,
                         (struct bytes){bytes.data + sizeof record, bytes.size - sizeof record}, &session->text, &hit,
                         &session->flaws);
    hit.follows_drops = record.dropped != session->dropped_before;
    session->dropped_before = record.dropped;
    session->listener->hit(session->listener->context, &hit, &session->totals);
    return ++session->totals.hits % ROUND_SIZE;
}

static void give_notices(struct trace_session *session)
{
    for (const char *notice; (notice = trace_notices_take(&session->notices));)
        session->listener->notice(notice);
}

static void add_mono_module(struct trace_session *session)
{
    AUTO_FREE char *module = mono_module_path();
    bool is_wanted = false;
    vector_each (pattern, &session->options->patterns)
        is_wanted |= text_matches(pattern->provider, "mono");
    /* A Mono that was built with its own provider would fire each probe twice. Only that one has this probe. */
    if (!module || !is_wanted || trace_selection_has(&session->selection, "mono:gc-requested", false))
        return;
    mono_load_module(&session->plan, NULL);
    AUTO_POINTER(elf_file_free) struct elf_file *file = elf_file_from_fd(file_open_regular(module));
    trace_files_add(&session->selection.files, file, module);
}

/* Any word may name the real program, as in "taskset 1 ./server" or "sh -c './server >log'". */
static void foresee_from_words(char *const *command, struct trace_files *files)
{
    for (size_t count = 0; *command; command++) {
        if (count++ < COMMAND_WORD_LIMIT)
            trace_files_add_likely(files, *command);
        AUTO_FREE char *line = string_copy(strpbrk(*command, SHELL_SEPARATORS) ? *command : "");
        char *rest;
        for (const char *word = strtok_r(line, SHELL_SEPARATORS, &rest); word && count++ < COMMAND_WORD_LIMIT;
             word = strtok_r(NULL, SHELL_SEPARATORS, &rest))
            trace_files_add_likely(files, word);
    }
}

static void foresee_files(struct trace_session *session)
{
    struct trace_files *files = &session->selection.files;
    foresee_from_words(session->options->command, files);
    add_mono_module(session);
    /* A script may start the provider's usual runtime. */
    vector_each (pattern, &session->options->patterns) {
        const struct probe_provider *provider = probe_provider_find(pattern->provider);
        if (provider && !trace_selection_has(&session->selection, pattern->glob, false))
            trace_files_add_likely(files, provider->program);
    }
}

static struct error *add_libraries(struct trace_session *session)
{
    vector_each (path, &session->options->libraries) {
        int fd = file_open_regular(*path);
        if (fd < 0)
            return error_advice(error_system(errno, "cannot read \"%s\"", *path), "give --library a file's path");
        AUTO_POINTER(elf_file_free) struct elf_file *file = elf_file_from_fd(fd);
        if (!trace_files_add(&session->selection.files, file, *path))
            return error_new("\"%s\" has no USDT probes; check it with \"hotasm trace --list\"", *path);
    }
    return NULL;
}

/* A command may yet load what has the probe, unless the probe's runtime is here and lacks it. */
static struct error *check_before(struct trace_session *session)
{
    vector_each (pattern, &session->options->patterns) {
        if (trace_selection_has(&session->selection, pattern->glob, false))
            continue;
        AUTO_FREE char *siblings = string_format("%s:*", pattern->provider);
        if (!session->options->command ||
            (probe_provider_find(pattern->provider) && trace_selection_has(&session->selection, siblings, false)))
            return trace_selection_explain(&session->selection, pattern);
        trace_notices_add(&session->notices,
                          "nothing matches \"%s\" yet; watching the libraries and children that follow", pattern->glob);
    }
    return NULL;
}

static struct error *check_after(struct trace_session *session)
{
    vector_each (pattern, &session->options->patterns) {
        if (!trace_selection_has(&session->selection, pattern->glob, false))
            return trace_selection_explain(&session->selection, pattern);
        if (!trace_selection_has(&session->selection, pattern->glob, true))
            trace_notices_add(
                &session->notices, "no traced process loaded a file that has \"%s\"%s", pattern->glob,
                text_equal(pattern->provider, "mono") ? "; let MONO_ENV_OPTIONS and LD_LIBRARY_PATH reach Mono" : "");
    }
    return NULL;
}

static struct error *prepare_attach(struct trace_session *session)
{
    TRY(target_attach(&session->target, (pid_t)session->options->pid));
    return trace_follower_open(&session->follower, session->options->pid, true);
}

static struct error *prepare_launch(struct trace_session *session)
{
    launch_plan_init(&session->plan, session->options->command);
    foresee_files(session);
    TRY(target_hold(&session->target, &session->plan));
    return trace_follower_open(&session->follower, (uint32_t)session->target.pid, false);
}

static struct error *start(struct trace_session *session, struct trace_result *result)
{
    const struct trace_options *options = session->options;
    TRY(trace_kernel_open(options->buffer_size, on_record, session, &session->selection.kernel));
    TRY(add_libraries(session));
    TRY(options->command ? prepare_launch(session) : prepare_attach(session));
    TRY(check_before(session));
    session->totals.started = clock_now();
    TRY(trace_follower_start(&session->follower));
    session->deadline = options->duration ? saturating_add(clock_now(), options->duration) : TIME_NEVER;
    struct error *error = target_release(&session->target);
    result->could_not_start = error;
    return error;
}

static bool should_end(struct trace_session *session)
{
    return clock_now() >= session->deadline || target_is_over(&session->target);
}

static void wait_for_work(const struct trace_session *session)
{
    struct pollfd wakeups[] = {{signals_wakeup_fd(), POLLIN},
                               {trace_kernel_wakeup_fd(session->selection.kernel), POLLIN}};
    uint64_t longest = MIN(TICK, saturating_subtract(session->deadline, clock_now()));
    poll(wakeups, COUNT_OF(wakeups), (int)((longest + MILLISECOND - 1) / MILLISECOND));
    if (wakeups[0].revents)
        signals_clear_wakeup();
}

static struct error *flush(struct trace_session *session, bool is_last)
{
    give_notices(session);
    return session->listener->flush(session->listener->context, &session->totals, is_last);
}

static void note_losses(struct trace_session *session)
{
    uint64_t dropped = session->totals.dropped, unreadable = session->flaws.unreadable, cut = session->flaws.cut;
    if (dropped)
        trace_notices_add(&session->notices,
                          "%llu hit%s dropped (%s), because they came faster than they could be written; name fewer "
                          "probes, raise --buffer, or use -o or --summary",
                          (unsigned long long)dropped, dropped == 1 ? " was" : "s were",
                          text_share((double)dropped, (double)(dropped + session->totals.hits)).text);
    if (unreadable)
        trace_notices_add(&session->notices,
                          "%s argument%s null, because the memory could not be read; check that each str is a pointer",
                          text_count(unreadable).text, unreadable == 1 ? " is" : "s are");
    if (cut)
        trace_notices_add(&session->notices, "%s string%s cut to %d bytes", text_count(cut).text,
                          cut == 1 ? " was" : "s were", TRACE_STRING_LIMIT);
}

static struct error *collect(struct trace_session *session)
{
    struct trace_kernel *kernel = session->selection.kernel;
    while (!should_end(session)) {
        bool is_empty = trace_kernel_consume(kernel);
        TRY(flush(session, false));
        if (is_empty)
            wait_for_work(session);
    }
    session->totals.ended = session->deadline = MIN(clock_now(), session->deadline);
    session->totals.dropped = trace_kernel_dropped(kernel);
    trace_follower_close(&session->follower);
    while (!trace_kernel_consume(kernel))
        TRY(flush(session, false));
    note_losses(session);
    struct error *unmatched = check_after(session);
    return error_first(flush(session, true), unmatched);
}

struct error *trace_run(const struct trace_options *options, const struct trace_listener *listener,
                        struct trace_result *result)
{
    AUTO_FREE struct trace_session *session = memory_zeroed(1, sizeof *session);
    session->options = options;
    session->listener = listener;
    session->notices = TRACE_NOTICES_EMPTY;
    session->selection.patterns = &options->patterns;
    session->selection.notices = &session->notices;
    session->follower.targets.selection = &session->selection;
    struct error *error = start(session, result);
    error = error ? error : collect(session);
    trace_follower_close(&session->follower);
    trace_kernel_free(session->selection.kernel);
    result->exit_status = target_close(&session->target);
    trace_selection_free(&session->selection);
    trace_notices_free(&session->notices);
    launch_plan_free(&session->plan);
    buffer_free(&session->text);
    return error;
}
