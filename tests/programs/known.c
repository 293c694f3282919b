/*
 * Code whose branches, accesses, targets and work are known. Usage: known MODE SECONDS [SIZE]
 *
 * It runs windows of operations for that much CPU time. With a file named "operations" in its folder, it then goes on
 * for ever, and keeps its count of operations there for the oracle.
 */
#include <hotasm.h>

#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define KEEP_BRANCH() __asm__ volatile("")

enum { VALUES = 1 << 15, BIG = 1 << 22, LINE = 64, ROW = 520 };

static long size;
static unsigned char values[VALUES];
static uint64_t *big;
static _Thread_local uint64_t seed = 88172645463325252U;
static volatile uint64_t sink;

static uint64_t next_random(void)
{
    seed ^= seed << 13;
    seed ^= seed >> 7;
    return seed ^= seed << 17;
}

APART static void filter(void)
{
    for (int i = 0; i < VALUES; i++)
        if (values[i] < 30)
            sink = (uint64_t)i;
}

/* No predictor can learn these outcomes, as a large one may learn those of an array. */
APART static void toss(void)
{
    for (int i = 0; i < 1000; i++)
        if ((long)(next_random() % 128) < size)
            sink = (uint64_t)i;
}

/* Each call clears its pointer as it ends, as a parser does, and look-ahead reads memory later than that. */
APART static void session(void)
{
    static unsigned char *volatile inputs[1024];
    static unsigned number;
    unsigned char *volatile *input = &inputs[number++ % 1024];
    *input = values + next_random() % (VALUES / 2);
    for (int i = 0; i < 1000; i++)
        if ((*input)[i] < 30)
            sink = (uint64_t)i;
    *input = NULL;
}

static double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* On a busy machine, the windows must still hold as much work. */
static double cpu_time(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

/* The branch is taken in the first half of the loop only, so a walk that ended at the clock would see too few of those.
 */
APART static void halves(void)
{
    for (int i = 0; i < 400; i++)
        if (values[i * (VALUES / 400)] < 50)
            sink = sink * 31 + 1;
    sink = (uint64_t)(size ? getppid() : (int)read_clock(CLOCK_MONOTONIC));
}

/* A tenth or so of the instructions are in work that is done once in a million operations. */
APART static void rarely(void)
{
    if (++sink % 1000000 == 0)
        for (long i = 0; i < 1000000; i++)
            *(volatile uint64_t *)big += 3;
}

APART static void by_columns(void)
{
    uint64_t sum = 0;
    for (long i = 0; i < BIG; i += ROW) {
        sum += big[i];
        KEEP_BRANCH();
    }
    sink = sum;
}

APART static void scatter(void)
{
    uint64_t sum = 0;
    for (int i = 0; i < 1000; i++)
        sum += big[next_random() % BIG];
    sink = sum;
}

APART static void chase(void)
{
    static uint64_t at;
    uint64_t here = at;
    for (int i = 0; i < 1000; i++)
        here = big[here];
    at = here;
}

APART static uint64_t half(uint64_t x)
{
    return x * 3 + 1;
}
APART static uint64_t quarter(uint64_t x)
{
    return x * 5 + 2;
}
APART static uint64_t eighth(uint64_t x)
{
    return x * 9 + 3;
}
APART static uint64_t other_eighth(uint64_t x)
{
    return x * 7 + 4;
}

uint64_t (*functions[8])(uint64_t) = {half, half, half, half, quarter, quarter, eighth, other_eighth};

APART static void dispatch(void)
{
    uint64_t x = 0;
    for (int i = 0; i < VALUES; i++)
        x = functions[values[i] % 8](x);
    sink = x;
}

/* No direct jump leads back, so only the table shows that this is a loop. */
APART static void interpret(void)
{
    uint64_t x = 1;
    for (int i = 0;; i++) {
        switch (i < VALUES ? values[i] % 6 : 6) {
        case 0:
            sink = x += 3;
            break;
        case 1:
            sink = x *= 5;
            break;
        case 2:
            sink = x ^= 77;
            break;
        case 3:
            sink = x -= 9;
            break;
        case 4:
            sink = x = ~x;
            break;
        case 5:
            sink = x >>= 1;
            break;
        case 6:
            return;
        default:
            __builtin_unreachable();
        }
    }
}

APART static void sort(void)
{
    for (int i = 0; i < VALUES * 8; i++)
        big[i] = next_random();
    for (long low = 0, rounds = 0; rounds < 8; rounds++) {
        uint64_t pivot = UINT64_MAX / 2 >> rounds;
        low = 0;
        for (long i = 0; i < VALUES * 8 >> rounds; i++)
            if (big[i] < pivot) {
                uint64_t moved = big[low];
                big[low++] = big[i];
                big[i] = moved;
                KEEP_BRANCH();
            }
    }
}

static _Alignas(LINE) volatile long counters[LINE];

APART static void *count(void *counter)
{
    for (;;)
        ++*(volatile long *)counter;
}

APART static void count_first(void)
{
    for (int i = 0; i < 1000; i++)
        counters[0]++;
}

APART static void work(void)
{
    uint64_t x = sink;
    for (long i = 0; i < size; i++) {
        x = x * 31 + values[i % VALUES];
        KEEP_BRANCH();
    }
    sink = x;
}

/* The secret is in registers, steers a branch, is an index, and is stored. */
APART static void keep_secret(void)
{
    for (int i = 0; i < 1000; i++) {
        uint64_t secret = big[i % 4];
        if (secret >> i % 64 & 1)
            sink = secret + values[secret % VALUES];
    }
}

static void (*prepare(const char *mode))(void)
{
    static const struct {
        const char *mode;
        void (*operation)(void);
    } modes[] = {{"random", filter},   {"sorted", filter},     {"periodic", filter},   {"columns", by_columns},
                 {"scatter", scatter}, {"chase", chase},       {"dispatch", dispatch}, {"switch", interpret},
                 {"sort", sort},       {"share", count_first}, {"work", work},         {"secret", keep_secret},
                 {"toss", toss},       {"session", session},   {"hidden", filter},     {"halves", halves},
                 {"rarely", rarely}};
    for (int i = 0; i < VALUES; i++)
        values[i] = (unsigned char)(!strcmp(mode, "sorted") || !strcmp(mode, "halves") ? i * 100 / VALUES
                                    : !strcmp(mode, "periodic")                        ? i * 30 % 100
                                                                                       : next_random() % 96);
    big = malloc(BIG * sizeof *big);
    for (uint64_t i = 0; i < BIG; i++)
        big[i] = i;
    for (uint64_t i = BIG - 1; i > 0 && !strcmp(mode, "chase"); i--) {
        uint64_t other = next_random() % i, moved = big[i];
        big[i] = big[other];
        big[other] = moved;
    }
    if (!strcmp(mode, "secret") && read(STDIN_FILENO, big, 4 * sizeof *big) <= 0)
        exit(2);
    if (!strcmp(mode, "hidden"))
        prctl(PR_SET_DUMPABLE, 0);
    if (!strcmp(mode, "share"))
        pthread_create(&(pthread_t){0}, NULL, count, (void *)&counters[size]);
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (!strcmp(modes[i].mode, mode))
            return modes[i].operation;
    exit(2);
}

APART static void run(void (*operation)(void), long operations, volatile long *counted)
{
    for (long i = 0; i < operations; i++) {
        operation();
        *counted = i;
    }
}

int main(int word_count, char **words)
{
    size = word_count > 3 ? atol(words[3]) : 0;
    void (*operation)(void) = prepare(words[1]);
    int fd = open("operations", O_RDWR);
    long *counted = mmap(NULL, 4096, PROT_READ | PROT_WRITE, fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0),
         operations = 1;
    for (double start = cpu_time(); run(operation, operations, counted), cpu_time() < start + 0.05; start = cpu_time())
        operations *= 2;
    for (double end = cpu_time() + atof(words[2]); cpu_time() < end;) {
        hotasm_begin("measured");
        run(operation, 4 * operations, counted);
        hotasm_end_ops("measured", 4 * (unsigned long long)operations);
    }
    counted[1] = 1;
    run(operation, fd < 0 ? 0 : INT64_MAX, counted);
    return 0;
}
