/*
 * The timer agent on macOS, which has no timer for a thread's CPU time: a thread of ours wakes once an interval, and
 * looks at each thread that is running. It sends no signal, and needs no privilege.
 */
#include "common/collector.h"
#include "common/table.h"
#include "formats/spool_layout.h"
#include "timer/mappings.h"
#include "timer/ring.h"
#include "timer/thread_state_macos.h"

#include <mach/mach.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#ifdef __aarch64__
#define SYSTEM_CALL "\x01\x10\x00\xd4"
#else
#define SYSTEM_CALL "\x0f\x05"
#endif

#define JAVA_PREFIX "Java: "
#define WORDS_IN(variable) (&(mach_msg_type_number_t){sizeof(variable) / sizeof(natural_t)})
#define ASK(thread, flavor, answer)                                                                                    \
    (thread_info(thread, flavor, (thread_info_t) & (answer), WORDS_IN(answer)) == KERN_SUCCESS)

static struct {
    pthread_t thread;
    bool has_thread;
    atomic_bool is_on;
    uint64_t interval, program_arguments;
} watcher;

static uint64_t cpu_time_of(const thread_extended_info_data_t *details)
{
    return details->pth_user_time + details->pth_system_time;
}

/* The thread may hold any lock while it is suspended, so we only call the kernel. Its CPU time is exact only then. */
static bool read_thread(thread_t thread, struct stack_tops tops, struct timer_slot *slot,
                        thread_extended_info_data_t *details)
{
    if (thread_suspend(thread) != KERN_SUCCESS)
        return false;
    slot->time = collector_clock();
    struct timer_thread_copy *copy = ring_begin_thread_copy(slot->time);
    bool has_state = thread_state_read(thread, tops, slot, copy) && ASK(thread, THREAD_EXTENDED_INFO, *details);
    thread_resume(thread);
    if (copy)
        ring_finish_thread_copy(copy, slot);
    return has_state;
}

static bool follows_system_call(uint64_t address)
{
    char code[sizeof SYSTEM_CALL - 1];
    return vm_read_overwrite(mach_task_self(), address - sizeof code, sizeof code, (vm_address_t)code,
                             &(vm_size_t){0}) == KERN_SUCCESS &&
           memcmp(code, SYSTEM_CALL, sizeof code) == 0;
}

/* A thread that has been woken counts as running while it waits for a core. Its CPU time then stands still. */
static bool sample_if_running(thread_t thread, struct stack_tops tops, struct timer_slot *slot,
                              thread_extended_info_data_t *details)
{
    uint64_t before = cpu_time_of(details);
    return details->pth_run_state == TH_STATE_RUNNING && read_thread(thread, tops, slot, details) &&
           (cpu_time_of(details) > before || !follows_system_call(slot->sample.address));
}

static void send(struct timer_slot *slot, const char *name)
{
    name += strncmp(name, JAVA_PREFIX, strlen(JAVA_PREFIX)) == 0 ? strlen(JAVA_PREFIX) : 0;
    name = *name ? name : getprogname();
    memcpy(slot->sample.thread_name, name, strnlen(name, sizeof slot->sample.thread_name - 1));
    mappings_describe(slot->sample.address, slot->time);
    ring_write(ring_claim(1), slot);
}

/*
 * A sample stands for the CPU time that its thread has used since the last. A thread that waits gets none, or the
 * time that it ran before would go to the place where it waits. The tables hold each thread's accounted time, plus one.
 */
static void visit(thread_t thread, const struct table *before, struct table *after, bool is_first_round)
{
    thread_identifier_info_data_t identity;
    thread_extended_info_data_t details;
    if (!ASK(thread, THREAD_IDENTIFIER_INFO, identity) || (uint32_t)identity.thread_id == platform_thread_id() ||
        !ASK(thread, THREAD_EXTENDED_INFO, details))
        return;
    uint64_t known = table_get(before, identity.thread_id);
    uint64_t accounted = is_first_round ? cpu_time_of(&details) : known - (known != 0);
    struct timer_slot slot = {.type = TIMER_SAMPLE, .tid = (uint32_t)identity.thread_id};
    struct stack_tops tops = {.arguments = watcher.program_arguments, .thread_data = identity.thread_handle};
    if (!is_first_round && sample_if_running(thread, tops, &slot, &details) && cpu_time_of(&details) > accounted) {
        slot.sample.period = cpu_time_of(&details) - accounted;
        accounted += slot.sample.period;
        send(&slot, details.pth_name);
    }
    table_set(after, identity.thread_id, accounted + 1);
}

static void visit_all(struct table *accounted, bool is_first_round)
{
    thread_act_array_t threads;
    mach_msg_type_number_t count;
    if (task_threads(mach_task_self(), &threads, &count) != KERN_SUCCESS)
        return;
    struct table now = {0};
    for (mach_msg_type_number_t i = 0; i < count; i++) {
        visit(threads[i], accounted, &now, is_first_round);
        mach_port_deallocate(mach_task_self(), threads[i]);
    }
    vm_deallocate(mach_task_self(), (vm_address_t)threads, count * sizeof *threads);
    table_free(accounted);
    *accounted = now;
    /* A program whose last thread has called pthread_exit ends only when ours does. */
    if (count == 1)
        watcher.is_on = false;
}

static void *watch(void *unused)
{
    struct table accounted = {0};
    pthread_setname_np("hotasm timer");
    /* Without this, macOS wakes us late to save power. */
    pthread_set_qos_class_self_np(QOS_CLASS_USER_INTERACTIVE, 0);
    visit_all(&accounted, true);
    for (uint64_t now; watcher.is_on && ring_is_wanted(now = collector_clock());) {
        uint64_t wait = watcher.interval - now % watcher.interval;
        nanosleep(&(struct timespec){.tv_sec = (time_t)(wait / 1000000000), .tv_nsec = (long)(wait % 1000000000)},
                  NULL);
        visit_all(&accounted, false);
    }
    table_free(&accounted);
    watcher.is_on = false;
    return unused;
}

static bool start(const char *settings, bool is_attach)
{
    watcher.interval = ring_configure(settings, getprogname(), is_attach ? 0 : collector_clock());
    if (!watcher.interval || !ring_is_ready(collector_clock()))
        return false;
    if (strcmp(AGENT_ARCHITECTURE, HOTASM_ARCHITECTURE) != 0) {
        ring_report_problem(TIMER_TRANSLATED);
        return false;
    }
    mappings_forget();
    /* The program's signals must not go to our thread. */
    sigset_t all, own;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &own);
    watcher.is_on = true;
    watcher.has_thread = pthread_create(&watcher.thread, NULL, watch, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    if (!watcher.has_thread)
        watcher.is_on = false;
    return watcher.has_thread;
}

static void finish(void)
{
    watcher.is_on = false;
    if (watcher.has_thread)
        pthread_join(watcher.thread, NULL);
    watcher.has_thread = false;
    ring_close();
}

/* Our thread is not in the child, which is sampled only once it has called exec. */
static void in_forked_child(void)
{
    watcher.has_thread = false;
    finish();
}

/* The loader gives the program's arguments to each library, also to one that is loaded late. */
__attribute__((constructor)) static void start_if_asked(int count, char **arguments)
{
    int program_errno = errno;
    watcher.program_arguments = (uintptr_t)arguments;
    const char *settings = getenv(TIMER_VARIABLE);
    if (settings && start(settings, false))
        pthread_atfork(NULL, NULL, in_forked_child);
    errno = program_errno;
}

/* It has JVMTI's name and shape, so that a JVM will load it, and needs nothing else of the JVM. */
AGENT_ENTRY int Agent_OnAttach(void *vm, char *options, void *reserved);
int Agent_OnAttach(void *vm, char *options, void *reserved)
{
    bool stops = !options || strcmp(options, AGENT_STOP) == 0;
    if (!stops && watcher.is_on)
        return AGENT_BUSY;
    finish();
    return stops || start(options, true) ? AGENT_STARTED : AGENT_FAILED;
}
