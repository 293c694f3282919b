#include "hook/node/options.h"

#include "hook/program_notes.h"
#include "preload/environment.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

/* The first row whose name starts an option counts. */
static const struct {
    const char *name;
    unsigned requests;
} options[] = {
    {.name = "--perf-prof-path", .requests = NODE_NAMES_LOG},
    {.name = "--perf-prof-", .requests = 0},
    {.name = "--perf-prof", .requests = NODE_WANTS_DUMP | NODE_WANTS_LOG},
    {.name = "--perf-basic-prof-path", .requests = 0},
    {.name = "--perf-basic-prof", .requests = NODE_WANTS_LOG},
    {.name = "--prof-cpp", .requests = NODE_WANTS_LOG},
    {.name = "--prof-", .requests = 0},
    {.name = "--profile", .requests = 0},
    {.name = "--prof", .requests = NODE_WANTS_LOG},
    {.name = "--ll-prof", .requests = NODE_WANTS_LOG},
    {.name = "--logfile", .requests = NODE_NAMES_LOG},
    {.name = "--no-logfile", .requests = NODE_NAMES_LOG},
    {.name = "--nologfile", .requests = NODE_NAMES_LOG},
    {.name = "--log", .requests = NODE_WANTS_LOG},
    {.name = "--build-s", .requests = NODE_USES_SNAPSHOT},
    {.name = "--snapshot-blob", .requests = NODE_USES_SNAPSHOT},
    {.name = "--experimental-sea-config", .requests = NODE_USES_SNAPSHOT},
    {.name = "--jitless", .requests = NODE_MAY_BE_JITLESS},
    {.name = "--lite-mode", .requests = NODE_MAY_BE_JITLESS},
    {.name = "--env-file", .requests = NODE_MAY_BE_JITLESS},
    {.name = "--experimental-config-file", .requests = NODE_MAY_BE_JITLESS},
    {.name = "--experimental-default-config-file", .requests = NODE_MAY_BE_JITLESS},
};

/* Node and V8 take an underscore for a hyphen. */
static bool starts_with_name(const char *word, const char *name)
{
    for (; *name; word++, name++)
        if (*word != *name && !(*word == '_' && *name == '-'))
            return false;
    return true;
}

static unsigned requests_of(const char *word)
{
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (starts_with_name(word, options[i].name))
            return options[i].requests;
    return 0;
}

/* Node has too many options to list. A word after one is its value if it is no file, or if that option takes a file. */
static bool is_value(const char *option, const char *word)
{
    static const char *const taking_files[] = {
        "-r", "--require", "--import", "--loader", "--experimental-loader", "--env-file", "--experimental-config-file"};
    if (*option != '-' || strchr(option, '='))
        return false;
    for (size_t i = 0; i < sizeof taking_files / sizeof *taking_files; i++)
        if (starts_with_name(option, taking_files[i]))
            return true;
    return access(word, F_OK) != 0;
}

/* A single executable has its script in a note, behind a magic number and the SeaFlags of Node's node_sea.h. */
static unsigned requests_of_single_executable(void)
{
    enum { HAS_SNAPSHOT = 1 << 1, HAS_CODE_CACHE = 1 << 2, HAS_OPTIONS = 1 << 4 };
    struct {
        uint32_t magic, flags;
    } header;
    size_t size;
    const void *blob = program_notes_find("NODE_SEA_BLOB", &size);
    if (!blob || size < sizeof header)
        return 0;
    memcpy(&header, blob, sizeof header);
    /* Node prints a warning if V8 rejects the code cache, as it does under other flags. */
    if (header.flags & (HAS_SNAPSHOT | HAS_CODE_CACHE))
        return NODE_USES_SNAPSHOT;
    return header.flags & HAS_OPTIONS ? NODE_MAY_BE_JITLESS : 0;
}

unsigned node_options_read(char *const *arguments)
{
    unsigned requests = requests_of_single_executable();
    for (const char *at = environment_get(environ, "NODE_OPTIONS"); at && *at; at += strcspn(at, " ")) {
        at += strspn(at, " \"");
        requests |= requests_of(at);
    }
    for (size_t i = 1; arguments[0] && arguments[i] && strcmp(arguments[i], "--") != 0; i++) {
        if (*arguments[i] == '-')
            requests |= requests_of(arguments[i]);
        else if (i == 1 || !is_value(arguments[i - 1], arguments[i]))
            break;
    }
    return requests;
}
