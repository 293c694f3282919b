#include "collect/sample/timer/timer_loading.h"

#include "base/file.h"
#include "capture/elf/elf_file.h"

static struct error *check_is_dynamic(const char *command)
{
    AUTO_FREE char *path = path_find_program(command);
    AUTO_POINTER(elf_file_free) struct elf_file *file = path ? elf_file_from_fd(file_open_regular(path)) : NULL;
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return NULL;
    if (!file)
        return NULL;
    return error_new("the timer sampler cannot be loaded into \"%s\", which is statically linked; link it dynamically, "
                     "or allow perf events",
                     command);
}

struct error *timer_plan_loading(struct launch_plan *plan, const char *agent)
{
    TRY(check_is_dynamic(plan->arguments.items[0]));
    launch_plan_prepend(plan, "LD_PRELOAD", agent);
    /* A program built with AddressSanitizer would refuse to start with any library before its runtime. */
    launch_plan_prepend(plan, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return NULL;
}

const char *timer_why_no_agent(void)
{
    return NULL;
}
