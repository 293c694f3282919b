#include "collect/program/ending.h"

#include "collect/os/shell_status.h"

#include <signal.h>

static bool is_sudden(int number)
{
    static const int sudden[] = {SIGKILL, SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGSYS, SIGTRAP};
    for (size_t i = 0; i < COUNT_OF(sudden); i++)
        if (number == sudden[i])
            return true;
    return false;
}

bool ending_is_sudden(const struct end_record *end)
{
    return end->kind == ENDING_SIGNAL && is_sudden((int)end->status);
}

char *ending_explain(const struct end_record *end)
{
    int status = (int)end->status;
    if (end->kind == ENDING_SIGNAL)
        return string_format(
            "The program was ended by a signal (%s), so this is only the work that it had done by then.",
            strsignal(status));
    if (end->kind != ENDING_EXIT)
        return NULL;
    if (end->was_interrupted)
        return string_format("The run was interrupted, and the program exited with status %d, so this may be only a "
                             "part of its work.",
                             status);
    if (!status)
        return NULL;
    bool may_be_relayed = status > SHELL_SIGNAL_BASE && is_sudden(status - SHELL_SIGNAL_BASE);
    return string_format(
        "The program exited with status %d. If that means that it failed, this may be only a part of "
        "its work.%s",
        status, may_be_relayed ? " A shell may also give this status when a command of its own has crashed." : "");
}
