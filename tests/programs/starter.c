/* Starts a program in one of the ways that there are. Usage: starter WAY PROGRAM [ROOT] */
#define _GNU_SOURCE
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A 32-bit build may lack the kernel's headers. */
#ifdef __i386__
#define SYS_execve 11
#define SYS_execveat 358
#else
#include <sys/syscall.h>
#endif

int main(int count, char **words)
{
    char *way = words[1], *program = words[2], *arguments[] = {program, "word", NULL};
    if (count > 3 && (chroot(words[3]) || chdir("/")))
        return 90;
    int status = 0;
    pid_t child;
    if (strcmp(way, "execve") == 0)
        execve(program, arguments, environ);
    else if (strcmp(way, "execv") == 0)
        execv(program, arguments);
    else if (strcmp(way, "execvp") == 0)
        execvp(program, arguments);
    else if (strcmp(way, "execvpe") == 0)
        execvpe(program, arguments, environ);
    else if (strcmp(way, "execl") == 0)
        execl(program, program, "word", NULL);
    else if (strcmp(way, "execle") == 0)
        execle(program, program, "word", NULL, environ);
    else if (strcmp(way, "execlp") == 0)
        execlp(program, program, "word", NULL);
    else if (strcmp(way, "syscall") == 0)
        syscall(SYS_execve, program, arguments, environ);
    else if (strcmp(way, "fexecve") == 0)
        fexecve(open(program, O_RDONLY), arguments, environ);
    else if (strcmp(way, "execveat") == 0)
        syscall(SYS_execveat, open(".", O_RDONLY), program, arguments, environ, 0);
    else if (strcmp(way, "system") == 0)
        return WEXITSTATUS(system(program));
    else if ((strcmp(way, "posix_spawn") ? posix_spawnp : posix_spawn)(&child, program, NULL, NULL, arguments,
                                                                       environ) == 0 &&
             wait(&status) == child)
        return WEXITSTATUS(status);
    return 91;
}
