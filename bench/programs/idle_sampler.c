/*
 * The least that sampling can cost: interrupts a command, and keeps nothing. Usage: idle_sampler HZ COMMAND...
 * There is no buffer to overflow, so the percentage that it writes to the file "lost" is of samples that the kernel
 * had no time to take.
 */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_CPU_CLOCK,
                                         .sample_period = 1000000000 / strtoul(argv[1], NULL, 10),
                                         .read_format = PERF_FORMAT_LOST,
                                         .disabled = 1,
                                         .enable_on_exec = 1,
                                         .inherit = 1,
                                         .exclude_kernel = geteuid() != 0};
    int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC), status = 1;
    if (fd < 0) {
        perror("perf_event_open");
        return 1;
    }
    if (fork() == 0)
        return execvp(argv[2], argv + 2);
    wait(&status);
    struct {
        unsigned long long nanoseconds, lost;
    } count;
    FILE *file = read(fd, &count, sizeof count) == sizeof count ? fopen("lost", "w") : NULL;
    return !file || fprintf(file, "%f\n", 100.0 * count.lost * attributes.sample_period / count.nanoseconds) < 0 ||
           fclose(file) || status;
}
