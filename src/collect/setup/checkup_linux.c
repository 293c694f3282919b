#include "collect/setup/checkup.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/kernel/kallsyms.h"
#include "capture/kernel/kernel.h"
#include "collect/events/perf_open.h"
#include "collect/events/vendor_events.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"

static bool has_capability(int number)
{
    struct __user_cap_data_struct data[2] = {0};
    syscall(SYS_capget, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3}, data);
    return data[number / 32].effective >> number % 32 & 1;
}

/* On ourselves, and never enabled. Returns 0 or an errno. */
static int try_event(uint32_t type, struct event_modifiers modifiers)
{
    struct event event = {.modifiers = modifiers, .is_hardware = type == PERF_TYPE_HARDWARE};
    struct perf_request request = perf_request_for(&event, &(struct event_encoding){type}, true);
    request.attributes.sample_period = 1000000;
    AUTO_CLOSE int fd = perf_request_open(&request, 0, -1, -1);
    return fd < 0 ? -fd : 0;
}

static void check_perf(struct checkup *checkup)
{
    int user = try_event(PERF_TYPE_SOFTWARE, (struct event_modifiers){.user = true});
    bool is_paranoid = user == EACCES && file_number(PARANOID, 2) > 2;
    const char *allow = is_paranoid ? "sudo sysctl kernel.perf_event_paranoid=2" : "docker run --cap-add PERFMON ...";
    if (user)
        checkup_lacking(
            checkup, "perf-sampler",
            arena_format(checkup->arena, "perf_event_open is refused (%s), %s", strerror(user),
                         is_paranoid ? "by kernel.perf_event_paranoid" : "as by a container's seccomp filter"),
            allow);
    else
        checkup_found(
            checkup, "perf-sampler",
            arena_format(
                checkup->arena, "up to %s Hz",
                text_count((uint64_t)file_number("/proc/sys/kernel/perf_event_max_sample_rate", 100000)).text));

    if (user)
        checkup_lacking(checkup, "hardware-counters", "they need perf events", allow);
    else if (try_event(PERF_TYPE_HARDWARE, (struct event_modifiers){.user = true}))
        checkup_lacking(checkup, "hardware-counters",
                        "this machine has none, so cpu-clock is sampled; a VM needs its host to pass the PMU through",
                        "qemu-system-x86_64 -enable-kvm -cpu host,pmu=on ...");
    else
        checkup_found(checkup, "hardware-counters", "cycles can be sampled; \"hotasm stat --list\" shows the rest");

    if (user)
        checkup_lacking(checkup, "kernel-samples", "they need perf events", allow);
    else if (try_event(PERF_TYPE_SOFTWARE, (struct event_modifiers){.kernel = true}))
        checkup_lacking(checkup, "kernel-samples", "this user may not sample the kernel; root may",
                        "sudo sysctl kernel.perf_event_paranoid=1");
    else
        checkup_found(checkup, "kernel-samples", "time in the kernel is sampled");
}

static void check_timer(struct checkup *checkup)
{
    timer_t timer;
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &(struct sigevent){.sigev_notify = SIGEV_NONE}, &timer)) {
        checkup_lacking(checkup, "timer-sampler", "CPU-time timers cannot be created", "ulimit -i 10000");
        return;
    }
    timer_delete(timer);
    checkup_file(checkup, "timer-sampler", "lib/hotasm", "libhotasm-timer.so", "./dev build");
}

static void check_kernel(struct checkup *checkup)
{
    AUTO(kallsyms_close) struct kallsyms kallsyms;
    kallsyms_open(&kallsyms, "/proc/kallsyms");
    kallsyms_find(&kallsyms, UINT64_MAX);
    if (kallsyms.symbols.count)
        checkup_found(checkup, "kernel-symbols", "from /proc/kallsyms");
    else
        checkup_lacking(checkup, "kernel-symbols", "/proc/kallsyms hides its addresses from this user",
                        "sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1");

    struct utsname system = {0};
    uname(&system);
    AUTO_FREE char *image = kernel_image_path("");
    AUTO_CLOSE int core = file_open_regular("/proc/kcore");
    if (core >= 0 || image)
        checkup_found(checkup, "kernel-bytes",
                      arena_format(checkup->arena, "from %s", core >= 0 ? "/proc/kcore" : image));
    else
        checkup_lacking(checkup, "kernel-bytes",
                        access("/proc/kcore", F_OK) == 0
                            ? "only root may read /proc/kcore, and there is no vmlinux of this build"
                            : "there is neither /proc/kcore nor a vmlinux of this build",
                        arena_format(checkup->arena, "sudo apt-get install linux-image-%s-dbg", system.release));
}

static void check_probes(struct checkup *checkup)
{
    if (access("/sys/bus/event_source/devices/uprobe", F_OK))
        checkup_lacking(checkup, "probes", "this kernel was built without CONFIG_UPROBE_EVENTS",
                        "sudo apt-get install linux-image-amd64");
    else if (!has_capability(CAP_SYS_ADMIN))
        checkup_lacking(checkup, "probes", "USDT probes need root, or CAP_SYS_ADMIN in a container",
                        geteuid() ? "sudo hotasm trace ..." : "docker run --cap-add SYS_ADMIN ...");
    else if (try_event(PERF_TYPE_SOFTWARE, (struct event_modifiers){.user = true}) ||
             (syscall(SYS_bpf, -1, NULL, 0) < 0 && (errno == EPERM || errno == ENOSYS)))
        checkup_lacking(checkup, "probes", "bpf or perf_event_open is refused",
                        "docker run --security-opt seccomp=unconfined ...");
    else
        checkup_found(checkup, "probes", "uprobes and BPF are available");
}

static void check_access(struct checkup *checkup)
{
    if (file_number("/proc/sys/kernel/yama/ptrace_scope", 0) > 0 && !has_capability(CAP_SYS_PTRACE))
        checkup_lacking(checkup, "attach",
                        "-p works, but may not read the process's memory, so calls in JIT code may show stale targets",
                        "sudo sysctl kernel.yama.ptrace_scope=0");
    else
        checkup_found(checkup, "attach",
                      has_capability(CAP_SYS_PTRACE) ? "to any process" : "to this user's processes");
}

static void check_vendor_events(struct checkup *checkup)
{
    struct event_encoding unused;
    if (vendor_event_find("-", &unused) == VENDOR_NO_LIBRARY)
        checkup_lacking(checkup, "vendor-events", "the event names in processor manuals need libpfm4",
                        "sudo apt-get install libpfm4");
    else
        checkup_found(checkup, "vendor-events", "by libpfm4");
}

void checkup_system(struct checkup *checkup)
{
    static void (*const checks[])(struct checkup *) = {check_perf,   check_timer,  check_kernel,
                                                       check_probes, check_access, check_vendor_events};
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        checks[i](checkup);
}

const char *checkup_how_to_install(struct checkup *checkup, struct package package)
{
    return package.debian ? arena_format(checkup->arena, "sudo apt-get install %s", package.debian)
                          : arena_format(checkup->arena, "micromamba install -c conda-forge %s", package.conda);
}
