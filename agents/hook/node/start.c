/*
 * Switches V8's jitdump on just before Node's main. Options in NODE_OPTIONS would also reach a Node that has no hook
 * to keep V8's files out of its folder, and arguments would show in process.execArgv.
 */
#include "common/collector.h"
#include "hook/node/files.h"
#include "hook/node/options.h"
#include "hook/settings.h"
#include "preload/symbols.h"

/* These are node::Start and v8::V8::SetFlagsFromString. */
#define NODE_START "_ZN4node5StartEiPPc"
#define V8_SET_FLAGS "_ZN2v82V818SetFlagsFromStringEPKc"

typedef int main_function(int count, char **arguments, char **environment);

AGENT_ENTRY int start_main(main_function *program, int count, char **arguments, void *initialise, void *finish,
                           void *finish_loader, void *stack_end) __asm__("__libc_start_main");

static main_function *node_main;

static void switch_on(char *const *arguments)
{
    static struct settings settings;
    void (*set_flags)(const char *) = (void (*)(const char *))symbols_find_any(V8_SET_FLAGS);
    if (!set_flags || !settings_read(environ, &settings))
        return;
    unsigned requests = node_options_read(arguments);
    /* A snapshot is refused under any flags but those that it was built with. */
    if (requests & NODE_USES_SNAPSHOT) {
        collector_leave_notice(settings.inbox, NOTICE_NODE_USES_SNAPSHOT);
    } else if (requests & NODE_NAMES_LOG && !(requests & NODE_WANTS_LOG)) {
        collector_leave_notice(settings.inbox, NOTICE_NODE_NAMES_LOG);
    } else if (!node_files_divert(requests & NODE_WANTS_DUMP ? NULL : settings.inbox, !(requests & NODE_WANTS_LOG))) {
        collector_leave_notice(settings.inbox, NOTICE_NODE_IS_CONFINED);
    } else {
        set_flags("--perf-prof");
        /* V8 aborts if it has this flag and may not generate code. */
        if (!(requests & NODE_MAY_BE_JITLESS))
            set_flags("--interpreted-frames-native-stack");
    }
}

static int switch_on_and_run(int count, char **arguments, char **environment)
{
    switch_on(arguments);
    return node_main(count, arguments, environment);
}

int start_main(main_function *program, int count, char **arguments, void *initialise, void *finish, void *finish_loader,
               void *stack_end)
{
    __typeof__(&start_main) next = (__typeof__(&start_main))NEXT_NAMED("__libc_start_main");
    node_main = program;
    return next(symbols_find_any(NODE_START) ? switch_on_and_run : program, count, arguments, initialise, finish,
                finish_loader, stack_end);
}
