#include "collect/trace/trace_kernel.h"

#include "base/file.h"
#include "collect/os/host.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

__asm__(".pushsection .rodata\n.balign 8\ntrace_program:\n.incbin \"" TRACE_PROGRAM
        "\"\ntrace_program_end:\n.popsection");
extern const char trace_program[] __attribute__((visibility("hidden")));
extern const char trace_program_end[] __attribute__((visibility("hidden")));

/*
 * These are BPF_TRACE_UPROBE_MULTI and its part of union bpf_attr, from Linux 6.6. Older headers and libbpf 1.1 lack
 * them.
 */
enum { ATTACH_UPROBE_MULTI = 48 };
struct multi_link_request {
    uint32_t program, target, attach_type, flags;
    uint64_t path, offsets, semaphore_offsets, cookies;
    uint32_t count, uprobe_flags, pid, padding;
};

struct trace_kernel {
    struct bpf_object *object;
    struct ring_buffer *ring;
    int program, states, sites, ring_fd;
    bool has_multi_links;
    trace_record_handler *handle;
    void *context;
};

static int link_many(const struct trace_kernel *kernel, uint32_t pid, const char *path,
                     const struct trace_uprobe *uprobes, size_t count)
{
    AUTO_FREE uint64_t *offsets = memory_zeroed(3 * count, sizeof *offsets);
    uint64_t *semaphores = offsets + count, *cookies = semaphores + count;
    for (size_t i = 0; i < count; i++) {
        offsets[i] = uprobes[i].offset;
        semaphores[i] = uprobes[i].semaphore_offset;
        cookies[i] = (uint64_t)pid << 32 | uprobes[i].site;
    }
    struct multi_link_request request = {
        .program = (uint32_t)kernel->program,
        .attach_type = ATTACH_UPROBE_MULTI,
        .path = (uintptr_t)path,
        .offsets = (uintptr_t)offsets,
        .semaphore_offsets = (uintptr_t)semaphores,
        .cookies = (uintptr_t)cookies,
        .count = (uint32_t)count,
        .pid = pid,
    };
    long link = syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof request);
    return link < 0 ? -errno : (int)link;
}

/* Never set `inherit` here: on a uprobe, it makes the program's fork and pthread_create fail. */
static int link_one(const struct trace_kernel *kernel, uint32_t pid, const char *path,
                    const struct trace_uprobe *uprobe)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = (uint32_t)file_number("/sys/bus/event_source/devices/uprobe/type", -1),
        .config = uprobe->semaphore_offset << 32,
        .uprobe_path = (uintptr_t)path,
        .probe_offset = uprobe->offset,
    };
    AUTO_CLOSE int event = (int)syscall(SYS_perf_event_open, &attributes, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return -errno;
    LIBBPF_OPTS(bpf_link_create_opts, options, .perf_event.bpf_cookie = (uint64_t)pid << 32 | uprobe->site);
    return bpf_link_create(kernel->program, event, BPF_PERF_EVENT, &options);
}

/*
 * Neither request can attach, since "/" is no regular file. A kernel that has these links says so with EBADF. Until
 * 6.10 they saw one thread only, and the fix also began to refuse a negative pid.
 */
static bool multi_links_work(const struct trace_kernel *kernel)
{
    const struct trace_uprobe nowhere = {0};
    return link_many(kernel, (uint32_t)getpid(), "/", &nowhere, 1) == -EBADF &&
           link_many(kernel, UINT32_MAX, "/", &nowhere, 1) == -EINVAL;
}

static int load(struct trace_kernel *kernel, size_t ring_size)
{
    bpf_object__close(kernel->object);
    kernel->object = bpf_object__open_mem(trace_program, (uintptr_t)trace_program_end - (uintptr_t)trace_program, NULL);
    if (!kernel->object)
        return errno;
    struct bpf_program *program = bpf_object__find_program_by_name(kernel->object, "on_probe");
    if (kernel->has_multi_links)
        bpf_program__set_expected_attach_type(program, (enum bpf_attach_type)ATTACH_UPROBE_MULTI);
    bpf_map__set_max_entries(bpf_object__find_map_by_name(kernel->object, "ring"), (uint32_t)ring_size);
    int failure = -bpf_object__load(kernel->object);
    kernel->program = bpf_program__fd(program);
    kernel->states = bpf_object__find_map_fd_by_name(kernel->object, "states");
    kernel->sites = bpf_object__find_map_fd_by_name(kernel->object, "sites");
    kernel->ring_fd = bpf_object__find_map_fd_by_name(kernel->object, "ring");
    return failure;
}

static struct error *explain(int number)
{
    if (number == EPERM || (number == EACCES && geteuid() != 0))
        return error_new(
            "tracing needs root, or the capabilities CAP_BPF and CAP_PERFMON, and the kernel refused; use "
            "sudo, or in a container, --privileged. With no privilege, \"hotasm run\" still reports the GC "
            "pauses and compilations of a JVM or Mono");
    struct error *error = error_system(number, "cannot load the BPF program that reads probes");
    return error_advice(error, number == ENOMEM ? "use a smaller --buffer"
                                                : "tracing needs Linux 6.0 or later, with BPF, BTF and uprobes; "
                                                  "HOTASM_BPF_LOG=1 shows the details");
}

static int on_record(void *context, void *data, size_t size)
{
    const struct trace_kernel *kernel = context;
    return kernel->handle(kernel->context, (struct bytes){.data = data, .size = size}) ? 0 : -EINTR;
}

struct error *trace_kernel_open(size_t ring_size, trace_record_handler *handle, void *context,
                                struct trace_kernel **opened)
{
    if (!getenv("HOTASM_BPF_LOG"))
        libbpf_set_print(NULL);
    /* Without this, libbpf may raise our limit on locked memory, which the program would inherit. */
    libbpf_set_memlock_rlim(0);
    struct trace_kernel *kernel = *opened = memory_zeroed(1, sizeof *kernel);
    *kernel =
        (struct trace_kernel){.has_multi_links = !getenv("HOTASM_PERF_UPROBES"), .handle = handle, .context = context};
    int failure = load(kernel, ring_size);
    if (kernel->has_multi_links && (failure || !multi_links_work(kernel))) {
        kernel->has_multi_links = false;
        failure = load(kernel, ring_size);
    }
    if (failure)
        return explain(failure);
    struct trace_state state = {.pid_namespace = host_pid_namespace(), .wake_level = ring_size / 4};
    if (bpf_map_update_elem(kernel->states, &(uint32_t){0}, &state, BPF_ANY))
        return explain(errno);
    kernel->ring = ring_buffer__new(kernel->ring_fd, on_record, kernel, NULL);
    return kernel->ring ? NULL : explain(errno);
}

int trace_kernel_define(struct trace_kernel *kernel, uint32_t number, const struct trace_site *site)
{
    return -bpf_map_update_elem(kernel->sites, &number, site, BPF_ANY);
}

int trace_kernel_attach(struct trace_kernel *kernel, uint32_t pid, int file, const struct trace_uprobe *uprobes,
                        size_t count, descriptors *links)
{
    /* To the kernel, 0 and -1 mean every process. */
    if (!pid || pid > INT32_MAX)
        return ESRCH;
    AUTO_FREE char *path = string_format("/proc/self/fd/%d", file);
    for (size_t done = 0; done < count; done += kernel->has_multi_links ? count : 1) {
        int link = kernel->has_multi_links ? link_many(kernel, pid, path, uprobes, count)
                                           : link_one(kernel, pid, path, &uprobes[done]);
        if (link < 0)
            return -link;
        vector_push(links, link);
    }
    return 0;
}

int trace_kernel_wakeup_fd(const struct trace_kernel *kernel)
{
    return kernel->ring_fd;
}

bool trace_kernel_consume(struct trace_kernel *kernel)
{
    return ring_buffer__consume(kernel->ring) >= 0;
}

uint64_t trace_kernel_dropped(const struct trace_kernel *kernel)
{
    struct trace_state state = {0};
    bpf_map_lookup_elem(kernel->states, &(uint32_t){0}, &state);
    return state.dropped;
}

void trace_kernel_free(struct trace_kernel *kernel)
{
    if (kernel) {
        ring_buffer__free(kernel->ring);
        bpf_object__close(kernel->object);
    }
    free(kernel);
}
