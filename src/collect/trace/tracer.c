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

/* At most ROUND_SIZE hits lie between two flushes, so that a flood neither fills memory nor hides a Ctrl-C. */
enum { ROUND_SIZE = 4096, COMMAND_WORD_LIMIT = 64 };

struct tracer {
    const struct trace_options *options;
    const struct trace_listener *listener;
    struct launch_plan plan;
    struct target target;
    struct trace_messages messages;
    struct trace_selection selection;
    struct trace_follower follower;
    struct trace_totals totals;
    struct argument_problems argument_problems;
    uint64_t deadline;
    uint32_t dropped_before;
    struct buffer text;
};

static bool on_record(void *context, struct bytes bytes)
{
    struct tracer *tracer = context;
    struct trace_record record;
    memcpy(&record, bytes.data, sizeof record);
    if (record.time >= tracer->deadline)
        return true;
    struct probe_hit hit;
    trace_decoder_decode(tracer->selection.decoders[record.site], &record,
                         (struct bytes){.data = bytes.data + sizeof record, .size = bytes.size - sizeof record},
                         &tracer->text, &hit, &tracer->argument_problems);
    hit.follows_drops = record.dropped != tracer->dropped_before;
    tracer->dropped_before = record.dropped;
    tracer->listener->hit(tracer->listener->context, &hit, &tracer->totals);
    return ++tracer->totals.hits % ROUND_SIZE;
}

static void deliver_messages(struct tracer *tracer)
{
    for (const char *message; (message = trace_messages_take(&tracer->messages));)
        tracer->listener->message(message);
}

static void add_mono_module(struct tracer *tracer)
{
    AUTO_FREE char *module = mono_module_path();
    bool is_wanted = false;
    vector_each (pattern, &tracer->options->patterns)
        is_wanted |= text_matches(pattern->provider, "mono");
    /* A Mono that was built with its own provider would fire each probe twice. Only that one has this probe. */
    if (!module || !is_wanted || trace_selection_has(&tracer->selection, "mono:gc-requested", false))
        return;
    mono_load_module(&tracer->plan, NULL);
    AUTO_POINTER(elf_file_free) struct elf_file *file = elf_file_from_fd(file_open_regular(module));
    trace_files_add(&tracer->selection.files, file, module);
}

/* Any word may name the real program, as in "taskset 1 ./server" or "sh -c './server >log'". */
static void add_files_named_in(char *const *command, struct trace_files *files)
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

static void add_likely_files(struct tracer *tracer)
{
    struct trace_files *files = &tracer->selection.files;
    add_files_named_in(tracer->options->command, files);
    add_mono_module(tracer);
    /* A script may start the provider's usual runtime. */
    vector_each (pattern, &tracer->options->patterns) {
        const struct probe_provider *provider = probe_provider_find(pattern->provider);
        if (provider && !trace_selection_has(&tracer->selection, pattern->glob, false))
            trace_files_add_likely(files, provider->program);
    }
}

static struct error *add_libraries(struct tracer *tracer)
{
    vector_each (path, &tracer->options->libraries) {
        int fd = file_open_regular(*path);
        if (fd < 0)
            return error_advice(error_system(errno, "cannot read \"%s\"", *path), "give --library a file's path");
        AUTO_POINTER(elf_file_free) struct elf_file *file = elf_file_from_fd(fd);
        if (!trace_files_add(&tracer->selection.files, file, *path))
            return error_new("\"%s\" has no USDT probes; check it with \"hotasm trace --list\"", *path);
    }
    return NULL;
}

/* A command may yet load what has the probe, unless the probe's runtime is here and lacks it. */
static struct error *check_before(struct tracer *tracer)
{
    vector_each (pattern, &tracer->options->patterns) {
        if (trace_selection_has(&tracer->selection, pattern->glob, false))
            continue;
        AUTO_FREE char *siblings = string_format("%s:*", pattern->provider);
        if (!tracer->options->command ||
            (probe_provider_find(pattern->provider) && trace_selection_has(&tracer->selection, siblings, false)))
            return trace_selection_explain(&tracer->selection, pattern);
        trace_messages_add(&tracer->messages,
                           "nothing matches \"%s\" yet; watching the libraries and children that follow",
                           pattern->glob);
    }
    return NULL;
}

static struct error *check_after(struct tracer *tracer)
{
    vector_each (pattern, &tracer->options->patterns) {
        if (!trace_selection_has(&tracer->selection, pattern->glob, false))
            return trace_selection_explain(&tracer->selection, pattern);
        if (!trace_selection_has(&tracer->selection, pattern->glob, true))
            trace_messages_add(
                &tracer->messages, "no traced process loaded a file that has \"%s\"%s", pattern->glob,
                text_equal(pattern->provider, "mono") ? "; let MONO_ENV_OPTIONS and LD_LIBRARY_PATH reach Mono" : "");
    }
    return NULL;
}

static struct error *prepare_attach(struct tracer *tracer)
{
    TRY(target_attach(&tracer->target, (pid_t)tracer->options->pid));
    return trace_follower_open(&tracer->follower, tracer->options->pid, true);
}

static struct error *prepare_launch(struct tracer *tracer)
{
    launch_plan_init(&tracer->plan, tracer->options->command);
    add_likely_files(tracer);
    TRY(target_hold(&tracer->target, &tracer->plan));
    return trace_follower_open(&tracer->follower, (uint32_t)tracer->target.pid, false);
}

static struct error *start(struct tracer *tracer, struct trace_result *result)
{
    const struct trace_options *options = tracer->options;
    TRY(trace_kernel_open(options->buffer_size, on_record, tracer, &tracer->selection.kernel));
    TRY(add_libraries(tracer));
    TRY(options->command ? prepare_launch(tracer) : prepare_attach(tracer));
    TRY(check_before(tracer));
    tracer->totals.started = clock_now();
    TRY(trace_follower_start(&tracer->follower));
    target_hand_over(&tracer->target, options->keeps_standard_output);
    TRY(tracer->listener->start(tracer->listener->context));
    tracer->deadline = options->duration ? saturating_add(clock_now(), options->duration) : TIME_NEVER;
    struct error *error = target_release(&tracer->target);
    result->could_not_start = error;
    return error;
}

static bool should_end(struct tracer *tracer)
{
    return clock_now() >= tracer->deadline || target_is_over(&tracer->target);
}

static void wait_for_work(const struct tracer *tracer)
{
    struct pollfd wakeups[] = {{.fd = signals_wakeup_fd(), .events = POLLIN},
                               {.fd = trace_kernel_wakeup_fd(tracer->selection.kernel), .events = POLLIN}};
    uint64_t longest = MIN(TICK, saturating_subtract(tracer->deadline, clock_now()));
    poll(wakeups, COUNT_OF(wakeups), (int)((longest + MILLISECOND - 1) / MILLISECOND));
    if (wakeups[0].revents)
        signals_clear_wakeup();
}

static struct error *flush(struct tracer *tracer, bool is_last)
{
    deliver_messages(tracer);
    return tracer->listener->flush(tracer->listener->context, &tracer->totals, is_last);
}

static void tell_of_losses(struct tracer *tracer)
{
    uint64_t dropped = tracer->totals.dropped, unreadable = tracer->argument_problems.unreadable,
             cut = tracer->argument_problems.cut;
    if (dropped)
        trace_messages_add(&tracer->messages,
                           "%llu hit%s dropped (%s), because they came faster than they could be written; name fewer "
                           "probes, raise --buffer, or use -o or --summary",
                           (unsigned long long)dropped, dropped == 1 ? " was" : "s were",
                           text_share((double)dropped, (double)(dropped + tracer->totals.hits)).text);
    if (unreadable)
        trace_messages_add(&tracer->messages,
                           "%s argument%s null, because the memory could not be read; check that each str is a pointer",
                           text_count(unreadable).text, unreadable == 1 ? " is" : "s are");
    if (cut)
        trace_messages_add(&tracer->messages, "%s string%s cut to %d bytes", text_count(cut).text,
                           cut == 1 ? " was" : "s were", TRACE_STRING_LIMIT);
}

static struct error *collect(struct tracer *tracer)
{
    struct trace_kernel *kernel = tracer->selection.kernel;
    while (!should_end(tracer)) {
        bool is_empty = trace_kernel_consume(kernel);
        TRY(flush(tracer, false));
        if (is_empty)
            wait_for_work(tracer);
    }
    tracer->totals.ended = tracer->deadline = MIN(clock_now(), tracer->deadline);
    tracer->totals.dropped = trace_kernel_dropped(kernel);
    trace_follower_close(&tracer->follower);
    while (!trace_kernel_consume(kernel))
        TRY(flush(tracer, false));
    tell_of_losses(tracer);
    struct error *unmatched = check_after(tracer);
    return error_first(flush(tracer, true), unmatched);
}

struct error *tracer_run(const struct trace_options *options, const struct trace_listener *listener,
                         struct trace_result *result)
{
    AUTO_FREE struct tracer *tracer = memory_zeroed(1, sizeof *tracer);
    tracer->options = options;
    tracer->listener = listener;
    tracer->messages = TRACE_MESSAGES_EMPTY;
    tracer->selection.patterns = &options->patterns;
    tracer->selection.messages = &tracer->messages;
    tracer->follower.targets.selection = &tracer->selection;
    struct error *error = start(tracer, result);
    error = error ? error : collect(tracer);
    trace_follower_close(&tracer->follower);
    trace_kernel_free(tracer->selection.kernel);
    result->exit_status = target_close(&tracer->target);
    trace_selection_free(&tracer->selection);
    trace_messages_free(&tracer->messages);
    launch_plan_free(&tracer->plan);
    buffer_free(&tracer->text);
    return error;
}
