#include "collect/sample/timer/timer_problems.h"

#include "base/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

/* In an explanation, these stand for the advice to use the platform's other sampler, and for a process's file. */
#define USE_OTHER "\001."
#define FILE_SIZE "\002"

enum { NAMES_SHOWN = 5, PROGRAM_LIMIT = 4096 };

/* Each message is `outcome`, the names of the programs, and `explanation`. */
static const struct cause {
    enum timer_problem problem;
    const char *outcome, *explanation;
} causes[] = {
    {TIMER_STATIC, NOT_SAMPLED_WORDS,
     "A statically linked program cannot load the timer sampler, or hand it on to the programs that it starts. Link it "
     "dynamically, name the program that it starts as the command, or " USE_OTHER},
    {TIMER_OTHER_MACHINE, NOT_SAMPLED_WORDS,
     "A 32-bit program, or one for another processor, cannot load the timer sampler, or hand it on to the "
     "programs that it starts. Use a build for " HOTASM_ARCHITECTURE ", or " USE_OTHER},
    {TIMER_OTHER_LIBRARY, NOT_SAMPLED_WORDS,
     "The timer sampler follows only programs that use glibc or musl. Link with one of those (for Go, by "
     "-ldflags=-linkmode=external), or " USE_OTHER},
    {TIMER_PRIVILEGED, NOT_SAMPLED_WORDS,
     "A program that gains privileges (by setuid, setgid or file capabilities) cannot load the timer "
     "sampler, or hand it on to the programs that it starts. Run hotasm as the user and group that it "
     "becomes."},
    {TIMER_UNREADABLE, NOT_SAMPLED_WORDS,
     "Its file may be run but not read, so there is no telling whether it can load the timer sampler. Make it "
     "readable."},
    {TIMER_OTHER_FORMAT, NOT_SAMPLED_WORDS,
     "It is neither an ELF file nor a script, so there is no telling whether it can load the timer sampler. "
     "Start it by naming its interpreter."},
    {TIMER_RELATIVE_PATH, NOT_SAMPLED_WORDS,
     "It was spawned by a path relative to another folder, so there was no telling whether it can load the timer "
     "sampler. Start it by its full path."},
    {TIMER_VARIABLE_REMOVED, NOT_SAMPLED_WORDS,
     "It was started without " TIMER_VARIABLE
     " in its environment, as by env -i. Pass that variable on, or " USE_OTHER},
    {TIMER_OTHER_HOTASM, NOT_SAMPLED_WORDS, "Another hotasm, inside this run, sampled it. See that one's recording."},
    {TIMER_INHERITED_SECCOMP, NOT_SAMPLED_WORDS,
     "hotasm runs under a seccomp filter that would kill the program for one of the timer sampler's system "
     "calls, such as timer_create or close_range. Run hotasm outside that sandbox, or " USE_OTHER},
    {TIMER_TRANSLATED, NOT_SAMPLED_WORDS,
     "It runs code for another processor than hotasm's, as under Rosetta. Use a hotasm that was built for that one."},
    {TIMER_OUT_OF_REACH, NOT_SAMPLED_WORDS ", in whole or in part",
     "It, or a program that it started, could not reach the timer sampler's library or hotasm's folder in TMPDIR, as "
     "after a chroot, under other mounts or as another user. Run hotasm in there, or " USE_OTHER},
    {TIMER_NO_SPACE, NOT_SAMPLED_WORDS,
     "The file system of TMPDIR was full, and each process needs " FILE_SIZE
     " there, or up to 17 MiB with -g. Free some "
     "space, or set TMPDIR to another folder."},
    {TIMER_FILE_SIZE_LIMIT, NOT_SAMPLED_WORDS,
     "Its limit on the size of files is below the " FILE_SIZE
     " that it needs, or up to 17 MiB with -g. Raise ulimit -f, "
     "or " USE_OTHER},
    {TIMER_NO_DESCRIPTOR, NOT_SAMPLED_WORDS,
     "No descriptor was free when the timer sampler needed one for a moment. Raise ulimit -n, or " USE_OTHER},
    {TIMER_NO_MEMORY, NOT_SAMPLED_WORDS ", in whole or in part",
     "Its limit on memory left too little for the timer sampler, which maps up to 1 MiB a process and 132 KiB a "
     "thread. Raise ulimit -v and -d to 64 MiB or more (and -l, if it locks its memory), or " USE_OTHER},
    {TIMER_SIGNAL_LIMIT, NOT_SAMPLED_WORDS ", in whole or in part",
     "Each thread's timer counts against the limit on pending signals, which left too few for the program. Raise "
     "ulimit -i, or " USE_OTHER},
    {TIMER_REFUSED, NOT_SAMPLED_WORDS ", in whole or in part",
     "The system refused a thread's CPU-time timer or its signal stack, as a sandbox may. Allow timer_create and "
     "sigaltstack there, or " USE_OTHER},
    {TIMER_TOO_MANY_THREADS, "Sampled only in part",
     "The timer sampler follows 8,192 threads of a process at a time. For the others, " USE_OTHER},
    {TIMER_SIGNAL_STACK, "Sampled only in part",
     "A thread's alternate signal stack (sigaltstack) was too small for the timer sampler's handler, or was a local "
     "variable, so that thread was left alone while it had it. Allocate one of 16 KiB or more, or " USE_OTHER},
    {TIMER_SIGNAL_TAKEN, "Sampled only in part",
     "It blocked, handled or asked about signal 33 by a direct system call. The timer sampler uses that signal, and so "
     "left the process alone from then on. To sample all of it, " USE_OTHER},
    {TIMER_SECCOMP, "Sampled only in part",
     "It installed a seccomp filter that may forbid the timer sampler's system calls, so it and the programs that it "
     "starts were left alone from then on. Turn its sandbox off, or " USE_OTHER},
    {TIMER_TRACED, NOT_SAMPLED_WORDS ", in whole or in part",
     "A process of it was traced, as by strace or a debugger, which would have seen the timer sampler's signals. Run "
     "it without the tracer, or " USE_OTHER},
};

static bool is_listed(const struct timer_problems *list, enum timer_problem problem, const char *name)
{
    vector_each (program, &list->programs)
        if (program->problem == problem && text_equal(program->name, name))
            return true;
    return false;
}

void timer_problems_add(struct timer_problems *list, uint64_t problems, const char *name)
{
    for (const struct cause *cause = causes; cause < causes + COUNT_OF(causes); cause++)
        if (problems & cause->problem && list->programs.count < PROGRAM_LIMIT && !is_listed(list, cause->problem, name))
            vector_push(&list->programs, {.problem = cause->problem, .name = arena_format(&list->arena, "%s", name)});
}

static void add_notice(struct timer_problems *list, const char *file_name)
{
    int name_length = (int)strlen(file_name) - TIMER_NOTICE_DIGITS - (int)strlen(TIMER_NOTICE_SUFFIX);
    if (name_length < 0 || !text_ends_with(file_name, TIMER_NOTICE_SUFFIX))
        return;
    AUTO_FREE char *digits = string_format("%.*s", TIMER_NOTICE_DIGITS, file_name);
    AUTO_FREE char *name = string_format("\"%.*s\"", name_length, file_name + TIMER_NOTICE_DIGITS);
    timer_problems_add(list, strtoull(digits, NULL, 16), name);
}

void timer_problems_read_notices(struct timer_problems *list, int inbox_fd)
{
    int fd = openat(inbox_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *inbox = fd < 0 ? NULL : fdopendir(fd);
    if (!inbox)
        return;
    for (const struct dirent *entry; list->programs.count < PROGRAM_LIMIT && (entry = readdir(inbox));)
        add_notice(list, entry->d_name);
    closedir(inbox);
}

static void write_cause(const struct timer_problems *list, const struct cause *cause, const char *other_sampler,
                        struct writer *writer)
{
    AUTO(buffer_free) struct buffer names = {0};
    size_t count = 0;
    vector_each (program, &list->programs)
        if (program->problem == cause->problem && count++ < NAMES_SHOWN)
            buffer_printf(&names, "%s%s", count > 1 ? ", " : "", program->name);
    if (count > NAMES_SHOWN)
        buffer_printf(&names, " and %s more", text_count(count - NAMES_SHOWN).text);
    AUTO(buffer_free) struct buffer explanation = {0};
    for (const char *at = cause->explanation; *at; at++)
        if (*at == *USE_OTHER)
            buffer_print(&explanation, other_sampler);
        else if (*at == *FILE_SIZE)
            buffer_printf(&explanation, "%zu KiB", (sizeof(struct timer_file) + TIMER_USUAL_STACKS_SIZE + 1023) / 1024);
        else
            buffer_add(&explanation, at, 1);
    if (count)
        writer_add_diagnostic(writer, DIAGNOSTIC_TIMER_SAMPLER, "%s: %s. %s", cause->outcome, buffer_text(&names),
                              buffer_text(&explanation));
}

void timer_problems_write(const struct timer_problems *list, const char *other_sampler, struct writer *writer)
{
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        write_cause(list, &causes[i], other_sampler, writer);
    AUTO_FREE char *count = string_format("%zu", list->programs.count);
    if (list->programs.count)
        writer_add_property(writer, "left-alone", count);
}

void timer_problems_free(struct timer_problems *list)
{
    vector_free(&list->programs);
    arena_free(&list->arena);
}
