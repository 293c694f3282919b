/*
 * Idles in hotasm's process group, with all signals blocked. Nobody means to signal this process, so what it gets was
 * sent to the whole group. It ends when hotasm does, since its input then closes.
 */
#include "formats/witness_layout.h"

#include <dirent.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* The program's pipes, locks and folder must not be held. */
static bool let_go_of_inheritance(void)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        long fd = strtol(entry->d_name, NULL, 10);
        if (fd > STDOUT_FILENO && fd != dirfd(folder))
            close((int)fd);
    }
    closedir(folder);
    return chdir("/") == 0;
}

static bool take_signal(struct witness_question question)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, question.number);
    for (siginfo_t info; sigtimedwait(&only, &info, &(struct timespec){0}) > 0;)
        if (info.si_pid == question.sender)
            return true;
    return false;
}

int main(void)
{
    if (!let_go_of_inheritance())
        return 1;
    struct witness_question question;
    for (char answer = 0; write(STDOUT_FILENO, &answer, 1) == 1; answer = (char)take_signal(question))
        if (read(STDIN_FILENO, &question, sizeof question) != sizeof question)
            break;
    return 0;
}
