#include "collect/runtimes/jit_switch.h"

#include "base/text.h"
#include "collect/program/command_kind.h"
#include "collect/program/notices.h"

#include <unistd.h>

/* No jitdump is likely to grow this large. */
#define DUMP_SIZE_BOUND (UINT64_C(4) << 30)

static char *plan_text(const struct launch_plan *plan)
{
    struct buffer text = {0};
    vector_each (word, &plan->arguments)
        buffer_printf(&text, "%s ", *word ? *word : "");
    vector_each (setting, &plan->settings)
        buffer_printf(&text, "%s ", *setting);
    return buffer_text(&text);
}

bool jit_switch_is_on(const struct jit_switch *jit_switch, const struct launch_plan *plan)
{
    AUTO_FREE char *text = plan_text(plan);
    return strstr(text, jit_switch->mark);
}

static size_t blank_out(char *text, const char *part, size_t limit)
{
    size_t times = 0;
    for (; times < limit && (text = strstr(text, part)); times++)
        memset(text, ' ', strlen(part));
    return times;
}

static bool mentions_any(const char *text, const char *const *requests)
{
    for (; requests && *requests; requests++)
        if (strstr(text, *requests))
            return true;
    return false;
}

unsigned jit_switch_requests_in(const struct jit_switch *jit_switch, const char *text)
{
    AUTO_FREE char *users_own = string_copy(text);
    size_t marks = blank_out(users_own, jit_switch->mark, SIZE_MAX);
    if (jit_switch->companion)
        blank_out(users_own, jit_switch->companion, marks);
    return (mentions_any(users_own, jit_switch->dump_requests) ? JIT_FILE_DUMP : 0) |
           (mentions_any(users_own, jit_switch->map_requests) ? JIT_FILE_MAP : 0);
}

unsigned jit_switch_requests_of(const struct jit_switch *jit_switch, const struct launch_plan *plan, bool in_scripts)
{
    AUTO_FREE char *text = command_text(plan->arguments.items, in_scripts);
    return jit_switch_requests_in(jit_switch, text);
}

void jit_switch_prepend(struct launch_plan *plan, const char *variable, const char *options)
{
    launch_plan_set(plan, variable, launch_plan_join(plan, options, ' ', getenv(variable)));
}

bool jit_switch_dump_is_in_tmp(const char *folder, bool is_from_v8)
{
    AUTO_FREE char *real = realpath("/tmp", NULL);
    return !is_from_v8 && (text_equal(folder, "/tmp") || text_equal(folder, real));
}

bool jit_switch_may_dump_in_tmp(const struct workspace *workspace)
{
    /* Past its file size limit, the program would get SIGXFSZ. */
    struct rlimit limit;
    bool may_dump = access("/tmp", W_OK) == 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
                    (uint64_t)limit.rlim_cur >= DUMP_SIZE_BOUND;
    if (!may_dump)
        notices_leave(workspace->inbox_fd, NOTICE_DUMP_UNWRITABLE);
    return may_dump;
}
