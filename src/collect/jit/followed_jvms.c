#include "collect/jit/followed_jvms.h"

#include "base/clock.h"
#include "base/text.h"
#include "collect/jit/log_files.h"
#include "collect/program/inbox.h"

/* The reads are bounded, or a program that writes without end would keep us here. */
enum { DRAIN_LIMIT = 8 << 20, LAST_READ_LIMIT = 256 << 20 };

struct followed_jvm {
    uint32_t pid;
    struct jvm_decisions *decisions;
    struct log_files *log; /* This is NULL if it writes none for us. */
    uint64_t compile_time; /* The agent sends this just before the code that it was spent on. */
    uint64_t ended_at;
};

static struct followed_jvm *jvm_of(const struct followed_jvms *jvms, uint64_t pid)
{
    return map_get_pointer(&jvms->by_pid, pid, 0);
}

static void on_code_stored(void *jvms, const struct code_record *code)
{
    struct followed_jvm *jvm = code->module ? NULL : jvm_of(jvms, code->pid);
    if (jvm)
        jvm_decisions_add_stored(jvm->decisions, code);
}

void followed_jvms_open(struct followed_jvms *jvms, int inbox_fd, struct writer *writer)
{
    *jvms = (struct followed_jvms){.inbox_fd = inbox_fd, .writer = writer};
    writer_observe_code(writer, (struct code_observer){.context = jvms, .stored = on_code_stored});
}

static void jvm_free(struct followed_jvm *jvm)
{
    log_files_free(jvm->log);
    jvm_decisions_free(jvm->decisions);
    free(jvm);
}

static void write_and_forget(struct followed_jvms *jvms, struct followed_jvm *jvm)
{
    if (jvm->log)
        log_files_read(jvm->log, LAST_READ_LIMIT);
    jvm_decisions_write(jvm->decisions, jvms->writer);
    map_set(&jvms->by_pid, jvm->pid, 0, 0);
    jvm_free(jvm);
}

static void open_log(struct followed_jvms *jvms, struct followed_jvm *jvm, const char *name)
{
    int fd = inbox_take(jvms->inbox_fd, name);
    if (fd < 0)
        return;
    jvm->log = log_files_new(fd, jvm_decisions_add_logged, jvm->decisions);
    writer_add(jvms->writer,
               &(struct record){.type = RECORD_RUNTIME_FACT,
                                .runtime_fact = {.pid = jvm->pid, .name = "jit-log", .value = 1, .text = ""}});
}

void followed_jvms_add(struct followed_jvms *jvms, uint32_t pid, const struct spool_entry *entry)
{
    struct followed_jvm *jvm = jvm_of(jvms, pid);
    if (entry->type == SPOOL_HELLO && text_equal(entry->hello.runtime, "JVM")) {
        if (jvm)
            write_and_forget(jvms, jvm);
        struct followed_jvm new = {.pid = pid, .decisions = jvm_decisions_new(pid), .ended_at = TIME_NEVER};
        map_set_pointer(&jvms->by_pid, pid, 0, memory_copy(&new, sizeof new));
    } else if (jvm && entry->type == SPOOL_JIT_LOG && !jvm->log) {
        open_log(jvms, jvm, entry->log_name);
    } else if (jvm && entry->type == SPOOL_ACTIVITY && entry->activity.kind == ACTIVITY_COMPILATION) {
        jvm->compile_time = entry->activity.duration;
    } else if (jvm && entry->type == SPOOL_LOAD) {
        jvm_decisions_add_load(jvm->decisions, &entry->load, jvm->compile_time, jvm->log);
        jvm->compile_time = 0;
    } else if (jvm && entry->type == SPOOL_DISCARD) {
        jvm_decisions_add_discard(jvm->decisions, &entry->discard);
    }
}

void followed_jvms_end(struct followed_jvms *jvms, uint32_t pid)
{
    struct followed_jvm *jvm = jvm_of(jvms, pid);
    if (jvm)
        jvm->ended_at = clock_now();
}

static void write_those_ended_by(struct followed_jvms *jvms, uint64_t time)
{
    AUTO(vector_free) VECTOR(struct followed_jvm *) ended = {0};
    struct followed_jvm *jvm;
    for (size_t at = 0; (jvm = map_next_pointer(&jvms->by_pid, &at));)
        if (jvm->ended_at <= time)
            vector_push(&ended, jvm);
    vector_each (each, &ended)
        write_and_forget(jvms, *each);
}

void followed_jvms_drain(struct followed_jvms *jvms, uint64_t horizon)
{
    const struct followed_jvm *jvm;
    for (size_t at = 0; (jvm = map_next_pointer(&jvms->by_pid, &at));)
        if (jvm->log)
            log_files_read(jvm->log, DRAIN_LIMIT);
    write_those_ended_by(jvms, horizon);
}

void followed_jvms_finish(struct followed_jvms *jvms)
{
    write_those_ended_by(jvms, TIME_NEVER);
    writer_observe_code(jvms->writer, (struct code_observer){0});
}

void followed_jvms_close(struct followed_jvms *jvms)
{
    struct followed_jvm *jvm;
    for (size_t at = 0; (jvm = map_next_pointer(&jvms->by_pid, &at));)
        jvm_free(jvm);
    map_free(&jvms->by_pid);
}
