#include "timer/environment.h"

#include "formats/preload_layout.h"
#include "timer/kernel.h"

#include <stdatomic.h>

/*
 * Runtimes find the auxiliary vector behind the list of variables, so the list must keep its length. If LD_PRELOAD held
 * nothing but the agent, it gets this name, which is as long.
 */
#define STAND_IN "HOTASM_LIB"

enum { PATH_LIMIT = 4096 };

extern char **environ __attribute__((weak)); /* NOLINT(readability-redundant-declaration): this makes it weak. */

static char agent_path[PATH_LIMIT];

static struct {
    atomic_flag lock;
    int count;
    char *hidden; /* This is the variable whose place `text` has taken. */
    char text[2 * PATH_LIMIT];
} showing;

static char *value_if_named(char *variable, const char *name)
{
    size_t length = strlen(name);
    return strncmp(variable, name, length) == 0 && variable[length] == '=' ? variable + length + 1 : NULL;
}

static char **find(char *const *variables, const char *name)
{
    for (; variables && *variables; variables++)
        if (value_if_named(*variables, name))
            return (char **)variables;
    return NULL;
}

char *environment_get(char *const *variables, const char *name)
{
    char **place = find(variables, name);
    return place ? value_if_named(*place, name) : NULL;
}

char **environment_current(void)
{
    return &environ ? environ : NULL;
}

const char *environment_agent_path(void)
{
    return agent_path;
}

bool environment_hide_agent(char **variables)
{
    char *list = environment_get(variables, PRELOAD_VARIABLE);
    size_t length = 0;
    while (list && list[length] && list[length] != ':')
        length++;
    if (!length || length >= sizeof agent_path)
        return false;
    memcpy(agent_path, list, length);
    if (strncmp(preload_base_name(agent_path), PRELOAD_AGENT_NAME, strlen(PRELOAD_AGENT_NAME)) != 0) {
        memset(agent_path, 0, length);
        return false;
    }
    if (list[length])
        memset(stpcpy(list, list + length + 1), 0, length + 1);
    else
        memcpy(list - sizeof STAND_IN, STAND_IN, sizeof STAND_IN - 1);
    return true;
}

/* Returns what the program itself preloads, or NULL if it would have no such variable. */
static const char *own_preloads(char *const *variables)
{
    const char *list = environment_get(variables, PRELOAD_VARIABLE);
    size_t length = strlen(agent_path);
    if (!list || !length || strncmp(list, agent_path, length) != 0)
        return list;
    return list[length] == ':' ? list + length + 1 : list[length] ? list : NULL;
}

bool environment_has_agent(char *const *variables)
{
    return own_preloads(variables) != environment_get(variables, PRELOAD_VARIABLE);
}

/* Writes "NAME=FIRST:SECOND", where either part may be NULL. Returns the address after its NUL. */
static char *put_variable(char *at, const char *name, const char *first, const char *second)
{
    at = stpcpy(stpcpy(stpcpy(at, name), "="), first ? first : "");
    return stpcpy(stpcpy(at, first && second ? ":" : ""), second ? second : "") + 1;
}

static size_t list_size(char *const *variables)
{
    size_t count = 3; /* There may be two more variables, and there is a NULL. */
    for (; variables && *variables; variables++)
        count++;
    return count * sizeof(char *);
}

static size_t preload_size(const char *preloads)
{
    return sizeof PRELOAD_VARIABLE "=:" + strlen(agent_path) + (preloads ? strlen(preloads) : 0);
}

size_t environment_size(char *const *variables)
{
    const char *options = environment_get(variables, PRELOAD_ASAN_VARIABLE);
    return list_size(variables) + preload_size(own_preloads(variables)) +
           sizeof PRELOAD_ASAN_VARIABLE "=:" PRELOAD_ASAN_OPTION + (options ? strlen(options) : 0);
}

static char **copy(char *const *variables, char **list)
{
    size_t count = 0;
    for (; variables && variables[count]; count++)
        list[count] = variables[count];
    list[count] = list[count + 1] = list[count + 2] = NULL;
    return list;
}

/* Puts `variable` in the place of the first of that name, or else at the end. With NULL, it removes that first. */
static void replace(char **list, const char *name, char *variable)
{
    while (*list && !value_if_named(*list, name))
        list++;
    if (variable)
        *list = variable;
    for (; !variable && *list; list++)
        list[0] = list[1];
}

char **environment_with_agent(char *const *variables, void *memory)
{
    char **list = copy(variables, memory), *text = (char *)memory + list_size(variables);
    const char *options = environment_get(variables, PRELOAD_ASAN_VARIABLE);
    char *more = put_variable(text, PRELOAD_VARIABLE, agent_path, own_preloads(variables));
    replace(list, STAND_IN, NULL);
    replace(list, PRELOAD_VARIABLE, text);
    if (!options || strncmp(options, PRELOAD_ASAN_OPTION, strlen(PRELOAD_ASAN_OPTION)) != 0) {
        put_variable(more, PRELOAD_ASAN_VARIABLE, PRELOAD_ASAN_OPTION, options);
        replace(list, PRELOAD_ASAN_VARIABLE, more);
    }
    return list;
}

char **environment_without_agent(char *const *variables, void *memory)
{
    char **list = copy(variables, memory), *text = (char *)memory + list_size(variables);
    const char *preloads = own_preloads(variables);
    put_variable(text, PRELOAD_VARIABLE, NULL, preloads);
    replace(list, PRELOAD_VARIABLE, preloads ? text : NULL);
    return list;
}

static void lock_showing(void)
{
    while (atomic_flag_test_and_set(&showing.lock))
        kernel_sleep(10000);
}

void environment_begin_showing(void)
{
    lock_showing();
    char **variables = environment_current(), **place = find(variables, PRELOAD_VARIABLE);
    const char *preloads = own_preloads(variables);
    place = place ? place : find(variables, STAND_IN);
    if (showing.count++ == 0 && place && preload_size(preloads) <= sizeof showing.text && *place != showing.text) {
        put_variable(showing.text, PRELOAD_VARIABLE, agent_path, preloads);
        showing.hidden = *place;
        *place = showing.text;
    }
    atomic_flag_clear(&showing.lock);
}

/* Another thread may have moved the list meanwhile, by setenv. */
static void stop_showing(void)
{
    for (char **place = environment_current(); showing.hidden && place && *place; place++)
        if (*place == showing.text)
            *place = showing.hidden;
}

void environment_end_showing(void)
{
    lock_showing();
    if (showing.count && --showing.count == 0)
        stop_showing();
    atomic_flag_clear(&showing.lock);
}

void environment_reset_in_child(void)
{
    showing.count = 0;
    atomic_flag_clear(&showing.lock);
}
