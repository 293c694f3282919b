#include "collect/setup/platform_checks.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/kernel/kallsyms.h"
#include "capture/kernel/kernel.h"
#include "capture/kernel/kernel_advice.h"
#include "collect/events/perf_open.h"
#include "collect/events/pmu_trial.h"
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
    syscall(SYS_capget, &(struct __user_cap_header_struct){.version = _LINUX_CAPABILITY_VERSION_3}, data);
    return data[number / 32].effective >> number % 32 & 1;
}

/* Opens an event on hotasm itself, without enabling it. Returns 0 or an errno. */
static int try_event(struct event_modifiers modifiers)
{
    struct event event = {.modifiers = modifiers};
    struct perf_request request = perf_request_for(&event, &(struct event_encoding){.type = PERF_TYPE_SOFTWARE}, true);
    request.attributes.sample_period = 1000000;
    AUTO_CLOSE int fd = perf_request_open(&request, 0, -1, -1);
    return fd < 0 ? -fd : 0;
}

static void check_counters(struct check_list *checks)
{
    struct pmu_trial trial = pmu_trial_run(true);
    if (trial.state == PMU_WORKS)
        check_list_add_working(checks, "hardware-counters",
                               arena_format(&checks->arena,
                                            "cycles gave a sample%s; \"hotasm stat --list\" shows the rest",
                                            trial.precise_level ? ", without skid" : ""));
    else if (trial.state == PMU_REFUSED)
        check_list_add_lacking(
            checks, "hardware-counters",
            arena_format(&checks->arena, "%s, so cpu-clock is sampled", pmu_state_describe(trial.state)),
            "sudo hotasm run ...");
    else if (trial.state == PMU_IS_TAKEN)
        check_list_add_lacking(checks, "hardware-counters",
                               "all are in use, so cpu-clock is sampled; end other profilers, and the NMI watchdog",
                               "sudo sysctl kernel.nmi_watchdog=0");
    else
        check_list_add_lacking(
            checks, "hardware-counters",
            arena_format(&checks->arena, "%s, so cpu-clock is sampled; a VM needs its host to pass the PMU through",
                         trial.state == PMU_ABSENT ? "this machine has none" : pmu_state_describe(trial.state)),
            "qemu-system-x86_64 -enable-kvm -cpu host,pmu=on ...");
}

static void check_perf(struct check_list *checks)
{
    int user = try_event((struct event_modifiers){.user = true});
    bool is_paranoid = user == EACCES && file_number(PARANOID, 2) > 2;
    const char *allow = is_paranoid                    ? "sudo sysctl kernel.perf_event_paranoid=2"
                        : file_number(PARANOID, 2) > 2 ? "docker run --cap-add SYS_ADMIN ..."
                                                       : "docker run --cap-add PERFMON ...";
    if (user)
        check_list_add_lacking(
            checks, "perf-sampler",
            arena_format(&checks->arena, "perf_event_open is refused (%s), %s", strerror(user),
                         is_paranoid ? "by kernel.perf_event_paranoid" : "as by a container's seccomp filter"),
            allow);
    else
        check_list_add_working(
            checks, "perf-sampler",
            arena_format(
                &checks->arena, "up to %s Hz",
                text_count((uint64_t)file_number("/proc/sys/kernel/perf_event_max_sample_rate", 100000)).text));

    if (user)
        check_list_add_lacking(checks, "hardware-counters", "they need perf events", allow);
    else
        check_counters(checks);

    if (user)
        check_list_add_lacking(checks, "kernel-samples", "they need perf events", allow);
    else if (try_event((struct event_modifiers){.kernel = true}))
        check_list_add_lacking(checks, "kernel-samples", "this user may not sample the kernel; root may",
                               "sudo sysctl kernel.perf_event_paranoid=1");
    else
        check_list_add_working(checks, "kernel-samples", "time in the kernel is sampled");
}

static void check_timer(struct check_list *checks)
{
    timer_t timer;
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &(struct sigevent){.sigev_notify = SIGEV_NONE}, &timer)) {
        check_list_add_lacking(checks, "timer-sampler", "CPU-time timers cannot be created", "ulimit -i 10000");
        return;
    }
    timer_delete(timer);
    check_list_add_file(checks, "timer-sampler", "lib/hotasm", "libhotasm-timer.so");
}

/* The settings help only where the list is there, and merely hides its addresses from a plain user. */
static void add_hidden_symbols(struct check_list *checks)
{
    const char *advice = kernel_advice_on_symbols("");
    int length = (int)strcspn(advice, ";");
    check_list_add_lacking(checks, "kernel-symbols", arena_format(&checks->arena, "%.*s", length, advice),
                           geteuid() && strstr(advice, "hides")
                               ? "sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1"
                               : advice + length + strlen("; "));
}

static void check_kernel(struct check_list *checks)
{
    AUTO(kallsyms_close) struct kallsyms kallsyms;
    kallsyms_open(&kallsyms, "/proc/kallsyms");
    kallsyms_find(&kallsyms, UINT64_MAX);
    if (kallsyms.symbols.count)
        check_list_add_working(checks, "kernel-symbols", "from /proc/kallsyms");
    else
        add_hidden_symbols(checks);

    struct utsname system = {0};
    uname(&system);
    AUTO_FREE char *image = kernel_image_path("");
    AUTO_CLOSE int core = file_open_regular("/proc/kcore");
    if (core >= 0 || image)
        check_list_add_working(checks, "kernel-bytes",
                               arena_format(&checks->arena, "from %s", core >= 0 ? "/proc/kcore" : image));
    else
        check_list_add_lacking(checks, "kernel-bytes",
                               access("/proc/kcore", F_OK) == 0
                                   ? "only root may read /proc/kcore, and there is no vmlinux of this build"
                                   : "there is neither /proc/kcore nor a vmlinux of this build",
                               arena_format(&checks->arena, "sudo apt-get install linux-image-%s-dbg", system.release));
}

static void check_probes(struct check_list *checks)
{
    if (access("/sys/bus/event_source/devices/uprobe", F_OK))
        check_list_add_lacking(checks, "probes", "this kernel was built without CONFIG_UPROBE_EVENTS",
                               "sudo apt-get install linux-image-amd64");
    else if (!has_capability(CAP_SYS_ADMIN))
        check_list_add_lacking(checks, "probes", "USDT probes need root, or CAP_SYS_ADMIN in a container",
                               geteuid() ? "sudo hotasm trace ..." : "docker run --cap-add SYS_ADMIN ...");
    else if (try_event((struct event_modifiers){.user = true}) ||
             (syscall(SYS_bpf, -1, NULL, 0) < 0 && (errno == EPERM || errno == ENOSYS)))
        check_list_add_lacking(checks, "probes", "bpf or perf_event_open is refused",
                               "docker run --security-opt seccomp=unconfined ...");
    else
        check_list_add_working(checks, "probes", "uprobes and BPF are available");
}

static void check_access(struct check_list *checks)
{
    if (file_number("/proc/sys/kernel/yama/ptrace_scope", 0) > 0 && !has_capability(CAP_SYS_PTRACE))
        check_list_add_lacking(
            checks, "attach",
            "-p works, but may not read the process's memory, so calls in JIT code may show stale targets",
            "sudo sysctl kernel.yama.ptrace_scope=0");
    else
        check_list_add_working(checks, "attach",
                               has_capability(CAP_SYS_PTRACE) ? "to any process" : "to this user's processes");
}

static void check_vendor_events(struct check_list *checks)
{
    struct event_encoding unused;
    if (vendor_event_find("-", &unused) == VENDOR_NO_LIBRARY)
        check_list_add_lacking(checks, "vendor-events", "the event names in processor manuals need libpfm4",
                               "sudo apt-get install libpfm4");
    else
        check_list_add_working(checks, "vendor-events", "by libpfm4");
}

void platform_checks_run(struct check_list *checks)
{
    check_perf(checks);
    check_timer(checks);
    check_kernel(checks);
    check_probes(checks);
    check_access(checks);
    check_vendor_events(checks);
}

const char *platform_install_command(struct check_list *checks, struct package package)
{
    return package.debian ? arena_format(&checks->arena, "sudo apt-get install %s", package.debian)
                          : arena_format(&checks->arena, "micromamba install -c conda-forge %s", package.conda);
}
