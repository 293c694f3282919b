#include "collect/sample/dtrace/dtrace_program.h"

#include "base/file.h"
#include "base/text.h"
#include "collect/sample/dtrace/dtrace_stack_script.h"
#include "collect/sample/dtrace/dtrace_system.h"
#include "isa/isa.h"

#include <inttypes.h>
#include <unistd.h>

#define SAMPLE_CLAUSE "/* This records only integers,"
#define USUAL_FOLDERS "/usr/sbin:/usr/local/sbin"

enum { INSPECTED_SIZE = 4096 };

extern const char dtrace_sample_script[];

/* SystemTap's script is recognised by its text, so that it is never run, and least of all as root. */
static bool is_systemtaps(int fd)
{
    AUTO(buffer_free) struct buffer start = {0};
    file_read_some(fd, INSPECTED_SIZE, &start);
    return text_starts_with(buffer_text(&start), "#!") && strstr(buffer_text(&start), "is part of systemtap");
}

struct error *dtrace_program_is_wrong(const char *path)
{
    return error_new("\"%s\" is SystemTap's script of that name, which only builds probes and cannot sample; %s", path,
                     dtrace_system_describe().how_to_get);
}

struct error *dtrace_program_find(char **path)
{
    const char *own = getenv("PATH");
    AUTO_FREE char *folders = string_format("%s:" USUAL_FOLDERS, own ? own : "");
    AUTO_FREE char *systemtap_script = NULL;
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        /* What may run as root does not come from the working folder by accident. */
        AUTO_FREE char *candidate = string_format("%s/dtrace", folder);
        if (!*folder || text_equal(folder, ".") || access(candidate, X_OK))
            continue;
        AUTO_CLOSE int fd = file_open_regular(candidate);
        if (fd >= 0 && !is_systemtaps(fd)) {
            *path = TAKE(candidate);
            return NULL;
        }
        if (fd >= 0 && !systemtap_script)
            systemtap_script = TAKE(candidate);
    }
    return systemtap_script
               ? dtrace_program_is_wrong(systemtap_script)
               : error_new("there is no dtrace on PATH or in /usr/sbin; %s", dtrace_system_describe().how_to_get);
}

static void add_script_with_stacks(struct buffer *script)
{
    const char *clause = strstr(dtrace_sample_script, SAMPLE_CLAUSE), *options = dtrace_system_describe().stack_options;
    buffer_print(script, options ? options : "");
    buffer_add(script, dtrace_sample_script, (size_t)(clause - dtrace_sample_script));
    dtrace_stack_script_add(script, call_convention_find(isa_find(isa_host_name())));
    buffer_print(script, strstr(clause, "\n\n") + 1);
}

char *dtrace_program_script(uint64_t rate, pid_t supervisor, bool with_stacks)
{
    AUTO(buffer_free) struct buffer usual = {0};
    if (with_stacks)
        add_script_with_stacks(&usual);
    else
        buffer_print(&usual, dtrace_sample_script);
    AUTO_FREE char *probe = string_format("profile-%" PRIu64, rate);
    AUTO_FREE char *clock = string_format("now = %s", dtrace_system_describe().clock);
    AUTO_FREE char *its_supervisor = string_format("supervisor = %d", supervisor);
    const struct {
        const char *usual, *wanted;
    } substitutions[] = {{.usual = "profile-997", .wanted = probe},
                         {.usual = "now = timestamp", .wanted = clock},
                         {.usual = "supervisor = -1", .wanted = its_supervisor}};
    struct buffer script = {0};
    for (const char *at = buffer_text(&usual); *at;) {
        size_t i = 0;
        while (i < COUNT_OF(substitutions) && !text_starts_with(at, substitutions[i].usual))
            i++;
        if (i < COUNT_OF(substitutions)) {
            buffer_print(&script, substitutions[i].wanted);
            at += strlen(substitutions[i].usual);
        } else {
            buffer_add(&script, at++, 1);
        }
    }
    return buffer_text(&script);
}
