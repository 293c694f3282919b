#include "base/file.h"
#include "base/text.h"
#include "collect/program/command_kind.h"
#include "collect/runtimes/runtime.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#define MAP_OPTION "--perf_basic_prof"
#define DUMP_OPTION "--perf_prof"
#define FRAMES_OPTION "--interpreted_frames_native_stack"

enum { LOG_SIZE_LIMIT = 256 << 20 };

static bool is_node(const char *name)
{
    return text_starts_with(name, "libnode.so") || text_equal(name, "node") || text_equal(name, "nodejs");
}

static bool wrote_dump(const char *folder, bool is_from_v8)
{
    return is_from_v8;
}

/* The last line may be cut short. */
static bool is_routine(const char *line, size_t length)
{
    static const char *const kinds[] = {"v8-version,", "v8-platform,", "new,", "delete,", "heap-"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strncmp(line, kinds[i], MIN(length, strlen(kinds[i]))) == 0)
            return true;
    return false;
}

/* --prof and the --log options, which can also be set while the program runs, write to the same file. */
static bool holds_nothing_asked_for(struct process_view *view, const char *path)
{
    AUTO_CLOSE int fd = process_view_open_file(view, path);
    AUTO(buffer_free) struct buffer log = {0};
    if (fd < 0 || file_read_some(fd, LOG_SIZE_LIMIT, &log))
        return false;
    for (const char *line = buffer_text(&log); *line; line += strspn(line, "\n")) {
        size_t length = strcspn(line, "\n");
        if (!is_routine(line, length))
            return false;
        line += length;
    }
    return true;
}

/* Either option makes V8 start a log for each thread, and NODE_OPTIONS may not say where. */
static void delete_logs(struct process_view *view, const char *folder)
{
    AUTO_FREE char *pattern = string_format("isolate-0x*-%u-v8.log", view->own_pid);
    int fd = process_view_open_folder(view, folder);
    DIR *entries = fd < 0 ? NULL : fdopendir(fd);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (!text_matches(pattern, entry->d_name))
            continue;
        AUTO_FREE char *path = string_format("%s/%s", folder, entry->d_name);
        if (holds_nothing_asked_for(view, path))
            process_view_delete(view, path);
    }
    closedir(entries);
}

/*
 * The jitdump has times and lines, but it needs a writable working folder, and a signal loses its buffered end, which
 * tends to hold the hottest code. The perf map is written at once, and fills in.
 */
static const struct jit_switch node_switch = {
    .mark = MAP_OPTION " " FRAMES_OPTION,
    .companion = DUMP_OPTION,
    .files = JIT_FILE_DUMP | JIT_FILE_MAP,
    .dump_requests = (const char *const[]){"--perf-prof", "--perf_prof", NULL},
    .map_requests = (const char *const[]){"--perf-basic-prof", "--perf_basic_prof", NULL},
    .is_runtime_file = is_node,
    .embeds_v8 = true,
    .wrote_dump = wrote_dump,
    .delete_by_products = delete_logs,
    .missing_dump_message =
        "Node could not write to its working folder, so its code has no source lines; and unless node was "
        "the command itself, V8 printed its log to standard output. Run it in a folder that it may write to.",
};

static struct error *prepare(const struct workspace *workspace, struct launch_plan *plan)
{
    if (access(".", W_OK) == 0) {
        jit_switch_prepend(plan, "NODE_OPTIONS", MAP_OPTION " " FRAMES_OPTION " " DUMP_OPTION);
        return NULL;
    }
    /*
     * Recent Nodes abort if they cannot create the jitdump. All print a log that they cannot create to standard output,
     * and only arguments can send that elsewhere.
     */
    int failure = errno;
    if (!is_node(path_base(plan->arguments.items[0])))
        return error_new("cannot profile Node from a folder that it cannot write to (%s), since V8 would print its log "
                         "to standard output; change to another folder, or give node itself as the command",
                         strerror(failure));
    AUTO_FREE char *users_own = command_text(plan->arguments.items, false);
    if (!strstr(users_own, "--logfile")) {
        launch_plan_insert_argument(plan, 1, "--no-logfile-per-isolate");
        launch_plan_insert_argument(plan, 1, "--logfile=+"); /* "+" is a file without a name; V8 refuses /dev/null. */
    }
    launch_plan_insert_argument(plan, 1, FRAMES_OPTION);
    launch_plan_insert_argument(plan, 1, MAP_OPTION);
    return NULL;
}

const struct runtime_type node_runtime = {
    .name = "node",
    .prepare = prepare,
    .jit_switch = &node_switch,
    .commands = {"node", "nodejs", "node??", "node-??", "npm", "npx"},
};
