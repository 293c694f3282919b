#include "preload/environment.h"

#include "formats/preload_layout.h"
#include "preload/system_call.h"

#include <stdatomic.h>

/*
 * Runtimes find the auxiliary vector behind the list of variables, so the list must keep its length. If LD_PRELOAD held
 * nothing but the agent, it gets this name, which is as long.
 */
#define STAND_IN "HOTASM_LIB"

enum { SHOWN_LIMIT = 8192 };

extern char **environ __attribute__((weak)); /* NOLINT(readability-redundant-declaration): this makes it weak. */

static struct {
    atomic_flag lock;
    int count;
    char *hidden; /* This is the variable whose place `text` has taken. */
    char text[SHOWN_LIMIT];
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

static bool is_separator(char letter)
{
    return letter == ':' || letter == ' ';
}

static char *find_entry(char *list, const char *agent_name, size_t *length)
{
    for (char *entry = list; entry && *entry; entry += *length + (entry[*length] != 0)) {
        const char *name = entry;
        for (*length = 0; entry[*length] && !is_separator(entry[*length]); ++*length)
            name = entry[*length] == '/' ? entry + *length + 1 : name;
        if (preload_starts_with(name, agent_name))
            return entry;
    }
    return NULL;
}

const char *environment_find_agent(char *const *variables, const char *agent_name, size_t *length)
{
    return find_entry(environment_get(variables, PRELOAD_VARIABLE), agent_name, length);
}

/* Sanitizers read /proc/self/environ only up to its first empty string, so a gap there is made to look like a variable.
 */
static void fill_gap(char *gap, size_t length)
{
    memset(gap, '-', length);
    if (length >= sizeof STAND_IN)
        memcpy(gap, STAND_IN "=", sizeof STAND_IN);
}

/* Takes the agent out with the separator that came with it. Returns false, and leaves it, if the list has no more. */
static bool remove_agent(char *list, const char *agent_name)
{
    size_t length;
    for (char *entry; (entry = find_entry(list, agent_name, &length));) {
        if (entry == list && !entry[length])
            return false;
        char *start = entry == list ? entry : entry - 1;
        fill_gap(stpcpy(start, start + length + 1) + 1, length);
    }
    return true;
}

void environment_hide_agent(char **variables, const char *agent_name)
{
    char *list = environment_get(variables, PRELOAD_VARIABLE);
    if (list && !remove_agent(list, agent_name))
        memcpy(list - sizeof STAND_IN, STAND_IN, sizeof STAND_IN - 1);
}

static size_t list_size(char *const *variables)
{
    size_t count = 3; /* There may be two more variables, and there is a NULL. */
    for (; variables && *variables; variables++)
        count++;
    return count * sizeof(char *);
}

static size_t preload_size(char *const *variables, const struct environment_change *change)
{
    const char *list = environment_get(variables, PRELOAD_VARIABLE);
    return sizeof PRELOAD_VARIABLE "=:" + (change->library ? strlen(change->library) : 0) + (list ? strlen(list) : 0);
}

size_t environment_size(char *const *variables, const struct environment_change *change)
{
    const char *options = environment_get(variables, PRELOAD_ASAN_VARIABLE);
    return list_size(variables) + preload_size(variables, change) +
           sizeof PRELOAD_ASAN_VARIABLE "=:" PRELOAD_ASAN_OPTION + (options ? strlen(options) : 0);
}

/* Writes the changed LD_PRELOAD. Returns false if there is to be none. An empty one of the program's stays empty. */
static bool write_preloads(char *text, char *const *variables, const struct environment_change *change)
{
    const char *given = environment_get(variables, PRELOAD_VARIABLE), *library = change->library;
    char *list = stpcpy(text, PRELOAD_VARIABLE "=");
    char *own = library && change->goes_first ? stpcpy(stpcpy(list, library), ":") : list;
    stpcpy(own, given ? given : "");
    bool has_own = given && remove_agent(own, change->agent_name);
    if (library && !has_own)
        stpcpy(list, library);
    else if (library && !change->goes_first)
        stpcpy(stpcpy(own + strlen(own), ":"), library);
    return library || has_own;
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

char **environment_copy(char *const *variables, const struct environment_change *change, void *memory)
{
    char **list = copy(variables, memory), *text = (char *)memory + list_size(variables);
    replace(list, STAND_IN, NULL);
    replace(list, PRELOAD_VARIABLE, write_preloads(text, variables, change) ? text : NULL);
    if (change->dropped_variable)
        replace(list, change->dropped_variable, NULL);
    const char *options = environment_get(variables, PRELOAD_ASAN_VARIABLE);
    if (change->library && change->goes_first && !(options && preload_starts_with(options, PRELOAD_ASAN_OPTION))) {
        text += preload_size(variables, change);
        char *end = stpcpy(text, PRELOAD_ASAN_VARIABLE "=" PRELOAD_ASAN_OPTION);
        if (options)
            stpcpy(stpcpy(end, ":"), options);
        replace(list, PRELOAD_ASAN_VARIABLE, text);
    }
    return list;
}

static void lock_showing(void)
{
    while (atomic_flag_test_and_set(&showing.lock))
        kernel_sleep(10000);
}

void environment_begin_showing(const struct environment_change *change)
{
    lock_showing();
    char **variables = environment_current(), **place = find(variables, PRELOAD_VARIABLE);
    place = place ? place : find(variables, STAND_IN);
    if (showing.count++ == 0 && place && preload_size(variables, change) <= sizeof showing.text &&
        *place != showing.text) {
        write_preloads(showing.text, variables, change);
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
