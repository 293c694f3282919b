/*
 * What the collector and the hook agree on. The hook is the library that hotasm preloads on Linux, which switches a
 * runtime's descriptions on from inside its process. Agents include this header, so it depends on nothing.
 */
#pragma once

/* The value is the inbox, a colon, and the JVM agent's path. */
#define HOOK_VARIABLE "HOTASM_HOOK"

/* The names of both builds of the hook start like this. The one for Node also does all that the other does. */
#define HOOK_NAME_PREFIX "libhotasm-hook"

/* Node's jitdump is a file in the inbox. The process announces it by mapping an empty memfd of the same name. */
#define HOOK_DUMP_PREFIX "hotasm-node-"

/* Says whether the program at a path may be given the hook. The hook exports this, and hotasm asks it too. */
#define HOOK_SUITS_FUNCTION "hotasm_hook_suits"
typedef _Bool hook_suits_function(const char *path, const char *inbox);
