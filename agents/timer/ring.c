#include "timer/ring.h"

#include "common/collector.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define COLLECTOR_CHECK_INTERVAL 500000000U

enum { FOLDER_LIMIT = 512, NAME_DIGITS = 16 };
enum state { NOT_MADE, BEING_MADE, READY, UNWANTED };

static struct {
    _Atomic enum state state;
    _Atomic uint64_t checked_at;
    struct timer_file *file;
    int lock_fd;
    ino_t inode;
    uint64_t collector_namespace, started, parent_pid;
    char folder[FOLDER_LIMIT], path[FOLDER_LIMIT + NAME_DIGITS + sizeof TIMER_SUFFIX + 1];
} ring = {.state = UNWANTED, .lock_fd = -1};

uint64_t ring_configure(const char *settings, bool is_attach)
{
    char *at;
    uint64_t interval = strtoull(settings, &at, 10), collector_namespace = *at == ',' ? strtoull(at + 1, &at, 10) : 0;
    const char *folder = at + 1;
    if (!interval || *at != ',' || strlen(folder) >= sizeof ring.folder)
        return 0;
    memcpy(ring.folder, folder, strlen(folder) + 1);
    ring.collector_namespace = collector_namespace;
    ring.started = is_attach ? 0 : collector_clock();
    ring.state = NOT_MADE;
    return interval;
}

void ring_close(void)
{
    struct stat status;
    ring.state = UNWANTED;
    if (ring.file)
        munmap(ring.file, sizeof *ring.file);
    /* The program may have closed our descriptor, and have something else under that number. */
    if (ring.lock_fd >= 0 && fstat(ring.lock_fd, &status) == 0 && status.st_ino == ring.inode)
        close(ring.lock_fd);
    ring.file = NULL;
    ring.lock_fd = -1;
}

void ring_restart_in_child(void)
{
    ring_close();
    ring.parent_pid = (uint64_t)getppid();
    ring.started = collector_clock();
    ring.state = NOT_MADE;
}

static int create_file(void)
{
    char *at = stpcpy(stpcpy(ring.path, ring.folder), "/");
    uint64_t unique = collector_clock() << 16 ^ (uint64_t)getpid();
    for (int i = 0; i < NAME_DIGITS; i++, unique >>= 4)
        *at++ = "0123456789abcdef"[unique & 15];
    memcpy(at, TIMER_SUFFIX, sizeof TIMER_SUFFIX);
    return open(ring.path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

/* Reserves the space by writing zeros, since macOS has no posix_fallocate. */
static bool reserve_space(int fd)
{
    static char zeros[sizeof(struct timer_file)];
    return write(fd, zeros, sizeof zeros) == sizeof zeros;
}

static bool make_file(void)
{
    /* Past the size limit the program would get SIGXFSZ, and on a full disk, a page without space is SIGBUS. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur < sizeof *ring.file || !collector_is_at(ring.folder))
        return false;
    int fd = create_file();
    if (fd < 0)
        return false;
    void *memory =
        !reserve_space(fd) ? MAP_FAILED : mmap(NULL, sizeof *ring.file, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    uint64_t namespace = platform_pid_namespace();
    struct stat status;
    /* The program should not find a descriptor of ours, unless the collector needs the lock to learn our pid. */
    if (memory != MAP_FAILED && namespace != ring.collector_namespace && fstat(fd, &status) == 0) {
        collector_lock(ring.lock_fd = fd);
        ring.inode = status.st_ino;
    } else {
        close(fd);
    }
    if (memory == MAP_FAILED)
        return false;
    ring.file = memory;
    ring.file->header = (struct timer_header){
        .pid = (uint64_t)getpid(), .pid_namespace = namespace, .parent_pid = ring.parent_pid, .started = ring.started};
    __atomic_store_n(&ring.file->header.version, TIMER_VERSION, __ATOMIC_RELEASE);
    return true;
}

bool ring_is_ready(void)
{
    enum state expected = NOT_MADE;
    if (atomic_compare_exchange_strong(&ring.state, &expected, BEING_MADE))
        ring.state = make_file() ? READY : UNWANTED;
    return ring.state == READY;
}

bool ring_is_wanted(uint64_t now)
{
    if (ring.state == READY && now > ring.checked_at + COLLECTOR_CHECK_INTERVAL) {
        ring.checked_at = now;
        if (!collector_is_at(ring.folder))
            ring.state = UNWANTED;
    }
    return ring.state != UNWANTED;
}

uint64_t ring_claim(size_t count)
{
    return __atomic_fetch_add(&ring.file->header.head, count, __ATOMIC_RELAXED);
}

void ring_write(uint64_t number, const struct timer_slot *slot)
{
    struct timer_slot *stored = &ring.file->slots[number % TIMER_SLOT_COUNT];
    __atomic_store_n(&stored->sequence, 0, __ATOMIC_SEQ_CST);
    memcpy(&stored->time, &slot->time, sizeof *slot - offsetof(struct timer_slot, time));
    __atomic_store_n(&stored->sequence, number + 1, __ATOMIC_RELEASE);
}

void ring_report_problem(enum timer_problem problem)
{
    if (ring_is_ready())
        __atomic_fetch_or(&ring.file->header.problems, problem, __ATOMIC_RELAXED);
}
