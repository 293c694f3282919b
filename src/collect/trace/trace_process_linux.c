#include "collect/trace/trace_process.h"

#include "base/clock.h"
#include "base/file.h"
#include "capture/os/mapped_elf.h"
#include "capture/os/system.h"

#include <sys/syscall.h>
#include <unistd.h>

int trace_process_open(uint32_t pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

void trace_process_children(uint32_t pid, thread_list *children)
{
    AUTO(vector_free) thread_list threads = {0};
    process_list_threads((pid_t)pid, &threads);
    vector_each (thread, &threads) {
        AUTO_FREE char *text = file_text("/proc/%u/task/%d/children", pid, *thread);
        unsigned long child;
        for (char *at = text; at && (child = strtoul(at, &at, 10));)
            vector_push(children, (pid_t)child);
    }
}

struct mapped_file_search {
    struct trace_files *files;
    trace_file_list *mapped;
};

static void add_mapped_file(void *context, const struct mapping_event *mapping)
{
    const struct mapped_file_search *search = context;
    if (*mapping->path != '/' || !mapping->inode)
        return;
    AUTO_POINTER(elf_file_free) struct elf_file *file = NULL;
    error_free(mapped_elf_open(mapping, mapping->path, &file));
    struct trace_file *found = trace_files_add(search->files, file, mapping->path);
    if (found)
        vector_push(search->mapped, found);
}

void trace_process_files(uint32_t pid, struct trace_files *files, trace_file_list *mapped)
{
    system_visit_mappings(pid, clock_now(), add_mapped_file,
                          &(struct mapped_file_search){.files = files, .mapped = mapped});
}
