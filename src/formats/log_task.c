#include "formats/log_task.h"

#include "recording/kept_calls.h"
#include "recording/record.h"

/* No real task comes near these. */
enum { CALLS_SIZE_LIMIT = 1 << 20, NAME_COUNT_LIMIT = 1 << 15 };

struct log_method {
    const char *owner, *name;
    uint64_t size;
};

static const struct log_method *method_named_in(const struct log_task *task, const char *line)
{
    return map_get_pointer(&task->methods, log_element_number(line, "method", 0), 0);
}

static void add_class(struct log_task *task, const char *line)
{
    char *name = log_element_text(line, "name", &task->arena);
    log_element_mend_class(name);
    map_set_pointer(&task->classes, log_element_number(line, "id", 0), 0, name);
}

static void add_method(struct log_task *task, const char *line)
{
    const char *owner = map_get_pointer(&task->classes, log_element_number(line, "holder", 0), 0);
    struct log_method method = {.owner = owner ? owner : "",
                                .name = log_element_text(line, "name", &task->arena),
                                .size = log_element_number(line, "bytes", 0)};
    map_set_pointer(&task->methods, log_element_number(line, "id", 0), 0,
                    arena_copy(&task->arena, &method, sizeof method));
}

static void keep_call(struct log_task *task, const char *reason)
{
    struct log_scope *scope = vector_last(&task->scopes);
    scope->has_reason = true;
    if (!scope->method || !scope->callee)
        return;
    AUTO(buffer_free) struct buffer path = {0};
    vector_each (each, &task->scopes)
        buffer_add_varint(&path, each->bci);
    AUTO_FREE char *callee = string_format("%s::%s", scope->callee->owner, scope->callee->name);
    kept_calls_add(&task->calls, &(struct kept_call){.path = buffer_bytes(&path),
                                                     .caller = scope->method->name,
                                                     .callee = callee,
                                                     .callee_size = scope->callee->size,
                                                     .reason = reason});
}

static void add_to_scope(struct log_task *task, const char *line)
{
    struct log_scope *scope = vector_last(&task->scopes);
    if (log_element_is(line, "bc")) {
        *scope = (struct log_scope){.method = scope->method, .bci = log_element_number(line, "bci", 0)};
    } else if (log_element_is(line, "call")) {
        scope->callee = method_named_in(task, line);
    } else if (log_element_is(line, "inline_fail")) {
        AUTO(arena_free) struct arena text = {0};
        keep_call(task, log_element_text(line, "reason", &text));
    } else if (log_element_is(line, "virtual_call") && !scope->has_reason) {
        keep_call(task, "virtual call"); /* JDK 8 gives no reason for these, and later ones give this. */
    } else if (log_element_is(line, "/parse")) {
        task->open_parses--;
        task->scopes.count = task->open_parses ? task->scopes.count - 1 : 0;
    }
}

/* C2 comes back to some calls when it has read all else, and then names their callers, innermost first. */
static void add_late_caller(struct log_task *task, const char *line)
{
    vector_push(&task->scopes, {0});
    memmove(task->scopes.items + 1, task->scopes.items, (task->scopes.count - 1) * sizeof *task->scopes.items);
    task->scopes.items[0] =
        (struct log_scope){.method = method_named_in(task, line), .bci = log_element_number(line, "bci", 0)};
}

void log_task_add_line(struct log_task *task, const char *line)
{
    if (task->calls.size > CALLS_SIZE_LIMIT || task->scopes.count > INLINE_DEPTH_LIMIT ||
        task->classes.count + task->methods.count > NAME_COUNT_LIMIT)
        return;
    if (log_element_is(line, "klass")) {
        add_class(task, line);
    } else if (log_element_is(line, "method")) {
        add_method(task, line);
    } else if (log_element_is(line, "parse")) {
        vector_push(&task->scopes, {.method = method_named_in(task, line)});
        task->open_parses++;
        task->is_naming_late_call = false;
    } else if (task->open_parses) {
        add_to_scope(task, line);
    } else if (log_element_is(line, "late_inline")) {
        task->scopes.count = 0;
        task->is_naming_late_call = true;
    } else if (task->is_naming_late_call && log_element_is(line, "jvms")) {
        add_late_caller(task, line);
    } else {
        task->is_naming_late_call = false;
    }
}

void log_task_free(struct log_task *task)
{
    buffer_free(&task->calls);
    vector_free(&task->scopes);
    map_free(&task->classes);
    map_free(&task->methods);
    arena_free(&task->arena);
    *task = (struct log_task){0};
}
