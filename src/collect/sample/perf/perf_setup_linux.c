#include "collect/sample/perf/perf_setup.h"

#include "base/clock.h"
#include "base/file.h"
#include "collect/events/machine_events.h"
#include "collect/events/pmu.h"
#include "isa/isa.h"
#include "recording/event_traits.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* A plain user may lock 516 KiB a CPU, in all, before the memory lock limit counts. */
enum {
    USUAL_RING_SIZE = 512 << 10,
    LARGEST_RING_SIZE = 8 << 20,
    SAMPLE_SIZE = 48,
    CPU_LIMIT = 8192,
    ORDINARY_RATE = 1000
};

/* A record has at most 64 KiB. An interpreted frame, which tells its method, fits into the smallest copy. */
enum { LARGEST_COPY = 62 << 10, BURST_COPY = 8 << 10, SMALLEST_COPY = 512, REGISTERS_SIZE = 288, CHAIN_SIZE = 256 };

/* A ring should hold the samples of the first time, and the copy of the stack shrinks until it holds those of the
 * second. */
enum { WANTED_MILLISECONDS = 500, WANTED_MILLISECONDS_OF_STACKS = 60, LEAST_MILLISECONDS = 15 };
enum { ALL_RINGS_SIZE = 128 << 20, SWITCH_RING_SIZE = 2 << 20, DEEPEST_CHAIN = 127, LOOK_AHEAD_COPY = 16 << 10 };

/* More descriptors than this take the kernel seconds to open, and hundreds of megabytes. */
enum { DESCRIPTOR_LIMIT = 65536, THREADS_PER_CPU = 4, SMALLEST_THREAD_RING = 128 << 10 };

static uint64_t register_mask_of_host(void)
{
    const struct call_convention *convention = call_convention_find(isa_find(isa_host_name()));
    uint64_t mask = convention ? convention->perf_flags : 0;
    for (size_t bit = 0; convention && bit < convention->perf_registers.size; bit++)
        mask |= (uint64_t)(convention->perf_registers.data[bit] != NO_DWARF_REGISTER) << bit;
    return mask;
}

static void request_thread_state(const struct perf_setup *setup, struct perf_event_attr *attributes)
{
    if (setup->with_stacks) {
        attributes->sample_type |= PERF_SAMPLE_CALLCHAIN;
        /* Without this, a plain user is refused. */
        attributes->exclude_callchain_kernel = attributes->exclude_kernel;
        if (file_number("/proc/sys/kernel/perf_event_max_stack", 0) > DEEPEST_CHAIN && setup->register_mask)
            attributes->sample_max_stack = DEEPEST_CHAIN;
    }
    /* No event is made to lose samples just to name interpreted methods. */
    bool may_come_fast = event_may_come_fast(attributes->freq ? attributes->sample_freq : 0);
    if (!setup->register_mask || (!setup->with_stacks && may_come_fast))
        return;
    attributes->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes->sample_regs_user = setup->register_mask;
    attributes->sample_stack_user = setup->stack_size;
}

static struct error *settle_frequency(struct perf_setup *setup, uint64_t wanted)
{
    uint64_t limit = (uint64_t)file_number("/proc/sys/kernel/perf_event_max_sample_rate", 100000);
    /* The kernel lowers its limit when interrupts are slow, and that must not break an ordinary rate. */
    setup->frequency = wanted == FREQUENCY_MAX || wanted <= ORDINARY_RATE ? MIN(wanted, limit) : wanted;
    if (setup->frequency > limit)
        return error_new("cannot sample at %" PRIu64 " Hz: kernel.perf_event_max_sample_rate allows %" PRIu64
                         "; use a lower rate, or -F max",
                         wanted, limit);
    return NULL;
}

static struct sampled_event sampled_event_for(const struct perf_setup *setup, const struct event *event,
                                              const struct event_encoding *encoding)
{
    struct sampled_event sampled = {.request = perf_request_for(event, encoding, setup->at_exec), .encoding = encoding};
    struct perf_event_attr *attributes = &sampled.request.attributes;
    attributes->freq = !event->period;
    attributes->sample_period = event->period ? event->period : event->frequency;
    if (!attributes->sample_period)
        attributes->sample_freq = setup->frequency;
    /* Asked for the period, a software event would sample every occurrence, whatever period was set. */
    attributes->sample_type = SAMPLE_FIELDS | (attributes->freq ? PERF_SAMPLE_PERIOD : 0);
    request_thread_state(setup, attributes);
    attributes->wakeup_events = setup->with_stacks;
    attributes->inherit = !setup->is_by_thread;
    attributes->read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_LOST;
    attributes->sample_id_all = attributes->use_clockid = attributes->build_id = 1;
    attributes->clockid = CLOCK_MONOTONIC;
    unsigned level = perf_level_wanted(event, encoding);
    attributes->precise_ip = (level || !event->is_hardware ? level : setup->default_level) & 3;
    return sampled;
}

/* Returns the first descriptor, from `first` on, that is in the event's group and that it can join, or -1. */
static int group_of(const struct perf_setup *setup, const struct sampled_event *sampled, size_t first)
{
    for (size_t i = first; i < setup->descriptors.count; i++) {
        const struct sampled_event *other = &setup->sampled_events.items[setup->descriptors.items[i].event_id];
        /* A thread's ring has the events of all kinds of core. */
        if (other->request.event->leader == sampled->request.event->leader &&
            (!setup->is_by_thread || other->encoding->pmu == sampled->encoding->pmu))
            return setup->descriptors.items[i].fd;
    }
    return -1;
}

static void add_descriptor(struct perf_setup *setup, struct perf_descriptor descriptor)
{
    struct perf_buffer *buffer = &setup->buffers.items[descriptor.buffer_index];
    ioctl(descriptor.fd, PERF_EVENT_IOC_ID, &descriptor.kernel_id);
    vector_push(&setup->descriptors, descriptor);
    map_set(&setup->descriptors_by_id, descriptor.kernel_id, 0, setup->descriptors.count);
    buffer->ring_fd = buffer->ring_fd < 0 ? descriptor.fd : buffer->ring_fd;
}

/* `first` is where the descriptors of this thread and CPU begin. */
static struct error *open_event(struct perf_setup *setup, struct sampled_event *sampled,
                                struct perf_descriptor descriptor, pid_t thread, size_t first)
{
    struct perf_event_attr *attributes = &sampled->request.attributes;
    /* The first event also reports mappings, names, forks and exits. */
    attributes->mmap = attributes->mmap2 = attributes->comm = attributes->comm_exec = attributes->task =
        setup->descriptors.count == first;
    descriptor.fd = perf_request_open(&sampled->request, thread, setup->buffers.items[descriptor.buffer_index].cpu,
                                      group_of(setup, sampled, first));
    if (descriptor.fd == -ESRCH)
        return NULL;
    if (descriptor.fd < 0)
        return error_context(sampled->request.group_refused
                                 ? error_new(GROUP_REFUSED_CAUSE)
                                 : perf_failure_explain(sampled->request.event, -descriptor.fd),
                             "cannot sample \"%s\"", sampled->request.event->name);
    descriptor.sample_type = attributes->sample_type;
    add_descriptor(setup, descriptor);
    return NULL;
}

static bool serves(const struct perf_buffer *buffer, pid_t thread, bool for_switch_samples)
{
    return buffer->is_for_switch_samples == for_switch_samples && (buffer->cpu >= 0 || buffer->thread == thread);
}

static struct error *open_in_buffer(struct perf_setup *setup, pid_t thread, size_t buffer_index)
{
    static const struct event watcher = {.name = "dummy", .modifiers.user = true};
    static const struct event_encoding dummy = {.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_DUMMY}};
    size_t first = setup->descriptors.count;
    int cpu = setup->buffers.items[buffer_index].cpu;
    vector_each (sampled, &setup->sampled_events) {
        struct perf_descriptor descriptor = {.event_id = (uint16_t)(sampled - setup->sampled_events.items),
                                             .buffer_index = buffer_index};
        if (cpu < 0 || !sampled->encoding->cpus || cpu_list_has(sampled->encoding->cpus, cpu))
            TRY(open_event(setup, sampled, descriptor, thread, first));
    }
    if (setup->descriptors.count > first)
        return NULL;
    /* A CPU that has none of the events may still be where the program maps its code. */
    struct sampled_event sampled = sampled_event_for(setup, &watcher, &dummy);
    return open_event(setup, &sampled, (struct perf_descriptor){.role = ROLE_MAPPINGS, .buffer_index = buffer_index},
                      thread, first);
}

/*
 * The events' own enabled times will not do: an ending child may lose its time on all CPUs but the
 * last. The clock is opened after the events and stopped before them, so it never finds time missing that is not.
 */
static struct error *open_clock(struct perf_setup *setup, pid_t thread, size_t buffer_index)
{
    static const struct event clock = {.name = "task-clock", .modifiers.user = true};
    static const struct event_encoding encoding = {.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_TASK_CLOCK}};
    struct perf_request request = perf_request_for(&clock, &encoding, setup->at_exec);
    request.attributes.inherit = !setup->is_by_thread;
    request.attributes.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
    int fd = perf_request_open(&request, thread, -1, -1);
    if (fd >= 0)
        vector_push(&setup->descriptors, {.fd = fd, .role = ROLE_CLOCK, .buffer_index = buffer_index});
    return fd >= 0 || fd == -ESRCH ? NULL : error_context(perf_failure_explain(&clock, -fd), "cannot count CPU time");
}

static struct error *open_in_thread(struct perf_setup *setup, pid_t thread)
{
    size_t last = 0;
    for (size_t i = 0; i < setup->buffers.count; i++)
        if (serves(&setup->buffers.items[i], thread, false))
            TRY(open_in_buffer(setup, thread, last = i));
    return setup->has_hardware_event ? open_clock(setup, thread, last) : NULL;
}

static struct perf_request request_for_switches(const struct perf_setup *setup, enum descriptor_role role)
{
    static const struct event records = {.name = "dummy", .modifiers.user = true};
    static const struct event samples = {.name = "context-switches", .period = 1, .happens_in_kernel = true};
    bool takes_samples = role == ROLE_SWITCH_SAMPLES;
    struct event_encoding encoding = {.type = PERF_TYPE_SOFTWARE,
                                      .config = {takes_samples ? PERF_COUNT_SW_CONTEXT_SWITCHES : PERF_COUNT_SW_DUMMY}};
    struct perf_request request = sampled_event_for(setup, takes_samples ? &samples : &records, &encoding).request;
    request.attributes.context_switch = !takes_samples;
    request.attributes.exclude_callchain_kernel = true;
    request.attributes.wakeup_events = 0;
    return request;
}

static struct perf_request request_for_look_ahead(const struct perf_setup *setup)
{
    static const struct event clock = {.name = "cpu-clock", .period = LOOK_AHEAD_PERIOD, .modifiers.user = true};
    static const struct event_encoding encoding = {.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_CPU_CLOCK}};
    struct perf_request request = sampled_event_for(setup, &clock, &encoding).request;
    request.attributes.sample_type = SAMPLE_FIELDS | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    request.attributes.sample_regs_user = setup->register_mask;
    request.attributes.sample_stack_user = LOOK_AHEAD_COPY;
    request.attributes.wakeup_events = 1;
    return request;
}

static void close_descriptor(struct perf_setup *setup, struct perf_descriptor *descriptor)
{
    struct perf_buffer *buffer = &setup->buffers.items[descriptor->buffer_index];
    if (buffer->ring_fd == descriptor->fd) {
        perf_ring_unmap(&buffer->ring);
        buffer->ring_fd = -1;
    }
    map_set(&setup->descriptors_by_id, descriptor->kernel_id, 0, 0);
    file_close(&descriptor->fd);
}

static void close_from(struct perf_setup *setup, size_t first)
{
    for (; setup->descriptors.count > first; setup->descriptors.count--)
        close_descriptor(setup, vector_last(&setup->descriptors));
}

/* The rest must be left for the program's files. */
static long descriptor_allowance(void)
{
    return sysconf(_SC_OPEN_MAX) / 4 * 3;
}

/* A run can do without these. */
static bool open_optional(struct perf_setup *setup, const thread_list *threads, enum descriptor_role role)
{
    size_t first = setup->descriptors.count;
    struct perf_request request =
        role == ROLE_LOOK_AHEAD ? request_for_look_ahead(setup) : request_for_switches(setup, role);
    long fd_limit = descriptor_allowance();
    vector_each (thread, threads) {
        for (size_t i = 0; i < setup->buffers.count; i++) {
            if (!serves(&setup->buffers.items[i], *thread, role == ROLE_SWITCH_SAMPLES))
                continue;
            int fd = perf_request_open(&request, *thread, setup->buffers.items[i].cpu, -1);
            if (fd >= 0)
                add_descriptor(setup, (struct perf_descriptor){.fd = fd,
                                                               .role = role,
                                                               .buffer_index = i,
                                                               .sample_type = request.attributes.sample_type});
            if ((fd < 0 && fd != -ESRCH) || fd > fd_limit) {
                close_from(setup, first);
                return false;
            }
        }
    }
    return true;
}

static void add_thread_buffer(struct perf_setup *setup, pid_t thread, bool for_switch_samples)
{
    struct perf_buffer added = {
        .cpu = -1, .thread = thread, .ring_fd = -1, .is_for_switch_samples = for_switch_samples};
    vector_each (buffer, &setup->buffers) {
        if (buffer->ring_fd < 0 && !buffer->thread) {
            *buffer = added;
            return;
        }
    }
    vector_push(&setup->buffers, added);
}

static struct error *open_all(void *context, const thread_list *threads)
{
    struct perf_setup *setup = context;
    if (setup->is_by_thread) {
        setup->buffers.count = 0;
        for (int for_switch_samples = 0; for_switch_samples <= setup->with_stacks; for_switch_samples++)
            vector_each (thread, threads)
                vector_push(&setup->buffers,
                            {.cpu = -1, .thread = *thread, .ring_fd = -1, .is_for_switch_samples = for_switch_samples});
    }
    vector_each (thread, threads)
        TRY(open_in_thread(setup, *thread));
    setup->has_switch_records = open_optional(setup, threads, ROLE_SWITCH_RECORDS);
    setup->has_look_ahead_event =
        setup->wants_look_ahead_event && setup->register_mask && open_optional(setup, threads, ROLE_LOOK_AHEAD);
    setup->has_switch_samples = setup->with_stacks && setup->register_mask && setup->has_switch_records &&
                                open_optional(setup, threads, ROLE_SWITCH_SAMPLES);
    return NULL;
}

static void close_all(void *setup)
{
    close_from(setup, 0);
}

/* Sends the records of the descriptors from `first` on to their rings. */
static struct error *join_rings(const struct perf_setup *setup, size_t first)
{
    for (size_t i = first; i < setup->descriptors.count; i++) {
        const struct perf_descriptor *descriptor = &setup->descriptors.items[i];
        int ring_fd = setup->buffers.items[descriptor->buffer_index].ring_fd;
        if (descriptor->role != ROLE_CLOCK && descriptor->fd != ring_fd &&
            ioctl(descriptor->fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd))
            return error_system(errno, "cannot put these events into one buffer");
    }
    return NULL;
}

static int map_rings_of_size(struct perf_setup *setup, bool for_switch_samples, size_t size)
{
    int failure = 0;
    vector_each (buffer, &setup->buffers)
        if (!failure && buffer->ring_fd >= 0 && buffer->is_for_switch_samples == for_switch_samples)
            failure = perf_ring_map(&buffer->ring, buffer->ring_fd, size);
    vector_each (buffer, &setup->buffers)
        if (failure && buffer->is_for_switch_samples == for_switch_samples)
            perf_ring_unmap(&buffer->ring);
    return failure;
}

static uint64_t bytes_per_millisecond(const struct perf_setup *setup)
{
    /* The fastest samples have no copy, but the same room lets their ring outlast a stall of some seconds. */
    uint64_t size = SAMPLE_SIZE + REGISTERS_SIZE + setup->stack_size + (setup->with_stacks ? CHAIN_SIZE : 0);
    uint64_t for_look_ahead = setup->has_look_ahead_event ? LOOK_AHEAD_COPY * MILLISECOND / LOOK_AHEAD_PERIOD : 0;
    return MAX(setup->frequency * size * setup->events.all.count / 1000 + for_look_ahead, 1);
}

uint64_t perf_setup_fill_time(const struct perf_setup *setup)
{
    return setup->ring_size * MILLISECOND / bytes_per_millisecond(setup);
}

static void map_switch_rings(struct perf_setup *setup, size_t size)
{
    if (!setup->has_switch_samples || !map_rings_of_size(setup, true, MIN(size, SWITCH_RING_SIZE)))
        return;
    size_t first = setup->descriptors.count;
    while (first && setup->descriptors.items[first - 1].role == ROLE_SWITCH_SAMPLES)
        first--;
    close_from(setup, first);
    setup->has_switch_samples = false;
}

static struct error *map_rings(struct perf_setup *setup)
{
    size_t size = USUAL_RING_SIZE;
    uint64_t wanted =
        bytes_per_millisecond(setup) * (setup->with_stacks ? WANTED_MILLISECONDS_OF_STACKS : WANTED_MILLISECONDS);
    while (size < wanted && size < LARGEST_RING_SIZE && 2 * size * setup->buffers.count <= ALL_RINGS_SIZE)
        size *= 2;
    while (setup->is_by_thread && size > SMALLEST_THREAD_RING && size * setup->buffers.count > ALL_RINGS_SIZE / 2)
        size /= 2;
    int failure;
    while ((failure = map_rings_of_size(setup, false, size)) && size > (size_t)getpagesize())
        size /= 2;
    if (failure)
        return error_advice(error_system(failure, "cannot map the sample buffers"),
                            failure == EPERM
                                ? "this user's locked memory is used up, so end other profilers, or raise ulimit -l"
                                : "free some memory, or raise the limit on it (ulimit -v)");
    setup->ring_size = size;
    map_switch_rings(setup, size);
    return join_rings(setup, 0);
}

static struct error *open_with_stack_size(struct perf_setup *setup, const struct target *target)
{
    close_all(setup);
    setup->sampled_events.count = 0;
    vector_each (event, &setup->events.all)
        for (size_t i = 0; i < event->encoding_count; i++)
            vector_push(&setup->sampled_events, sampled_event_for(setup, event, &event->encodings[i]));
    TRY(target_open_on_threads(target, open_all, close_all, setup, &setup->may_have_missed_threads));
    return map_rings(setup);
}

static void list_cpus(struct perf_setup *setup)
{
    AUTO_FREE char *online = file_text("/sys/devices/system/cpu/online");
    long configured = sysconf(_SC_NPROCESSORS_CONF);
    for (int number = 0; number < CPU_LIMIT; number++)
        if (online ? cpu_list_has(online, number) : number < configured)
            vector_push(&setup->buffers, {.cpu = number, .ring_fd = -1});
    for (size_t i = 0, count = setup->buffers.count; setup->with_stacks && i < count; i++)
        vector_push(&setup->buffers,
                    {.cpu = setup->buffers.items[i].cpu, .ring_fd = -1, .is_for_switch_samples = true});
}

/* Rings by CPU see each new thread from its start, and need less locked memory unless the CPUs are many. */
static bool needs_rings_by_thread(const struct perf_setup *setup, const struct target *target)
{
    AUTO(vector_free) thread_list threads = {0};
    if (target->is_attached)
        process_list_threads(target->pid, &threads);
    vector_each (event, &setup->events.all)
        if (event->encodings->needs_cpu)
            return false;
    size_t cpus = setup->buffers.count / (1 + setup->with_stacks), events = setup->events.all.count;
    size_t optional = 1 + (size_t)setup->wants_look_ahead_event + setup->with_stacks;
    size_t pairs = threads.count * cpus, allowed = MIN((size_t)descriptor_allowance(), DESCRIPTOR_LIMIT);
    if (threads.count <= THREADS_PER_CPU * cpus)
        return cpus > 1 && pairs * (events + optional) + threads.count > allowed;
    return cpus > THREADS_PER_CPU && pairs * events > allowed;
}

struct error *perf_setup_open(struct perf_setup *setup, const struct sampling *sampling, const struct target *target)
{
    setup->at_exec = !target->is_attached;
    setup->with_stacks = sampling->with_stacks;
    setup->register_mask = register_mask_of_host();
    setup->stack_size = sampling->with_stacks ? LARGEST_COPY : SMALLEST_COPY;
    TRY(machine_events_add(&setup->events, sampling->events));
    TRY(settle_frequency(setup, sampling->frequency));
    vector_each (event, &setup->events.all) {
        if (!event->encoding_count)
            return error_context(perf_failure_explain(event, ENOENT), "cannot sample \"%s\"", event->name);
        setup->has_hardware_event |= event->is_hardware;
        if (event->period || !event->is_time)
            setup->stack_size =
                MIN(setup->stack_size, event->is_hardware && !event->period ? LARGEST_COPY : BURST_COPY);
    }
    const struct event *first = setup->events.all.items;
    bool samples_serve = setup->stack_size == LARGEST_COPY && first->is_time && !first->frequency;
    setup->wants_look_ahead_event = !sampling->without_look_ahead && !samples_serve;
    list_cpus(setup);
    setup->is_by_thread = needs_rings_by_thread(setup, target);
    TRY(open_with_stack_size(setup, target));
    /* How much memory this user may lock shows only by trying. */
    uint32_t tried = setup->stack_size;
    while (setup->stack_size >= 2 * SMALLEST_COPY && perf_setup_fill_time(setup) < LEAST_MILLISECONDS * MILLISECOND)
        setup->stack_size = setup->stack_size / 2 / STACK_WORD * STACK_WORD;
    /* A ring that one of its snapshots could fill must be left to the samples. */
    bool is_too_small = setup->has_look_ahead_event && setup->ring_size < 4 * (size_t)LOOK_AHEAD_COPY;
    setup->wants_look_ahead_event &= !is_too_small;
    return setup->stack_size == tried && !is_too_small ? NULL : open_with_stack_size(setup, target);
}

static bool map_thread_rings(struct perf_setup *setup, pid_t thread)
{
    vector_each (buffer, &setup->buffers) {
        size_t size = buffer->is_for_switch_samples ? MIN(setup->ring_size, SWITCH_RING_SIZE) : setup->ring_size;
        while (buffer->thread == thread && buffer->ring_fd >= 0 && perf_ring_map(&buffer->ring, buffer->ring_fd, size))
            if ((size /= 2) < (size_t)getpagesize())
                return false;
    }
    return true;
}

bool perf_setup_add_thread(struct perf_setup *setup, pid_t thread)
{
    size_t first = setup->descriptors.count;
    add_thread_buffer(setup, thread, false);
    if (setup->has_switch_samples)
        add_thread_buffer(setup, thread, true);
    thread_list threads = {.items = &thread, .count = 1};
    AUTO_POINTER(error_free) struct error *error = open_in_thread(setup, thread);
    bool is_open = !error && setup->descriptors.count > first &&
                   vector_last(&setup->descriptors)->fd <= descriptor_allowance() &&
                   (!setup->has_switch_records || open_optional(setup, &threads, ROLE_SWITCH_RECORDS)) &&
                   (!setup->has_look_ahead_event || open_optional(setup, &threads, ROLE_LOOK_AHEAD)) &&
                   (!setup->has_switch_samples || open_optional(setup, &threads, ROLE_SWITCH_SAMPLES)) &&
                   map_thread_rings(setup, thread) && !(error = join_rings(setup, first));
    if (!is_open)
        close_from(setup, first);
    vector_each (buffer, &setup->buffers)
        if (buffer->ring_fd < 0)
            buffer->thread = 0;
    return is_open;
}

bool perf_setup_has_thread(const struct perf_setup *setup, pid_t thread)
{
    vector_each (buffer, &setup->buffers)
        if (serves(buffer, thread, false))
            return true;
    return false;
}

void perf_setup_close_spent(struct perf_setup *setup)
{
    size_t kept = 0;
    vector_each (descriptor, &setup->descriptors) {
        if (setup->buffers.items[descriptor->buffer_index].is_spent) {
            close_descriptor(setup, descriptor);
            continue;
        }
        setup->descriptors.items[kept++] = *descriptor;
        if (descriptor->role != ROLE_CLOCK)
            map_set(&setup->descriptors_by_id, descriptor->kernel_id, 0, kept);
    }
    setup->descriptors.count = kept;
    vector_each (buffer, &setup->buffers)
        if (buffer->is_spent)
            *buffer = (struct perf_buffer){.cpu = -1, .ring_fd = -1};
}

const struct perf_descriptor *perf_setup_find(const struct perf_setup *setup, uint64_t kernel_id)
{
    static const struct perf_descriptor unknown = {.role = ROLE_MAPPINGS, .sample_type = SAMPLE_FIELDS};
    uint64_t number = map_get(&setup->descriptors_by_id, kernel_id, 0);
    return number ? &setup->descriptors.items[number - 1] : &unknown;
}

void perf_setup_enable(const struct perf_setup *setup, enum descriptor_role role, bool is_on)
{
    vector_each (descriptor, &setup->descriptors)
        if (descriptor->role == role)
            ioctl(descriptor->fd, is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void perf_setup_close(struct perf_setup *setup)
{
    close_all(setup);
    vector_free(&setup->buffers);
    vector_free(&setup->descriptors);
    vector_free(&setup->sampled_events);
    map_free(&setup->descriptors_by_id);
    event_set_free(&setup->events);
    *setup = (struct perf_setup){0};
}
