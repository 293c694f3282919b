/*
 * What the collector and the hook agree on. The hook is the library that hotasm preloads on Linux, which switches a
 * runtime's descriptions on from inside its process. Agents include this header, so it depends on nothing.
 */
#pragma once

/* The value is the paths of the inbox, the hook, the JVM agent and Mono's module if any, with colons between. */
#define HOOK_VARIABLE "HOTASM_HOOK"

/* The hook copies that value to the stack, which is small if a signal handler starts a program. */
enum { HOOK_VALUE_LIMIT = 1280 };

/* The names of both builds of the hook start like this. The one for Node also does all that the other does. */
#define HOOK_NAME_PREFIX "libhotasm-hook"

/* Node's jitdump is a file in the inbox. The process announces it by mapping an empty memfd of the same name. */
#define HOOK_DUMP_PREFIX "hotasm-node-"

/*
 * A static program or a bare system call passes the hook on without a look at the next program. So LD_PRELOAD names it
 * by way of this folder, where the loader of a 32-bit program finds an empty library. Only x86-64 has the folder.
 */
#define HOOK_PLATFORMS_FOLDER "by-platform"
#define HOOK_BY_PLATFORM HOOK_PLATFORMS_FOLDER "/$PLATFORM/"

enum hook_fit { HOOK_DOES_NOT_FIT, HOOK_FITS, HOOK_FITS_BY_PLATFORM };

/* Says how the program at a path may be given the hook. The hook exports this, and hotasm asks it too. */
#define HOOK_FIT_FUNCTION "hotasm_hook_fit"
typedef enum hook_fit hook_fit_function(const char *path, char *const *arguments, const char *inbox, const char *hook);
