#include "collect/jit/jvm_decisions.h"

#include "base/clock.h"
#include "base/text.h"
#include "recording/line_table.h"
#include "recording/tier_layout.h"

/* Traps at one place count as one record for this long, and twice as long after each step of records. */
#define TRAP_INTERVAL (10 * MILLISECOND)

enum { RECORDS_PER_DOUBLING = 20000, HELD_LIMIT = 128 << 20 };

struct compilation {
    const char *method, *signature; /* These are NULL until the agent has described it. */
    uint64_t entry, code_id;
    uint64_t loaded_at, logged_at; /* These are by our clock, and by the log's. */
    struct bytes lines, calls;
    size_t last_trap, discard; /* Each is an index into `logged`, plus 1. */
};

struct logged {
    struct deoptimisation_record record;
    struct logged_bytecode outermost;
};

struct jvm_decisions {
    uint32_t pid;
    struct map compilations, durations, failures, stored_methods, last_traps;
    VECTOR(struct deoptimisation_record) inferred;
    VECTOR(struct logged) logged;
    VECTOR(struct refusal_record) refusals;
    size_t held;
    bool is_full;
    struct arena arena;
};

struct jvm_decisions *jvm_decisions_new(uint32_t pid)
{
    return memory_copy(&(struct jvm_decisions){.pid = pid}, sizeof(struct jvm_decisions));
}

static bool may_hold(struct jvm_decisions *jvm, size_t size)
{
    jvm->is_full |= jvm->held + size > HELD_LIMIT;
    jvm->held += jvm->is_full ? 0 : size;
    return !jvm->is_full;
}

static const char *keep_text(struct jvm_decisions *jvm, const char *text)
{
    size_t known = jvm->arena.interned.count;
    const char *kept = arena_intern(&jvm->arena, text);
    jvm->held += jvm->arena.interned.count > known ? strlen(text) : 0;
    return kept ? kept : "";
}

static struct bytes keep_bytes(struct jvm_decisions *jvm, struct bytes bytes)
{
    return bytes.size && may_hold(jvm, bytes.size)
               ? (struct bytes){.data = arena_copy(&jvm->arena, bytes.data, bytes.size), .size = bytes.size}
               : (struct bytes){0};
}

/* The log may tell of a compilation before the agent does. Returns NULL if there is no more room. */
static struct compilation *compilation_of(struct jvm_decisions *jvm, uint64_t id)
{
    if (!map_get(&jvm->compilations, id, 0) && may_hold(jvm, sizeof(struct compilation)))
        map_set_pointer(&jvm->compilations, id, 0, arena_zeroed(&jvm->arena, 1, sizeof(struct compilation)));
    return map_get_pointer(&jvm->compilations, id, 0);
}

void jvm_decisions_add_load(struct jvm_decisions *jvm, const struct code_load *load, uint64_t duration, bool has_log)
{
    if (duration && may_hold(jvm, sizeof(struct map_entry)))
        map_set(&jvm->durations, load->code.compile_id, 0, duration);
    struct compilation *compilation = has_log && load->code.tier ? compilation_of(jvm, load->code.compile_id) : NULL;
    if (!compilation || jvm->is_full)
        return;
    compilation->method = keep_text(jvm, load->code.name);
    compilation->signature = keep_text(jvm, load->code.signature);
    compilation->entry = load->code.flags & CODE_OSR ? load->code.osr_bci + 1 : 0;
    compilation->loaded_at = load->code.time;
    if (load->code.tier == TIER_C2)
        compilation->lines = keep_bytes(jvm, load->lines);
}

void jvm_decisions_add_stored(struct jvm_decisions *jvm, const struct code_record *code)
{
    if (!code->name || !code->signature || (!code->tier && !(code->flags & CODE_BYTECODES)))
        return;
    map_set(&jvm->stored_methods, hash_text(code->name), hash_text(code->signature), 1);
    struct compilation *compilation = code->tier ? map_get_pointer(&jvm->compilations, code->compile_id, 0) : NULL;
    if (compilation)
        compilation->code_id = code->id;
}

void jvm_decisions_add_discard(struct jvm_decisions *jvm, const struct deoptimisation_record *discard)
{
    if (!may_hold(jvm, sizeof *discard))
        return;
    struct deoptimisation_record copy = *discard;
    const char **texts[] = {&copy.method, &copy.signature,   &copy.file,
                            &copy.reason, &copy.site_method, &copy.site_file};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = keep_text(jvm, *texts[i]);
    vector_push(&jvm->inferred, copy);
}

/* Returns the new entry's index plus 1, or 0 if there is no room. */
static size_t add_logged(struct jvm_decisions *jvm, const struct log_event *event)
{
    if (!may_hold(jvm, sizeof(struct logged)))
        return 0;
    vector_push(&jvm->logged,
                {.record = {.time = event->time,
                            .count = 1,
                            .flags = DEOPTIMISATION_IS_LOGGED,
                            .compile_id = event->compile_id,
                            .tier = event->tier,
                            .cause = event->cause,
                            .reason = keep_text(jvm, event->text),
                            .site_method = keep_text(jvm, event->site.method),
                            .site_bytecode = *event->site.method ? event->site.index + 1 : 0},
                 .outermost = {.method = keep_text(jvm, event->outermost.method), .index = event->outermost.index}});
    return jvm->logged.count;
}

static void add_trap(struct jvm_decisions *jvm, struct compilation *compilation, const struct log_event *trap)
{
    const uint64_t place[] = {hash_text(trap->text), hash_text(trap->site.method), trap->site.index,
                              trap->outermost.index};
    uint64_t key = hash_bytes(place, sizeof place);
    size_t number = map_get(&jvm->last_traps, trap->compile_id, key);
    uint64_t interval = TRAP_INTERVAL << MIN(jvm->logged.count / RECORDS_PER_DOUBLING, 16);
    if (number && trap->time - jvm->logged.items[number - 1].record.time < interval)
        jvm->logged.items[number - 1].record.count++;
    else
        map_set(&jvm->last_traps, trap->compile_id, key, number = add_logged(jvm, trap));
    compilation->last_trap = number;
}

static void add_logged_discard(struct jvm_decisions *jvm, struct compilation *compilation,
                               const struct log_event *event)
{
    if (compilation->discard)
        return;
    bool is_by_trap = event->cause == CAUSE_TRAP && compilation->last_trap;
    compilation->discard = is_by_trap ? compilation->last_trap : add_logged(jvm, event);
    if (compilation->discard)
        jvm->logged.items[compilation->discard - 1].record.flags |= DEOPTIMISATION_DISCARDS;
}

void jvm_decisions_add_logged(void *context, const struct log_event *event)
{
    struct jvm_decisions *jvm = context;
    if (event->kind == LOG_REFUSED && may_hold(jvm, sizeof(struct refusal_record)))
        vector_push(&jvm->refusals, {.pid = jvm->pid,
                                     .method = keep_text(jvm, event->method.name),
                                     .signature = keep_text(jvm, event->method.signature),
                                     .tier = event->tier,
                                     .is_osr = event->is_osr,
                                     .reason = keep_text(jvm, event->text)});
    if (event->kind == LOG_FAILED && may_hold(jvm, sizeof(struct map_entry)))
        map_set_pointer(&jvm->failures, hash_text(event->method.name), hash_text(event->method.signature),
                        keep_text(jvm, event->text));
    struct compilation *compilation = event->compile_id ? compilation_of(jvm, event->compile_id) : NULL;
    if (!compilation)
        return;
    if (event->kind == LOG_INSTALLED)
        compilation->logged_at = event->time;
    else if (event->kind == LOG_KEPT_CALLS)
        compilation->calls = keep_bytes(jvm, event->calls);
    else if (event->kind == LOG_TRAP)
        add_trap(jvm, compilation, event);
    else if (event->kind == LOG_DISCARDED)
        add_logged_discard(jvm, compilation, event);
}

static bool is_stored(const struct jvm_decisions *jvm, const char *method, const char *signature)
{
    return method && map_get(&jvm->stored_methods, hash_text(method), hash_text(signature));
}

/* The agent hears of each compilation a little after the log has it, so the shortest delay ties the two clocks. */
static uint64_t start_of_log(const struct jvm_decisions *jvm)
{
    uint64_t start = TIME_NEVER;
    const struct compilation *each;
    for (size_t at = 0; (each = map_next_pointer(&jvm->compilations, &at));)
        if (each->logged_at && each->loaded_at > each->logged_at)
            start = MIN(start, each->loaded_at - each->logged_at);
    return start;
}

/* The log has no lines, but the call that makes a trap has its own entry in the compilation's table. */
static void add_lines(struct deoptimisation_record *record, struct logged_bytecode outermost,
                      const struct line_table *lines)
{
    record->file = record->site_file = "";
    vector_each (frame, &lines->frames) {
        const struct line_method *method = &lines->methods.items[frame->method];
        if (frame->caller == NO_FRAME && text_equal(method->name, record->method)) {
            record->file = method->file ? method->file : "";
            if (*outermost.method && (uint64_t)frame->bci == outermost.index)
                record->line = frame->line;
        }
        if (frame->bci >= 0 && (uint64_t)frame->bci + 1 == record->site_bytecode &&
            text_equal(method->name, record->site_method)) {
            record->site_file = method->file ? method->file : "";
            record->site_line = frame->line;
        }
    }
}

static void write_deoptimisation(const struct jvm_decisions *jvm, struct writer *writer,
                                 struct deoptimisation_record record)
{
    record.pid = jvm->pid;
    record.compile_time = record.flags & DEOPTIMISATION_DISCARDS ? map_get(&jvm->durations, record.compile_id, 0) : 0;
    writer_add(writer, &(struct record){.type = RECORD_DEOPTIMISATION, .deoptimisation = record});
}

static void write_logged(const struct jvm_decisions *jvm, struct writer *writer, uint64_t start)
{
    AUTO(line_table_free) struct line_table lines = {0};
    const struct compilation *decoded = NULL;
    vector_each (logged, &jvm->logged) {
        struct deoptimisation_record record = logged->record;
        const struct compilation *compilation = map_get_pointer(&jvm->compilations, record.compile_id, 0);
        if (!is_stored(jvm, compilation->method, compilation->signature))
            continue;
        if (decoded != compilation) {
            line_table_free(&lines);
            line_table_decode((decoded = compilation)->lines, &lines);
        }
        record.time = saturating_add(record.time, start);
        record.method = compilation->method;
        record.signature = compilation->signature;
        record.entry = compilation->entry;
        add_lines(&record, logged->outermost, &lines);
        write_deoptimisation(jvm, writer, record);
    }
}

/* When a compilation has failed, the refusal that follows says only how final that is. */
static void write_refusal(const struct jvm_decisions *jvm, struct writer *writer, struct refusal_record refusal)
{
    const char *failure = map_get_pointer(&jvm->failures, hash_text(refusal.method), hash_text(refusal.signature));
    if (!*refusal.reason || text_starts_with(refusal.reason, "MethodCompilable"))
        refusal.reason = failure ? failure : "";
    writer_add(writer, &(struct record){.type = RECORD_REFUSAL, .refusal = refusal});
}

void jvm_decisions_write(struct jvm_decisions *jvm, struct writer *writer)
{
    uint64_t start = start_of_log(jvm);
    vector_each (discard, &jvm->inferred) {
        const struct compilation *known = map_get_pointer(&jvm->compilations, discard->compile_id, 0);
        struct deoptimisation_record *logged =
            known && known->discard && start != TIME_NEVER ? &jvm->logged.items[known->discard - 1].record : NULL;
        /* The log does not say when a class was redefined. */
        if (logged && logged->cause == CAUSE_UNKNOWN && discard->cause == CAUSE_REDEFINED)
            logged->cause = CAUSE_REDEFINED;
        if (!logged && is_stored(jvm, discard->method, discard->signature))
            write_deoptimisation(jvm, writer, *discard);
    }
    if (start != TIME_NEVER)
        write_logged(jvm, writer, start);
    const struct compilation *each;
    for (size_t at = 0; (each = map_next_pointer(&jvm->compilations, &at));)
        if (each->code_id && each->calls.size)
            writer_add(writer, &(struct record){.type = RECORD_CODE_CALLS,
                                                .code_calls = {.code = each->code_id, .calls = each->calls}});
    vector_each (refusal, &jvm->refusals)
        if (is_stored(jvm, refusal->method, refusal->signature))
            write_refusal(jvm, writer, *refusal);
    if (jvm->is_full)
        writer_add_diagnostic(writer, DIAGNOSTIC_JIT_LOG,
                              "The compilers of process %u made more decisions than fit in %d MiB, so the later "
                              "deoptimisations and reasons are missing. Record a shorter run.",
                              jvm->pid, HELD_LIMIT >> 20);
}

void jvm_decisions_free(struct jvm_decisions *jvm)
{
    if (!jvm)
        return;
    map_free(&jvm->compilations);
    map_free(&jvm->durations);
    map_free(&jvm->failures);
    map_free(&jvm->stored_methods);
    map_free(&jvm->last_traps);
    vector_free(&jvm->inferred);
    vector_free(&jvm->logged);
    vector_free(&jvm->refusals);
    arena_free(&jvm->arena);
    free(jvm);
}
