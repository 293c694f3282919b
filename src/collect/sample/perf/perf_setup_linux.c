#include "collect/sample/perf/perf_setup.h"

#include "base/clock.h"
#include "base/file.h"
#include "collect/events/pmu.h"
#include "isa/isa.h"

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

/* These are the bits of x86's asm/perf_regs.h. */
enum { X86_REGISTER_BP = 1 << 6, X86_REGISTER_SP = 1 << 7, X86_REGISTER_IP = 1 << 8 };

/* SAMPLE_STACK_SIZE is roughly what a stack adds to a sample in the ring. */
enum { STACK_COPY_SIZE = 2048, SAMPLE_STACK_SIZE = 2560 };

static void request_stacks(struct perf_event_attr *attributes)
{
    attributes->sample_type |= PERF_SAMPLE_CALLCHAIN;
    /* Without this, a plain user is refused. */
    attributes->exclude_callchain_kernel = attributes->exclude_kernel;
    /* The registers and the copy of the stack are for stack repair. */
    if (!stack_repair_suits_host())
        return;
    attributes->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes->sample_regs_user = X86_REGISTER_BP | X86_REGISTER_SP | X86_REGISTER_IP;
    attributes->sample_stack_user = STACK_COPY_SIZE;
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
    if (setup->with_stacks)
        request_stacks(attributes);
    attributes->read_format = PERF_FORMAT_LOST;
    attributes->sample_id_all = attributes->use_clockid = attributes->build_id = 1;
    attributes->clockid = CLOCK_MONOTONIC;
    attributes->precise_ip = event->is_hardware ? 3 : 0;
    if (event->is_hardware && event->modifiers.precision && !event->modifiers.most_precise)
        attributes->precise_ip = (unsigned)event->modifiers.precision & 3;
    return sampled;
}

/* Returns the descriptor of this event's group leader, among those from `first` on, or -1. */
static int group_of(const struct perf_setup *setup, const struct sampled_event *sampled, size_t first)
{
    const struct event *leader = &setup->events.all.items[sampled->request.event->leader];
    for (size_t i = first; i < setup->descriptors.count; i++)
        if (setup->sampled_events.items[setup->descriptors.items[i].event_id].request.event == leader)
            return setup->descriptors.items[i].fd;
    return -1;
}

/* `first` is where the descriptors of this thread and CPU begin. */
static struct error *open_event(struct perf_setup *setup, struct sampled_event *sampled, uint16_t number, pid_t thread,
                                size_t cpu_index, size_t first)
{
    struct perf_cpu *cpu = &setup->cpus.items[cpu_index];
    struct perf_event_attr *attributes = &sampled->request.attributes;
    /* The first event also reports mappings, names, forks and exits. */
    attributes->mmap = attributes->mmap2 = attributes->comm = attributes->comm_exec = attributes->task =
        setup->descriptors.count == first;
    int fd = perf_request_open(&sampled->request, thread, cpu->number, group_of(setup, sampled, first));
    if (fd == -ESRCH)
        return NULL;
    if (fd < 0)
        return error_context(perf_failure_explain(sampled->request.event, -fd), "cannot sample \"%s\"",
                             sampled->request.event->name);
    struct perf_descriptor descriptor = {.fd = fd, .event_id = number, .cpu_index = cpu_index};
    ioctl(fd, PERF_EVENT_IOC_ID, &descriptor.kernel_id);
    vector_push(&setup->descriptors, descriptor);
    cpu->ring_fd = cpu->ring_fd < 0 ? fd : cpu->ring_fd;
    return NULL;
}

static struct error *open_on_cpu(struct perf_setup *setup, pid_t thread, size_t cpu_index)
{
    size_t first = setup->descriptors.count;
    vector_each (sampled, &setup->sampled_events)
        if (!sampled->encoding->cpus || cpu_list_has(sampled->encoding->cpus, setup->cpus.items[cpu_index].number))
            TRY(open_event(setup, sampled, (uint16_t)(sampled - setup->sampled_events.items), thread, cpu_index,
                           first));
    if (setup->descriptors.count > first)
        return NULL;
    /* A CPU that has none of the events may still be where the program maps its code. */
    static const struct event watcher = {.name = "dummy", .modifiers.user = true};
    static const struct event_encoding dummy = {.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_DUMMY}};
    struct sampled_event sampled = sampled_event_for(setup, &watcher, &dummy);
    return open_event(setup, &sampled, 0, thread, cpu_index, first);
}

static int map_rings_of_size(struct perf_setup *setup, size_t size)
{
    int failure = 0;
    vector_each (cpu, &setup->cpus)
        failure = failure || cpu->ring_fd < 0 ? failure : perf_ring_map(&cpu->ring, cpu->ring_fd, size);
    if (failure)
        vector_each (cpu, &setup->cpus)
            perf_ring_unmap(&cpu->ring);
    return failure;
}

static struct error *map_rings(struct perf_setup *setup)
{
    size_t sample_size = SAMPLE_SIZE + (setup->with_stacks ? SAMPLE_STACK_SIZE : 0);
    size_t size = USUAL_RING_SIZE, second_of_samples = setup->frequency * sample_size * setup->events.all.count;
    while (size < second_of_samples && size < LARGEST_RING_SIZE)
        size *= 2;
    int failure;
    while ((failure = map_rings_of_size(setup, size)) && size > (size_t)getpagesize())
        size /= 2;
    if (failure)
        return error_advice(error_system(failure, "cannot map the sample buffers"),
                            failure == EPERM
                                ? "this user's locked memory is used up, so end other profilers, or raise ulimit -l"
                                : "free some memory, or raise the limit on it (ulimit -v)");
    vector_each (descriptor, &setup->descriptors) {
        int ring_fd = setup->cpus.items[descriptor->cpu_index].ring_fd;
        if (descriptor->fd != ring_fd && ioctl(descriptor->fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd))
            return error_system(errno, "cannot put these events into one buffer");
    }
    return NULL;
}

static struct error *open_all(void *context, const thread_list *threads)
{
    struct perf_setup *setup = context;
    vector_each (thread, threads)
        for (size_t i = 0; i < setup->cpus.count; i++)
            TRY(open_on_cpu(setup, *thread, i));
    return NULL;
}

static void close_all(void *context)
{
    struct perf_setup *setup = context;
    vector_each (cpu, &setup->cpus) {
        perf_ring_unmap(&cpu->ring);
        cpu->ring_fd = -1;
    }
    vector_each (descriptor, &setup->descriptors)
        file_close(&descriptor->fd);
    setup->descriptors.count = 0;
}

struct error *perf_setup_open(struct perf_setup *setup, const struct sampling *sampling, const struct target *target)
{
    setup->at_exec = !target->is_attached;
    setup->with_stacks = sampling->with_stacks;
    TRY(event_set_add(&setup->events, sampling->events, "/sys"));
    TRY(settle_frequency(setup, sampling->frequency));
    vector_each (event, &setup->events.all) {
        if (!event->encoding_count)
            return error_context(perf_failure_explain(event, ENOENT), "cannot sample \"%s\"", event->name);
        for (size_t i = 0; i < event->encoding_count; i++)
            vector_push(&setup->sampled_events, sampled_event_for(setup, event, &event->encodings[i]));
    }
    AUTO_FREE char *online = file_text("/sys/devices/system/cpu/online");
    long configured = sysconf(_SC_NPROCESSORS_CONF);
    for (int number = 0; number < CPU_LIMIT; number++)
        if (online ? cpu_list_has(online, number) : number < configured)
            vector_push(&setup->cpus, {.number = number, .ring_fd = -1});
    TRY(target_open_on_threads(target, open_all, close_all, setup, &setup->may_have_missed_threads));
    return map_rings(setup);
}

void perf_setup_close(struct perf_setup *setup)
{
    close_all(setup);
    vector_free(&setup->cpus);
    vector_free(&setup->descriptors);
    vector_free(&setup->sampled_events);
    event_set_free(&setup->events);
}
