#include "collect/runtimes/jvm_attach.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/os/system.h"
#include "collect/runtimes/jvm_listener.h"
#include "formats/spool_layout.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

enum { REPLY_LIMIT = 4096, EARLY_ATTEMPTS = 100, EARLY_PAUSE_MICROSECONDS = 30000 };

struct library_search {
    const char *name;
    char *path;
};

static void match_library(void *context, const struct mapping_event *mapping)
{
    struct library_search *search = context;
    const char *name = path_base(mapping->path);
    if (!search->path && text_starts_with(name, search->name))
        search->path =
            string_format("%.*s", (int)((size_t)(name - mapping->path) + strlen(search->name)), mapping->path);
}

/* Returns the path by which the process loaded a library, which need not exist any more, or NULL. */
static char *loaded_library(pid_t pid, const char *name)
{
    struct library_search search = {.name = name};
    system_visit_mappings((uint32_t)pid, 0, match_library, &search);
    return search.path;
}

bool jvm_is_running_in(pid_t pid)
{
    AUTO_FREE char *hotspot = loaded_library(pid, "libjvm" HOTASM_LIBRARY_SUFFIX);
    return hotspot;
}

/* `reason` is the loader's own message, which JDK 8 does not pass on. */
static const char *advice_for(const char *refusal, const char *reason)
{
    if (strstr(refusal, "EnableDynamicAgentLoading"))
        return "start it with that flag, or under hotasm";
    if (strstr(reason, "Permission denied") || strstr(reason, "failed to map") || strstr(reason, "not permitted"))
        return "it may not load that file, so check its security policy, or start it under hotasm";
    if (strstr(reason, "Too many open files"))
        return "it has run out of file descriptors, so attach again later";
    return "it must be a 64-bit HotSpot on a glibc as new as hotasm's";
}

/* The reply is a status, and then the agent's result: bare on JDK 8, and later after "return code: ". */
static struct error *interpret(char *reply, bool *is_too_early)
{
    char *detail;
    long status = strtol(reply, &detail, 10);
    *is_too_early = strstr(reply, "live phase") || strstr(reply, "not initialized");
    if (detail == reply)
        return error_new("the JVM closed the connection without an answer; if it is still running, run hotasm as its "
                         "user and group, or as root");
    detail += strspn(detail, "\n");
    const char *result = detail + (text_starts_with(detail, "return code: ") ? strlen("return code: ") : 0);
    if (!status && isdigit((unsigned char)*result)) {
        long code = strtol(result, NULL, 10);
        *is_too_early = code == AGENT_TOO_EARLY;
        if (*is_too_early)
            return error_new("the JVM is still starting; attach again later");
        if (code == AGENT_UNSUPPORTED)
            return error_new("the JVM does not report its code through JVMTI; use the server VM of an OpenJDK build");
        if (code == AGENT_BUSY)
            return error_new("another hotasm is recording this JVM; wait until it has finished");
        return code == AGENT_STARTED ? NULL
                                     : error_new("the agent could not start inside the JVM; check that its /tmp has "
                                                 "room and may be written, and that it may open another file");
    }
    size_t line_length = strcspn(detail, "\n");
    bool has_reason = detail[line_length];
    detail[line_length] = 0;
    struct error *error =
        error_new("the JVM refused the agent%s%s%s", *detail ? " (\"" : "", detail, *detail ? "\")" : "");
    return error_advice(error, "%s", advice_for(detail, detail + line_length + has_reason));
}

static struct error *try_load(const struct target *target, const char *path, const char *options, bool *is_too_early)
{
    AUTO_CLOSE int fd = -1;
    TRY(jvm_listener_connect(target, &fd));
    AUTO(buffer_free) struct buffer message = {0};
    const char *const words[] = {"1", "load", path, "true", options};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        buffer_add_string(&message, words[i]);
    int failure = file_write_all(fd, message.data, message.size);
    message.size = 0;
    failure = failure ? failure : file_read_some(fd, REPLY_LIMIT, &message);
    if (failure == EAGAIN)
        return error_new("the JVM did not answer in time; if it is busy, try again");
    return interpret(buffer_text(&message), is_too_early);
}

static struct error *load(const struct target *target, const char *path, const char *options)
{
    for (int attempt = 1;; attempt++) {
        bool is_too_early = false;
        struct error *error = try_load(target, path, options, &is_too_early);
        if (!is_too_early || attempt == EARLY_ATTEMPTS)
            return error;
        error_free(error);
        usleep(EARLY_PAUSE_MICROSECONDS);
    }
}

struct error *jvm_attach_agent(struct attached_agent *agent, const struct target *target,
                               const struct workspace *workspace, const char *file_name, const char *options)
{
    AUTO_FREE char *openj9 = loaded_library(target->pid, "libj9vm");
    if (openj9)
        return error_new("it is OpenJ9, and only HotSpot can be attached to");
    /* An agent stays loaded. By any other path, each attach would add a copy of it. */
    AUTO_FREE char *path = loaded_library(target->pid, file_name);
    if (!path)
        TRY(workspace_offer_agent(workspace, file_name, &path));
    TRY(load(target, path, options));
    *agent = (struct attached_agent){.target = target, .path = TAKE(path)};
    return NULL;
}

void jvm_detach_agent(struct attached_agent *agent)
{
    if (agent->path && process_birth(agent->target->pid) == agent->target->birth &&
        jvm_is_running_in(agent->target->pid))
        error_free(load(agent->target, agent->path, AGENT_STOP));
    free(TAKE(agent->path));
}
