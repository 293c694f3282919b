#include "collect/program/ending.h"

#include "collect/os/shell_status.h"

#include <signal.h>

/* After one of these, the program's runtime had no chance to report its last code. */
static bool is_sudden(int number)
{
    static const int sudden[] = {SIGKILL, SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGSYS, SIGTRAP};
    for (size_t i = 0; i < COUNT_OF(sudden); i++)
        if (number == sudden[i])
            return true;
    return false;
}

char *ending_explain(const struct end_record *end, enum diagnostic_kind *kind)
{
    int status = (int)end->status;
    *kind = end->kind == ENDING_SIGNAL && is_sudden(status) ? DIAGNOSTIC_TRUNCATED : DIAGNOSTIC_INCOMPLETE_RUN;
    if (*kind == DIAGNOSTIC_TRUNCATED)
        return string_format("The run is truncated: the program was ended by a signal (%s). The samples go up to that "
                             "moment, but code that was generated just before may have no name.",
                             strsignal(status));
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
