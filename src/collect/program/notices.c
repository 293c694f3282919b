#include "collect/program/notices.h"

#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>

static const struct {
    enum diagnostic_kind kind;
    const char *message;
} explanations[NOTICE_COUNT] = {
    [NOTICE_JVM_WRITES_ARCHIVE] =
        {.kind = DIAGNOSTIC_UNKNOWN_CODE,
         .message = "A JVM wrote a CDS archive or an AOT cache, and HotSpot allows no agent in such a run. So that "
                    "JVM's Java code, interpreter and stubs have no names. Record a run that only uses the archive."},
    [NOTICE_JVM_IS_FOREIGN] =
        {.kind = DIAGNOSTIC_UNKNOWN_CODE,
         .message = "A JVM could not load hotasm's agent, because it is built for another architecture or C library. "
                    "Its Java code has no names. Use a 64-bit JVM that is built for this system."},
    [NOTICE_JVM_LACKS_JVMTI] =
        {.kind = DIAGNOSTIC_UNKNOWN_CODE,
         .message = "A JVM refuses to report its compiled code through JVMTI, so that code has no names. Use the "
                    "server VM of an OpenJDK build."},
    [NOTICE_JVM_HAS_VIRTUAL_THREADS] =
        {.kind = DIAGNOSTIC_RUNTIME_ALTERED,
         .message = "The program has virtual threads, and hotasm made their switches slower. Once a JVM has any agent, "
                    "it tells JVMTI of each switch, until it exits. Time in functions with Jvmti or VTMS in their "
                    "names is hotasm's doing. To time the switches, use --no-agent on a JVM that never had an agent."},
    [NOTICE_AGENTS_UNLOADABLE] =
        {.kind = DIAGNOSTIC_UNKNOWN_CODE,
         .message =
             "A process could not load hotasm's agents, so any Java or Node code in it and its children has no "
             "names. Install hotasm where the process's user may read it, on a file system that the process "
             "sees and that is not mounted noexec, and under a short path without spaces. Or attach to it with -p."},
    [NOTICE_INBOX_UNWRITABLE] =
        {.kind = DIAGNOSTIC_UNKNOWN_CODE,
         .message = "A runtime could write no more to hotasm's temporary folder, so code that was generated after that "
                    "has no name or a stale one. Set TMPDIR to a disk with room, and check ulimit -f and ulimit -n."},
    [NOTICE_NODE_USES_SNAPSHOT] =
        {.kind = DIAGNOSTIC_UNKNOWN_CODE,
         .message =
             "A Node process built or used a start-up snapshot, or a single executable's code cache, which holds only "
             "under the V8 flags that it was built with. hotasm left it alone, so its JavaScript has no names. Record "
             "it "
             "without the snapshot or the cache."},
    [NOTICE_NODE_NAMES_LOG] =
        {.kind = DIAGNOSTIC_UNKNOWN_CODE,
         .message = "A Node process was told where V8's files go, and naming its code would have created them. "
                    "hotasm left it alone, so its JavaScript has no names. Leave out --logfile and --perf-prof-path."},
    [NOTICE_NODE_IS_CONFINED] =
        {.kind = DIAGNOSTIC_UNKNOWN_CODE,
         .message = "A Node process may not create or map a memfd, which hotasm needs to keep V8's files out of its "
                    "folder. Its JavaScript has no names. If those files do no harm, give node --perf-prof yourself."},
    [NOTICE_NODE_IS_WRAPPED] =
        {.kind = DIAGNOSTIC_UNKNOWN_CODE,
         .message = "On this system, hotasm can keep V8's log out of the program's folder only by arguments, so "
                    "JavaScript has no names. Give node itself as the command."},
    [NOTICE_PYTHON_RECURSES] =
        {.kind = DIAGNOSTIC_BROKEN_STACKS,
         .message = "The program mentions setrecursionlimit, and naming Python's functions would end its recursion at "
                    "about 5,000 levels. So only the interpreter's own functions have names. To name them all the "
                    "same, set PYTHON_PERF_JIT_SUPPORT=1."},
    [NOTICE_DUMP_UNWRITABLE] =
        {.kind = DIAGNOSTIC_UNKNOWN_CODE,
         .message = "The runtime writes its jitdump in /tmp, and could have failed there, so hotasm did not ask for "
                    "one and generated code has no names. Make /tmp writable, and lift ulimit -f."},
    [NOTICE_NESTED_RUN] =
        {.kind = DIAGNOSTIC_NESTED_RUN,
         .message = "The command ran another hotasm. Agents report to the innermost one, so under it, Java, Mono and "
                    "Node code has no names here, and there may be no samples if both use the timer sampler. Read the "
                    "inner recording, or record with one hotasm."},
    [NOTICE_SANDBOXED] =
        {.kind = DIAGNOSTIC_UNKNOWN_CODE,
         .message =
             "A process installed a seccomp filter that may forbid the system calls of hotasm's hook. It and the "
             "programs that it starts were left alone from then on, so any Java, Mono or Node code in them may "
             "have no names. To name such code, turn the sandbox off."},
    [NOTICE_JVM_HAS_OWN_LOG] =
        {.kind = DIAGNOSTIC_JIT_LOG,
         .message = "A JVM was told to write a log of its own, which hotasm left alone. So the reasons for its "
                    "compilers' decisions are inferred. For its own words, leave out LogCompilation and LogVMOutput."},
    [NOTICE_JVM_CANNOT_LOG] =
        {.kind = DIAGNOSTIC_JIT_LOG,
         .message =
             "A JVM's log could not be switched on, so the reasons for its compilers' decisions are inferred. "
             "Start the JVM under hotasm, with a /tmp that it can write, no ulimit -f, and no options that print "
             "before it starts, such as -XX:+PrintCommandLineFlags."},
    [NOTICE_NODE_LACKS_PERF_MAP] =
        {.kind = DIAGNOSTIC_UNKNOWN_CODE,
         .message =
             "This Node can describe its code only on Linux, so JavaScript has no names. On macOS, use the latest "
             "release of Node 22, or of a later line."},
    [NOTICE_RUNTIME_IS_TRANSLATED] =
        {.kind = DIAGNOSTIC_UNKNOWN_CODE,
         .message =
             "A JVM or a Mono was built for another processor than hotasm, and ran under Rosetta. hotasm left it "
             "alone, so its code has no names. Use a runtime that is built for " HOTASM_ARCHITECTURE "."},
};

void notices_leave(int inbox_fd, enum notice notice)
{
    int fd = openat(inbox_fd, notice_file_of(notice).name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    file_close(&fd);
}

void notices_report(int inbox_fd, struct writer *writer)
{
    struct stat status;
    for (enum notice notice = 0; notice < NOTICE_COUNT; notice++)
        if (fstatat(inbox_fd, notice_file_of(notice).name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            writer_add_diagnostic(writer, explanations[notice].kind, "%s", explanations[notice].message);
}
