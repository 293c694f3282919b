#include "timer/ring.h"

#include <stdatomic.h>
#include <string.h>

#define COLLECTOR_CHECK_INTERVAL 500000000U

enum { FOLDER_LIMIT = 512, NAME_DIGITS = 16 };
enum state { UNWANTED, NOT_MADE, BEING_MADE, READY };

static struct {
    _Atomic enum state state;
    _Atomic uint64_t checked_at;
    /* Until a forked child has its own, this is its parent's, and takes only its problems. */
    struct timer_file *_Atomic file;
    atomic_int reporters; /* This many threads are writing a problem to the file, which must stay mapped for them. */
    uint64_t started, collector_mounts, stacks_size;
    struct timer_fork forks[TIMER_FORK_LIMIT];
    char folder[FOLDER_LIMIT], path[FOLDER_LIMIT + NAME_DIGITS + sizeof TIMER_SUFFIX + 1];
    char program_name[TIMER_NAME_LIMIT];
} ring;

static uint64_t take_number(const char **at)
{
    uint64_t number = 0;
    for (; **at >= '0' && **at <= '9'; ++*at)
        number = number * 10 + (uint64_t)(**at - '0');
    return number;
}

/* Writes the last part of a path, cut to fit. Like the next function, it returns the end of what it wrote. */
static char *put_name(char *at, const char *path)
{
    size_t length = 0;
    for (; *path; path++) {
        if (*path == '/')
            length = 0;
        else if (length < TIMER_NAME_LIMIT - 1)
            at[length++] = *path;
    }
    at[length] = 0;
    return at + length;
}

static char *put_folder_and_number(char *at, uint64_t number, int digits)
{
    at = stpcpy(stpcpy(at, ring.folder), "/");
    while (digits--)
        *at++ = "0123456789abcdef"[number >> 4 * digits & 15];
    return at;
}

uint64_t ring_configure(const char *settings, const char *program_name, uint64_t started)
{
    uint64_t interval = take_number(&settings);
    if (!interval || *settings++ != ',')
        return 0;
    ring.stacks_size = take_number(&settings);
    if (*settings++ != ',')
        return 0;
    ring.collector_mounts = take_number(&settings);
    if (*settings++ != ',' || strlen(settings) >= sizeof ring.folder)
        return 0;
    stpcpy(ring.folder, settings);
    put_name(ring.program_name, program_name);
    ring.started = started;
    memset(ring.forks, 0, sizeof ring.forks);
    ring.state = NOT_MADE;
    return interval;
}

uint64_t ring_collector_mount_namespace(void)
{
    return ring.collector_mounts;
}

void ring_close(void)
{
    ring.state = UNWANTED;
    if (ring.file)
        ring_file_unmap(ring.file, sizeof *ring.file + ring.file->header.stacks_size);
    ring.file = NULL;
}

void ring_restart_in_child(uint64_t parent_pid, uint64_t now)
{
    memmove(ring.forks + 1, ring.forks, sizeof ring.forks - sizeof *ring.forks);
    ring.forks[0] = (struct timer_fork){.parent_pid = parent_pid, .time = now};
    ring.started = now;
    ring.state = NOT_MADE;
}

enum collector_state ring_find_collector(void)
{
    return ring_file_find_collector(ring.folder);
}

static bool make_file(uint64_t now)
{
    if (ring_find_collector() == COLLECTOR_GONE)
        return false;
    stpcpy(put_folder_and_number(ring.path, now << 16 ^ ring_file_pid(), NAME_DIGITS), TIMER_SUFFIX);
    struct timer_file *file = NULL;
    enum timer_problem problem = ring_file_create(ring.path, sizeof *file + ring.stacks_size, &file);
    if (problem) {
        ring_report_problem(problem);
        return false;
    }
    memcpy(file->header.forks, ring.forks, sizeof ring.forks);
    file->header.stacks_size = ring.stacks_size;
    file->header.started = ring.started;
    __atomic_store_n(&file->header.version, TIMER_VERSION, __ATOMIC_RELEASE);
    struct timer_file *parents = atomic_exchange(&ring.file, file);
    if (parents && !ring.reporters)
        ring_file_unmap(parents, sizeof *parents + ring.stacks_size);
    ring.checked_at = now;
    return true;
}

bool ring_is_ready(uint64_t now)
{
    enum state expected = NOT_MADE;
    if (atomic_compare_exchange_strong(&ring.state, &expected, BEING_MADE))
        ring.state = make_file(now) ? READY : UNWANTED;
    return ring.state == READY;
}

/* A process that has changed its root cannot see the lock, and goes on for as long as its samples are read. */
static bool is_being_read(void)
{
    uint64_t collected = __atomic_load_n(&ring.file->header.collected, __ATOMIC_RELAXED);
    if (collected == TIMER_DISMISSED)
        return false;
    enum collector_state collector = ring_find_collector();
    return collector == COLLECTOR_LISTENS ||
           (collector == COLLECTOR_OUT_OF_REACH && ring_claim(0) - collected < TIMER_SLOT_COUNT);
}

bool ring_is_wanted(uint64_t now)
{
    if (ring.state == READY && now > ring.checked_at + COLLECTOR_CHECK_INTERVAL) {
        ring.checked_at = now;
        if (!is_being_read())
            ring.state = UNWANTED;
    }
    return ring.state != UNWANTED;
}

uint64_t ring_claim(size_t count)
{
    return __atomic_fetch_add(&ring.file->header.head, count, __ATOMIC_RELAXED);
}

bool ring_wants_whole_stacks(void)
{
    return ring.stacks_size > TIMER_USUAL_STACKS_SIZE;
}

uint8_t *ring_claim_stack(size_t size, uint64_t *end)
{
    if (size > ring.stacks_size / 2)
        return NULL;
    do
        *end = __atomic_add_fetch(&ring.file->header.stacks_head, size, __ATOMIC_SEQ_CST);
    while ((*end - size) % ring.stacks_size + size > ring.stacks_size);
    return ring.file->stacks + (*end - size) % ring.stacks_size;
}

struct timer_thread_copy *ring_begin_thread_copy(uint64_t now)
{
    struct timer_thread_copy *copy = &ring.file->thread_copy;
    uint64_t wanted_at = __atomic_load_n(&ring.file->header.copy_wanted_at, __ATOMIC_RELAXED);
    return wanted_at && now >= wanted_at && !(__atomic_fetch_or(&copy->sequence, 1, __ATOMIC_SEQ_CST) & 1) ? copy
                                                                                                           : NULL;
}

void ring_finish_thread_copy(struct timer_thread_copy *copy, const struct timer_slot *sample)
{
    copy->time = sample->time;
    copy->tid = sample->tid;
    __atomic_fetch_add(&copy->sequence, 1, __ATOMIC_RELEASE);
}

void ring_write(uint64_t number, const struct timer_slot *slot)
{
    struct timer_slot *stored = &ring.file->slots[number % TIMER_SLOT_COUNT];
    __atomic_store_n(&stored->sequence, 0, __ATOMIC_SEQ_CST);
    memcpy(&stored->time, &slot->time, sizeof *slot - offsetof(struct timer_slot, time));
    __atomic_store_n(&stored->sequence, number + 1, __ATOMIC_RELEASE);
}

void ring_report_problem_of(enum timer_problem problem, const char *program_name)
{
    char path[FOLDER_LIMIT + TIMER_NOTICE_DIGITS + TIMER_NAME_LIMIT + sizeof TIMER_NOTICE_SUFFIX];
    stpcpy(put_name(put_folder_and_number(path, problem, TIMER_NOTICE_DIGITS), program_name), TIMER_NOTICE_SUFFIX);
    if (!*ring.folder || ring_file_leave_notice(path))
        return;
    ring.reporters++;
    struct timer_file *file = ring.file;
    if (file)
        __atomic_fetch_or(&file->header.problems, problem, __ATOMIC_RELAXED);
    ring.reporters--;
}

void ring_report_problem(enum timer_problem problem)
{
    ring_report_problem_of(problem, ring.program_name);
}
