#include "collect/trace_process.h"

#include "base/clock.h"
#include "base/file.h"
#include "capture/system.h"

#include <dirent.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

int trace_process_open(uint32_t pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

struct error *trace_process_check(uint32_t pid)
{
    AUTO_CLOSE int process = trace_process_open(pid);
    if (process < 0 && errno == ESRCH)
        return error_new("there is no process %u; check the pid with ps", pid);
    if (process < 0 && (errno == EINVAL || errno == ENOENT))
        return error_new("%u is a thread; give the pid of its process", pid);
    AUTO_FREE char *path = string_format("/proc/%u/maps", pid);
    AUTO_CLOSE int maps = process < 0 ? -1 : file_open_regular(path);
    if (maps < 0)
        return error_advice(error_system(errno, "cannot look into process %u", pid), "run hotasm as root");
    return NULL;
}

void trace_process_threads(uint32_t pid, pid_list *threads)
{
    AUTO_FREE char *path = string_format("/proc/%u/task", pid);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (*entry->d_name != '.')
            vector_push(threads, (uint32_t)strtoul(entry->d_name, NULL, 10));
    closedir(folder);
}

void trace_process_children(uint32_t pid, pid_list *children)
{
    AUTO(vector_free) pid_list threads = {0};
    trace_process_threads(pid, &threads);
    vector_each (thread, &threads) {
        AUTO_FREE char *text = file_text("/proc/%u/task/%u/children", pid, *thread);
        unsigned long child;
        for (char *at = text; at && (child = strtoul(at, &at, 10));)
            vector_push(children, (uint32_t)child);
    }
}

/* "START-END r-xp OFFSET DEVICE INODE PATH". True for a file that may run. */
static bool parse_mapping(char *line, struct mapping_event *mapping)
{
    mapping->address = strtoull(line, &line, 16);
    mapping->size = strtoull(line + (*line == '-'), &line, 16) - mapping->address;
    if (strlen(line) < 5 || line[3] != 'x')
        return false;
    mapping->file_offset = strtoull(line + 5, &line, 16);
    line += strspn(line, " ");
    mapping->inode = strtoull(line + strcspn(line, " "), &line, 10);
    mapping->path = line + strspn(line, " ");
    return *mapping->path == '/';
}

void trace_process_files(uint32_t pid, struct trace_files *files, trace_file_list *mapped)
{
    AUTO_FREE char *maps = file_text("/proc/%u/maps", pid);
    char *rest;
    for (char *line = maps ? strtok_r(maps, "\n", &rest) : NULL; line; line = strtok_r(NULL, "\n", &rest)) {
        struct mapping_event mapping = {.time = clock_now(), .pid = pid};
        if (!parse_mapping(line, &mapping))
            continue;
        AUTO_POINTER(elf_file_free) struct elf_file *file = NULL;
        error_free(system_open_mapped_file(&mapping, mapping.path, &file));
        struct trace_file *found = trace_files_add(files, file, mapping.path);
        if (found)
            vector_push(mapped, found);
    }
}
