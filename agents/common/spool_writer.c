#include "common/spool_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* The collector gives back the disk space of what it has read, so this limits its backlog. */
#define BACKLOG_LIMIT (512LL << 20)
#define COLLECTOR_CHECK_INTERVAL 250000000U

static struct {
    pthread_mutex_t lock;
    atomic_bool is_open;
    int fd;
    struct stat identity;
    pid_t pid;
    uint32_t sequence;
    uint64_t size_limit, checked_at;
    /* This holds whole records. Any thread's write takes them all, which keeps them in order. */
    struct scratch unwritten;
    char folder[PATH_MAX], path[PATH_MAX + 32];
} spool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool is_batching;

uint64_t spool_now(void)
{
    return collector_clock();
}

static void shut(void)
{
    spool.is_open = false;
    close(spool.fd);
    scratch_free(&spool.unwritten);
}

static bool may_write(size_t size, uint64_t time)
{
    struct stat status;
    if (getpid() != spool.pid || fstat(spool.fd, &status) || status.st_ino != spool.identity.st_ino ||
        status.st_dev != spool.identity.st_dev) {
        spool.is_open = false; /* We are a forked child, or the program closed our descriptor: it is not ours. */
        return false;
    }
    if (time > spool.checked_at + COLLECTOR_CHECK_INTERVAL) {
        spool.checked_at = time;
        if (!collector_is_at(spool.folder)) {
            unlink(spool.path);
            shut();
            return false;
        }
    }
    bool is_behind = status.st_blocks * 512LL > BACKLOG_LIMIT;
    /* Past its file size limit, the program would get SIGXFSZ. */
    if (is_behind || (uint64_t)status.st_size + size > spool.size_limit) {
        fchmod(spool.fd, is_behind ? SPOOL_MODE_FELL_BEHIND : SPOOL_MODE_GAVE_UP);
        shut();
    }
    return spool.is_open;
}

static void append(enum spool_type type, uint64_t time, const struct scratch *body)
{
    struct spool_header header = {
        .size = (uint32_t)body->size, .type = type, .sequence = spool.sequence, .checksum = 0, .time = time};
    size_t before = spool.unwritten.size;
    if (!spool.is_open || body->failed || body->size > SPOOL_RECORD_LIMIT)
        return;
    header.checksum = spool_checksum(&header, body->data);
    scratch_add(&spool.unwritten, &header, sizeof header);
    scratch_add_scratch(&spool.unwritten, body);
    if (spool.unwritten.failed)
        spool.unwritten =
            (struct scratch){.data = spool.unwritten.data, .size = before, .capacity = spool.unwritten.capacity};
    else
        spool.sequence++;
}

static void flush(void)
{
    size_t size = spool.unwritten.size;
    if (spool.is_open && size && may_write(size, spool_now()) &&
        write(spool.fd, spool.unwritten.data, size) != (ssize_t)size) {
        fchmod(spool.fd, SPOOL_MODE_GAVE_UP);
        shut();
    }
    scratch_clear(&spool.unwritten);
}

void spool_send_copy(enum spool_type type, uint64_t time, const struct scratch *body)
{
    int program_errno = errno;
    pthread_mutex_lock(&spool.lock);
    append(type, time, body);
    if (!is_batching)
        flush();
    pthread_mutex_unlock(&spool.lock);
    errno = program_errno;
}

void spool_send(enum spool_type type, uint64_t time, struct scratch *body)
{
    int program_errno = errno;
    spool_send_copy(type, time, body);
    scratch_free(body);
    errno = program_errno;
}

void spool_begin_batch(void)
{
    is_batching = true;
}

void spool_end_batch(void)
{
    int program_errno = errno;
    is_batching = false;
    pthread_mutex_lock(&spool.lock);
    flush();
    pthread_mutex_unlock(&spool.lock);
    errno = program_errno;
}

static bool create(const char *folder)
{
    if (spool.is_open || snprintf(spool.folder, sizeof spool.folder, "%s", folder) >= PATH_MAX ||
        !collector_is_at(spool.folder))
        return false;
    snprintf(spool.path, sizeof spool.path, "%s/XXXXXX" SPOOL_SUFFIX, spool.folder);
    spool.fd = mkostemps(spool.path, sizeof SPOOL_SUFFIX - 1, O_APPEND | O_CLOEXEC);
    if (spool.fd < 0) {
        collector_leave_notice(spool.folder, NOTICE_INBOX_UNWRITABLE);
        return false;
    }
    collector_lock(spool.fd);
    struct rlimit limit;
    spool.size_limit = getrlimit(RLIMIT_FSIZE, &limit) == 0 ? (uint64_t)limit.rlim_cur : UINT64_MAX;
    fstat(spool.fd, &spool.identity);
    spool.pid = getpid();
    spool.sequence = 0;
    spool.unwritten.size = 0;
    spool.is_open = true;
    return true;
}

bool spool_open(const char *folder, const char *runtime)
{
    platform_load_sampler();
    /* On macOS, an agent also loads under Rosetta, where the collector would decode its code as the wrong kind. */
    if (strcmp(AGENT_ARCHITECTURE, HOTASM_ARCHITECTURE) != 0) {
        if (folder)
            collector_leave_notice(folder, NOTICE_RUNTIME_IS_TRANSLATED);
        return false;
    }
    pthread_mutex_lock(&spool.lock);
    bool created = folder && create(folder);
    if (created) {
        struct spool_hello hello = {
            .version = SPOOL_VERSION, .pid = (uint64_t)spool.pid, .pid_namespace = platform_pid_namespace()};
        struct scratch body = {0};
        scratch_add(&body, &hello, sizeof hello);
        scratch_add_string(&body, runtime);
        append(SPOOL_HELLO, spool_now(), &body);
        flush();
        scratch_free(&body);
    }
    pthread_mutex_unlock(&spool.lock);
    return created && spool.is_open;
}

bool spool_has_collector(void)
{
    pthread_mutex_lock(&spool.lock);
    spool.checked_at = 0;
    bool has = spool.is_open && may_write(0, spool_now());
    pthread_mutex_unlock(&spool.lock);
    return has;
}

void spool_close(void)
{
    pthread_mutex_lock(&spool.lock);
    flush();
    if (spool.is_open && may_write(0, 0))
        shut();
    pthread_mutex_unlock(&spool.lock);
}

bool spool_is_open(void)
{
    return spool.is_open;
}

void spool_begin_load(struct scratch *body, const struct spool_load *load, const char *name, const char *signature,
                      enum code_producer producer)
{
    scratch_add(body, load, sizeof *load);
    scratch_add_string(body, name);
    scratch_add_string(body, signature);
    scratch_add_string(body, code_producer_name(producer));
    scratch_add(body, (const void *)(uintptr_t)load->address, load->size);
}

static void send_fields(enum spool_type type, void *fields, size_t size)
{
    spool_send_copy(type, spool_now(), &(struct scratch){.data = fields, .size = size});
}

void spool_send_unload(const void *address)
{
    struct spool_unload unload = {.address = (uintptr_t)address};
    send_fields(SPOOL_UNLOAD, &unload, sizeof unload);
}

void spool_send_activity(enum spool_activity_kind kind, uint64_t duration)
{
    struct spool_activity activity = {.kind = kind, .duration = duration};
    send_fields(SPOOL_ACTIVITY, &activity, sizeof activity);
}

void spool_send_thread_name(const char *name)
{
    struct scratch body = {0};
    scratch_add(&body, &(struct spool_thread_name){.tid = platform_thread_id()}, sizeof(struct spool_thread_name));
    scratch_add_string(&body, name);
    spool_send(SPOOL_THREAD_NAME, spool_now(), &body);
}

void spool_send_diagnostic(const char *code, const char *message)
{
    struct scratch body = {0};
    scratch_add_string(&body, code);
    scratch_add_string(&body, message);
    spool_send(SPOOL_DIAGNOSTIC, spool_now(), &body);
}

void spool_leave_notice(enum notice notice)
{
    int program_errno = errno;
    pthread_mutex_lock(&spool.lock);
    if (spool.is_open)
        collector_leave_notice(spool.folder, notice);
    pthread_mutex_unlock(&spool.lock);
    errno = program_errno;
}
