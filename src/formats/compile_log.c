#include "formats/compile_log.h"

#include "base/clock.h"
#include "base/text.h"
#include "recording/tier_layout.h"

/* Code is thrown away within this time of the log's line on the assumption that broke. */
#define DISCARD_DELAY_LIMIT (200 * MILLISECOND)

enum { LINE_LIMIT = 16 << 10, REMEMBERED_LIMIT = 1 << 16 };

static struct log_event event_of(enum log_event_kind kind, const char *line)
{
    return (struct log_event){.kind = kind,
                              .time = log_element_time(line),
                              .compile_id = log_element_number(line, "compile_id", 0),
                              .tier = log_element_number(line, "level", TIER_C2),
                              .text = "",
                              .method = {.name = "", .signature = ""},
                              .site.method = "",
                              .outermost.method = ""};
}

static void remember(struct map *map, uint64_t key, uint64_t value)
{
    if (map->count > REMEMBERED_LIMIT)
        map_free(map);
    map_set(map, key, 0, value);
}

static void read_thread_file(struct compile_log *log, const char *line)
{
    struct log_event event = event_of(LOG_THREAD_FILE, line);
    event.text = log_element_text(line, "filename", &log->arena);
    remember(&log->compiler_threads, log_element_number(line, "thread", 0), 1);
    log->listen(log->context, &event);
}

static void read_installation(struct compile_log *log, const char *line)
{
    struct log_event event = event_of(LOG_INSTALLED, line);
    log->listen(log->context, &event);
}

static void open_trap(struct compile_log *log, const char *line)
{
    log->open = event_of(LOG_TRAP, line);
    log->open.cause = CAUSE_TRAP;
    /* Builds with JVMCI give some reasons a second name, as in "bimorphic_or_optimized_type_check". */
    char *reason = log_element_text(line, "reason", &log->arena), *second_name = strstr(reason, "_or_");
    if (second_name)
        *second_name = 0;
    log->open.text = reason;
    if (!strstr(line, " action='none'"))
        remember(&log->trapped, log->open.compile_id, log->open.time + 1);
    log->place = IN_TRAP;
}

static void add_to_trap(struct compile_log *log, const char *line)
{
    log->open.outermost = (struct logged_bytecode){.method = log_element_method(line, &log->arena).name,
                                                   .index = log_element_number(line, "bci", 0)};
    if (!*log->open.site.method)
        log->open.site = log->open.outermost;
}

static void read_broken_assumption(struct compile_log *log, const char *line)
{
    uint64_t time = log_element_time(line);
    const char *type = log_element_text(line, "type", &log->arena);
    log->broken.count = time - log->broken.time > DISCARD_DELAY_LIMIT ? 1 : log->broken.count + 1;
    log->broken.time = time;
    log->broken.cause = text_equal(type, "call_site_target_value") ? CAUSE_CALL_SITE
                        : text_equal(type, "evol_method")          ? CAUSE_REDEFINED
                                                                   : CAUSE_CLASS_LOADED;
    /* The witness is the new class or its method, unless it only repeats the class that the assumption was about. */
    char *witness = log_element_text(line, "witness", &log->arena),
         *context = log_element_text(line, "ctxk", &log->arena);
    witness[strcspn(witness, " ")] = 0;
    log_element_mend_class(witness);
    log_element_mend_class(context);
    log->broken.culprit.size = 0;
    if (log->broken.cause == CAUSE_CLASS_LOADED && !text_equal(witness, context))
        buffer_print(&log->broken.culprit, witness);
}

/* Code is also retired when better code replaces it, which a compiler thread does. Only JDK 25 says which it was. */
static void read_retirement(struct compile_log *log, const char *line)
{
    struct log_event event = event_of(LOG_DISCARDED, line);
    const char *reason = log_element_text(line, "reason", &log->arena);
    uint64_t trapped_at = map_get(&log->trapped, event.compile_id, 0);
    map_set(&log->trapped, event.compile_id, 0, 0);
    if (strstr(line, " zombie='1'") || map_get(&log->compiler_threads, log_element_number(line, "thread", 0), 0))
        return;
    bool follows_trap = trapped_at && event.time + 1 - trapped_at <= DISCARD_DELAY_LIMIT;
    bool follows_break = log->broken.count && event.time - log->broken.time <= DISCARD_DELAY_LIMIT;
    if (*reason ? strstr(reason, "uncommon trap") != NULL : follows_trap) {
        event.cause = CAUSE_TRAP;
    } else if (follows_break && (!*reason || strstr(reason, "marked for deoptimization"))) {
        log->broken.count--;
        event.cause = log->broken.cause;
        event.text = buffer_text(&log->broken.culprit);
    } else if (!tier_is_final(event.tier)) {
        return;
    }
    log->listen(log->context, &event);
}

static void read_refusal(struct compile_log *log, const char *line)
{
    struct log_event event = event_of(LOG_REFUSED, line);
    event.tier = log_element_number(line, "level", 0);
    event.is_osr = log_element_number(line, "osr", 0) || log_element_is(line, "make_not_osr_compilable");
    event.method = log_element_method(line, &log->arena);
    event.text = log_element_text(line, "reason", &log->arena);
    log->listen(log->context, &event);
}

/* The tiers between these are most of the log, and are gone once a program is warm. */
static void open_task(struct compile_log *log, const char *line)
{
    log->open = event_of(LOG_KEPT_CALLS, line);
    log->failure.size = 0;
    log->open.method = log_element_method(line, &log->arena);
    log->place = tier_is_final(log->open.tier) ? IN_TASK : IN_SKIPPED_TASK;
}

/* A compiler may try again with other settings, so the last failure counts. */
static void read_failure(struct compile_log *log, const char *line)
{
    AUTO(arena_free) struct arena text = {0};
    log->failure.size = 0;
    buffer_print(&log->failure, log_element_text(line, "reason", &text));
}

static void close_task(struct compile_log *log, const char *line)
{
    log->open.calls = buffer_bytes(&log->task.calls);
    log->open.text = buffer_text(&log->failure);
    if (!log_element_number(line, "success", 0))
        log->open.kind = LOG_FAILED;
    if (log->open.kind == LOG_FAILED ? *log->open.text : log->open.calls.size > 0)
        log->listen(log->context, &log->open);
    log_task_free(&log->task);
    log->place = IN_NOTHING;
}

static void read_outer_line(struct compile_log *log, const char *line)
{
    static const struct {
        const char *tag;
        void (*read)(struct compile_log *log, const char *line);
    } readers[] = {{.tag = "task", .read = open_task},
                   {.tag = "nmethod", .read = read_installation},
                   {.tag = "uncommon_trap", .read = open_trap},
                   {.tag = "make_not_entrant", .read = read_retirement},
                   {.tag = "dependency_failed", .read = read_broken_assumption},
                   {.tag = "make_not_compilable", .read = read_refusal},
                   {.tag = "make_not_osr_compilable", .read = read_refusal},
                   {.tag = "thread_logfile", .read = read_thread_file}};
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (log_element_is(line, readers[i].tag)) {
            arena_free(&log->arena);
            readers[i].read(log, line);
            return;
        }
}

static void read_line(struct compile_log *log, const char *line)
{
    if (log->place == IN_TRAP && log_element_is(line, "jvms")) {
        add_to_trap(log, line);
    } else if (log->place == IN_TRAP) {
        log->place = IN_NOTHING;
        log->listen(log->context, &log->open);
        read_outer_line(log, line);
    } else if (log->place == IN_NOTHING) {
        read_outer_line(log, line);
    } else if (log_element_is(line, "task_done")) {
        close_task(log, line);
    } else if (log_element_is(line, "task")) {
        log_task_free(&log->task); /* The one before was torn. */
        read_outer_line(log, line);
    } else if (log_element_is(line, "failure")) {
        read_failure(log, line);
    } else if (log->place == IN_TASK) {
        log_task_add_line(&log->task, line);
    }
}

void compile_log_feed(struct compile_log *log, struct bytes bytes)
{
    while (bytes.size) {
        const uint8_t *end = memchr(bytes.data, '\n', bytes.size);
        size_t length = end ? (size_t)(end - bytes.data) : bytes.size;
        log->line_is_too_long |= log->line.size + length > LINE_LIMIT;
        if (!log->line_is_too_long)
            buffer_add(&log->line, bytes.data, length);
        if (!end)
            return;
        if (!log->line_is_too_long)
            read_line(log, buffer_text(&log->line));
        log->line.size = 0;
        log->line_is_too_long = false;
        bytes = (struct bytes){.data = end + 1, .size = bytes.size - length - 1};
    }
}

void compile_log_free(struct compile_log *log)
{
    buffer_free(&log->line);
    buffer_free(&log->failure);
    log_task_free(&log->task);
    arena_free(&log->arena);
    map_free(&log->compiler_threads);
    map_free(&log->trapped);
    buffer_free(&log->broken.culprit);
}
