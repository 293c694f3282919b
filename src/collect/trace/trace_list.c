#include "collect/trace/trace_list.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/elf/likely_files.h"
#include "collect/runtimes/runtime_mono.h"
#include "collect/trace/trace_process.h"

#include <errno.h>

static bool is_mono(const char *path)
{
    return text_equal(path_base(path), "mono") || text_starts_with(path_base(path), "mono-sgen") ||
           text_equal(path_base(path), "mono-boehm");
}

struct error *trace_list_file(const char *name, struct trace_files *files)
{
    AUTO(likely_files_free) struct likely_files likely = {0};
    likely_files_add(&likely, name);
    if (!likely.paths.count)
        return error_new("cannot find \"%s\"; give the path of a program or a library", name);
    const char *path = likely.paths.items[0];
    int fd = file_open_regular(path);
    if (fd < 0 && errno != EINVAL)
        return error_system(errno, "cannot read \"%s\"", name);
    AUTO_POINTER(elf_file_free) struct elf_file *file = elf_file_from_fd(fd);
    if (!file && likely.paths.count == 1)
        return error_new("\"%s\" is not an ELF file; name a program or a library, such as the runtime that runs it",
                         name);
    trace_files_add_likely(files, name);
    AUTO_FREE char *module = is_mono(path) ? mono_module_path() : NULL;
    if (module)
        trace_files_add_likely(files, module);
    return NULL;
}

struct error *trace_list_process(uint32_t pid, struct trace_files *files)
{
    struct process_status status;
    TRY(process_check((pid_t)pid, &status));
    AUTO(vector_free) trace_file_list mapped = {0};
    trace_process_files(pid, files, &mapped);
    return NULL;
}
