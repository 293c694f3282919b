#include "collect/events/perf_open.h"

#include "base/file.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

struct perf_request perf_request_for(const struct event *event, const struct event_encoding *encoding, bool at_exec)
{
    const struct event_modifiers *only = &event->modifiers;
    bool restricted = only->user || only->kernel || only->hypervisor;
    return (struct perf_request){
        .event = event,
        .attributes =
            {
                .size = sizeof(struct perf_event_attr),
                .type = encoding->type,
                .config = encoding->config[0],
                .config1 = encoding->config[1],
                .config2 = encoding->config[2],
                .inherit = 1,
                .disabled = at_exec,
                .enable_on_exec = at_exec,
                .exclude_user = restricted && !only->user,
                .exclude_kernel = restricted && !only->kernel,
                .exclude_hv = restricted && !only->hypervisor,
                .exclude_guest = event->is_hardware,
            },
    };
}

static int try_open(const struct perf_event_attr *attributes, pid_t task, int cpu, int group)
{
    long fd = syscall(SYS_perf_event_open, attributes, task, cpu, group, PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? -errno : (int)fd;
}

/* Older kernels and some PMUs reject one or another of these, and EINVAL does not say which. */
static int try_without_extras(struct perf_event_attr *attributes, pid_t task, int cpu, int group)
{
    int fd = try_open(attributes, task, cpu, group);
    for (int dropped = 1; dropped < 8 && (fd == -EINVAL || fd == -EOPNOTSUPP); dropped++) {
        struct perf_event_attr plainer = *attributes;
        plainer.read_format &= dropped & 1 ? ~(uint64_t)PERF_FORMAT_LOST : UINT64_MAX;
        plainer.build_id &= !(dropped & 2);
        plainer.exclude_guest &= !(dropped & 4);
        int retried = try_open(&plainer, task, cpu, group);
        if (retried >= 0)
            *attributes = plainer;
        if (retried >= 0 || retried == -EACCES)
            fd = retried;
    }
    return fd;
}

static int try_each_precision(struct perf_request *request, pid_t task, int cpu, int group)
{
    struct perf_event_attr attributes = request->attributes;
    int fd;
    while ((fd = try_without_extras(&attributes, task, cpu, group)) < 0 && attributes.precise_ip &&
           (int)attributes.precise_ip > request->event->modifiers.precision)
        attributes.precise_ip--;
    if (fd >= 0)
        request->attributes = attributes;
    return fd;
}

static int try_each_mode(struct perf_request *request, pid_t task, int cpu, int group)
{
    int fd = try_each_precision(request, task, cpu, group);
    const struct event *event = request->event;
    if ((fd != -EACCES && fd != -EPERM) || request->attributes.exclude_kernel || event->modifiers.kernel ||
        event->happens_in_kernel)
        return fd;
    request->attributes.exclude_kernel = request->attributes.exclude_hv = request->kernel_refused = true;
    request->attributes.exclude_callchain_kernel = true;
    return try_each_precision(request, task, cpu, group);
}

int perf_request_open(struct perf_request *request, pid_t task, int cpu, int group)
{
    int fd = try_each_mode(request, task, cpu, group);
    struct perf_request alone = *request;
    alone.attributes.disabled = 1;
    AUTO_CLOSE int lone_fd = fd == -EINVAL && group >= 0 ? try_each_mode(&alone, task, cpu, -1) : -1;
    request->group_refused = lone_fd >= 0;
    return fd;
}

unsigned perf_level_wanted(const struct event *event, const struct event_encoding *encoding)
{
    if (!event->is_hardware)
        return 0;
    /* IBS would take a leader, and then refuse every member. */
    if (event->modifiers.most_precise && !(encoding->is_precise_by_ibs && event->is_in_group))
        return 3;
    return (unsigned)event->modifiers.precision;
}

bool perf_failure_is_unsupported(int number)
{
    return number == ENOENT || number == EOPNOTSUPP || number == ENODEV || number == EINVAL || number == ENXIO;
}

static bool has_hardware_counters(void)
{
    struct perf_event_attr cycles = {.size = sizeof cycles, .disabled = 1, .exclude_kernel = 1};
    AUTO_CLOSE int fd = try_open(&cycles, 0, -1, -1);
    return fd != -ENOENT;
}

struct perf_reason perf_failure_reason(const struct event *event, int number)
{
    static const char see_list[] = "\"hotasm stat --list\" shows what it has";
    long long paranoid = file_number("/proc/sys/kernel/perf_event_paranoid", 2);
    if (perf_failure_is_unsupported(number) && event->is_hardware && !has_hardware_counters())
        return (struct perf_reason){.cause = "this machine has no hardware counters",
                                    .alternative = "use -e cpu-clock"};
    if (perf_failure_is_unsupported(number) && event->modifiers.precision && event->encodings->is_precise_by_ibs)
        return (struct perf_reason){.cause = "AMD's processors are precise only through IBS, which takes cycles:p or "
                                             "cycles:pp, with the kernel included and so as root",
                                    .alternative = "leave out the p"};
    if (perf_failure_is_unsupported(number))
        return (struct perf_reason){.cause = event->modifiers.precision
                                                 ? "this machine does not support it at this precision"
                                                 : "this machine does not support it",
                                    .alternative = see_list};
    /* The levels above 2 are Debian's, whose check does not accept CAP_PERFMON. */
    if (number == EACCES && geteuid() == 0 && paranoid > 2)
        return (struct perf_reason){.cause =
                                        "root lacks CAP_SYS_ADMIN here, which this system demands for perf events; "
                                        "start the container with --cap-add SYS_ADMIN, or on the host: sudo sysctl "
                                        "kernel.perf_event_paranoid=2"};
    if (number == EACCES && geteuid() == 0)
        return (struct perf_reason){.cause = "root lacks CAP_PERFMON here; start the container with --cap-add PERFMON"};
    if (number == EACCES && paranoid == 2 && (event->modifiers.kernel || event->happens_in_kernel))
        return (struct perf_reason){
            .cause = "this user may not measure the kernel; run as root, or: sudo sysctl kernel.perf_event_paranoid=1"};
    if (number == EACCES && paranoid > 2)
        return (struct perf_reason){.cause =
                                        "this system forbids perf events to plain users; run as root, or: sudo sysctl "
                                        "kernel.perf_event_paranoid=2"};
    if (number == ENOSYS)
        return (struct perf_reason){.cause =
                                        "perf_event_open is missing: this kernel or sandbox has none, or a container's "
                                        "filter hides it, which --cap-add PERFMON may lift"};
    if (number == EPERM && paranoid > 2)
        return (struct perf_reason){.cause = "perf_event_open is refused, as it is by default in containers; start the "
                                             "container with --cap-add SYS_ADMIN, which this system demands"};
    if (number == EACCES || number == EPERM)
        return (struct perf_reason){.cause = "perf_event_open is refused, as it is by default in containers; start the "
                                             "container with --cap-add PERFMON"};
    return (struct perf_reason){.cause = strerror(number),
                                .alternative = number == EMFILE ? "raise the open file limit (ulimit -n)" : NULL};
}

struct error *perf_failure_explain(const struct event *event, int number)
{
    struct perf_reason reason = perf_failure_reason(event, number);
    struct error *error =
        reason.alternative ? error_new("%s; %s", reason.cause, reason.alternative) : error_new("%s", reason.cause);
    error->number = number;
    return error;
}
