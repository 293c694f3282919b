/* libdebuginfod is loaded only on request, because it brings libcurl and some thirty other libraries with it. */
#include "capture/symbols/debug_servers.h"

#include "base/clock.h"
#include "base/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY "libdebuginfod.so.1"

/* A transfer has stalled if it brings less than PROGRESS_BYTES in the timeout, which is libdebuginfod's own rule. */
enum { DEFAULT_TIMEOUT_SECONDS = 30, PROGRESS_BYTES = 100 << 10 };

/* A server may be slow to unpack one large package, so only this many stalls in a row show that it is dead. */
enum { STALL_LIMIT = 2 };

struct debuginfod_client;
typedef int progress_function(struct debuginfod_client *client, long done, long total);

struct debug_servers {
    struct debuginfod_client *client;
    int (*find)(struct debuginfod_client *client, const unsigned char *build_id, int size, char **path);
    void (*end)(struct debuginfod_client *client);
    long timeout_seconds, bytes_at_progress;
    uint64_t time_of_progress;
    unsigned (*count_interruptions)(void);
    unsigned interruptions, stalls_in_a_row;
    bool has_stalled, is_interrupted;
};

/* The library's callback has no argument for a context, and the function that gives it one is the library's own. */
static struct debug_servers *servers_of(struct debuginfod_client *client)
{
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    void *(*get_user_data)(struct debuginfod_client *) = dlsym(library, "debuginfod_get_user_data");
    dlclose(library);
    return get_user_data(client);
}

/* The library's own timeout is long, is tried three times for each file, and does not cover connecting. */
static int cancel_if_stalled(struct debuginfod_client *client, long done, long total)
{
    struct debug_servers *servers = servers_of(client);
    if (done - servers->bytes_at_progress >= PROGRESS_BYTES) {
        servers->bytes_at_progress = done;
        servers->time_of_progress = clock_now();
    }
    servers->has_stalled |= (clock_now() - servers->time_of_progress) / SECOND >= (uint64_t)servers->timeout_seconds;
    servers->is_interrupted |= servers->count_interruptions && servers->count_interruptions() != servers->interruptions;
    return servers->has_stalled || servers->is_interrupted;
}

static long timeout_seconds(void)
{
    const char *setting = getenv("DEBUGINFOD_TIMEOUT");
    long seconds = setting ? strtol(setting, NULL, 10) : 0;
    return seconds > 0 ? seconds : DEFAULT_TIMEOUT_SECONDS;
}

struct error *debug_servers_new(struct debug_servers **servers)
{
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!urls || !urls[strspn(urls, " ")])
        return error_new("--debuginfod has no server to ask; set DEBUGINFOD_URLS to the addresses of your servers, "
                         "and note that sudo drops it unless you use sudo --preserve-env=DEBUGINFOD_URLS");
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return error_new("--debuginfod needs libdebuginfod (%s); install it, on Debian as libdebuginfod1", dlerror());
    struct debuginfod_client *(*begin)(void) = dlsym(library, "debuginfod_begin");
    void (*set_progress)(struct debuginfod_client *, progress_function *) = dlsym(library, "debuginfod_set_progressfn");
    void (*set_user_data)(struct debuginfod_client *, void *) = dlsym(library, "debuginfod_set_user_data");
    if (!begin || !set_progress || !set_user_data)
        return error_new("--debuginfod needs the libdebuginfod of elfutils 0.179 or later; install a newer one");
    struct debug_servers opened = {.client = begin(),
                                   .find = dlsym(library, "debuginfod_find_debuginfo"),
                                   .end = dlsym(library, "debuginfod_end"),
                                   .timeout_seconds = timeout_seconds()};
    if (!opened.client)
        return error_new(
            "libdebuginfod could not start, as when it was built without libcurl; install one that was built with it");
    *servers = memory_copy(&opened, sizeof opened);
    set_user_data(opened.client, *servers);
    set_progress(opened.client, cancel_if_stalled);
    return NULL;
}

void debug_servers_watch(struct debug_servers *servers, unsigned (*count_interruptions)(void))
{
    servers->count_interruptions = count_interruptions;
}

/*
 * libdebuginfod 0.188 takes a cancelled transfer for the answer that there is no such file, and remembers that for ten
 * minutes by an empty file in its cache. It does not tell which of these folders the cache is in.
 */
static void forget_false_miss(struct bytes build_id)
{
    static const struct {
        const char *variable, *folder;
    } caches[] = {{.variable = "DEBUGINFOD_CACHE_PATH", .folder = ""},
                  {.variable = "HOME", .folder = "/.debuginfod_client_cache"},
                  {.variable = "XDG_CACHE_HOME", .folder = "/debuginfod_client"},
                  {.variable = "HOME", .folder = "/.cache/debuginfod_client"}};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        const char *parent = getenv(caches[i].variable);
        if (!parent)
            continue;
        AUTO(buffer_free) struct buffer path = {0};
        buffer_printf(&path, "%s%s/", parent, caches[i].folder);
        for (size_t at = 0; at < build_id.size; at++)
            buffer_printf(&path, "%02x", build_id.data[at]);
        buffer_print(&path, "/debuginfo");
        struct stat status;
        if (lstat(buffer_text(&path), &status) == 0 && !status.st_size)
            unlink(buffer_text(&path));
    }
}

static int find_until_interrupted(struct debug_servers *servers, struct bytes build_id, char **path)
{
    /* The Ctrl-C that ended the recording is not meant for the transfer. */
    servers->interruptions = servers->count_interruptions ? servers->count_interruptions() : 0;
    servers->has_stalled = false;
    servers->bytes_at_progress = 0;
    servers->time_of_progress = clock_now();
    int result = servers->find(servers->client, build_id.data, (int)build_id.size, path);
    if (result == -ENOENT && (servers->has_stalled || servers->is_interrupted))
        forget_false_miss(build_id);
    servers->stalls_in_a_row = result < 0 && servers->has_stalled ? servers->stalls_in_a_row + 1 : 0;
    return result;
}

struct error *debug_servers_fetch(struct debug_servers *servers, struct bytes build_id, char **path)
{
    bool has_given_up = servers->stalls_in_a_row >= STALL_LIMIT || servers->is_interrupted;
    AUTO_CLOSE int fd = has_given_up ? -ECANCELED : find_until_interrupted(servers, build_id, path);
    if (fd >= 0)
        return NULL;
    if (servers->is_interrupted)
        return error_new("fetching its debug file was interrupted; record again, and let that finish");
    if (servers->has_stalled)
        return error_new("the debuginfod servers sent less than 100 KB in %ld s; check DEBUGINFOD_URLS, or allow more "
                         "seconds with DEBUGINFOD_TIMEOUT",
                         servers->timeout_seconds);
    struct error *error = fd == -ENOENT ? error_new("no debuginfod server has its debug file")
                                        : error_new("debuginfod failed (%s); check DEBUGINFOD_URLS, and that its cache "
                                                    "can be written, or see why with DEBUGINFOD_VERBOSE=1",
                                                    strerror(-fd));
    error->number = -fd;
    return error;
}

void debug_servers_free(struct debug_servers *servers)
{
    if (servers)
        servers->end(servers->client);
    free(servers);
}
