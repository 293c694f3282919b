/* The least that sampling can cost: interrupts a command 997 times a second, and keeps nothing. Usage: COMMAND... */
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_CPU_CLOCK,
                                         .freq = 1,
                                         .sample_freq = 997,
                                         .disabled = 1,
                                         .enable_on_exec = 1,
                                         .inherit = 1,
                                         .exclude_kernel = geteuid() != 0};
    if (argc < 2 || syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC) < 0) {
        perror("perf_event_open");
        return 1;
    }
    int status = 1;
    if (fork() == 0)
        return execvp(argv[1], argv + 1);
    wait(&status);
    return status != 0;
}
