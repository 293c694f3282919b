/* Tells a runtime's own threads from the program's, by the names that runtimes give them. */
#pragma once

enum thread_role {
    THREAD_OF_PROGRAM,
    THREAD_OF_COLLECTOR,
    THREAD_OF_COMPILER,
    THREAD_OF_VM,      /* It runs HotSpot's operations at safepoints, of which collections are only some. */
    THREAD_OF_RUNTIME, /* It does any other of a runtime's chores. */
};

/* The name may be cut to the system's 15 bytes. NULL gives THREAD_OF_PROGRAM. */
enum thread_role thread_role_of(const char *name);
