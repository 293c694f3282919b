/* Starts a program in one of the ways that C has. Usage: launcher WAY PROGRAM. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define IS(name) (strcmp(argv[1], name) == 0)

int main(int argc, char **argv)
{
    char *program = argv[2], **arguments = argv + 2;
    int status = 1;
    pid_t pid;
    if (IS("system"))
        return system(program) != 0;
    if (IS("popen")) {
        FILE *output = popen(program, "r");
        for (int byte; (byte = getc(output)) != EOF;)
            putchar(byte);
        return pclose(output) != 0;
    }
    if (IS("posix_spawn"))
        posix_spawn(&pid, program, NULL, NULL, arguments, environ);
    else if (IS("posix_spawnp"))
        posix_spawnp(&pid, program, NULL, NULL, arguments, environ);
    else if (IS("vfork") && vfork() == 0)
        _exit(execv(program, arguments));
    else if (IS("execvp"))
        execvp(program, arguments);
    else if (IS("execle"))
        execle(program, program, (char *)NULL, environ);
    else if (IS("fexecve"))
        fexecve(open(program, O_RDONLY | O_CLOEXEC), arguments, environ);
    else if (IS("syscall"))
        syscall(SYS_execve, program, arguments, environ);
    wait(&status);
    return status != 0;
}
