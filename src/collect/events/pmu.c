#include "collect/events/pmu.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <strings.h>

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void list_folder(const char *path, struct arena *arena, name_list *names)
{
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (!strchr(entry->d_name, '.')) /* This also skips "name.scale" and "name.unit". */
            vector_push(names, arena_intern(arena, entry->d_name));
    if (folder)
        closedir(folder);
    vector_sort(names, by_text);
}

void pmu_list_read(const char *sysfs, struct arena *arena, pmu_list *pmus)
{
    const char *devices = arena_format(arena, "%s/bus/event_source/devices", sysfs);
    AUTO(vector_free) name_list names = {0};
    list_folder(devices, arena, &names);
    vector_each (name, &names) {
        const char *folder = arena_format(arena, "%s/%s", devices, *name);
        long long type = file_number(arena_format(arena, "%s/type", folder), -1);
        AUTO_FREE char *cpus = file_text("%s/cpus", folder);
        long long most_precise = file_number(arena_format(arena, "%s/caps/max_precise", folder), 0);
        if (type >= 0)
            vector_push(pmus, {.name = *name,
                               .folder = folder,
                               .type = (uint32_t)type,
                               .cpus = arena_intern(arena, cpus),
                               .most_precise = (unsigned)most_precise & 3});
    }
}

void pmu_names(const struct pmu *pmu, const char *kind, struct arena *arena, name_list *names)
{
    list_folder(arena_format(arena, "%s/%s", pmu->folder, kind), arena, names);
}

const char *pmu_find_event(const struct pmu *pmu, const char *name, struct arena *arena)
{
    AUTO(vector_free) name_list names = {0};
    pmu_names(pmu, "events", arena, &names);
    vector_each (known, &names)
        if (strcasecmp(*known, name) == 0)
            return *known;
    return NULL;
}

struct error *event_term_number(struct event_term term, uint64_t *number)
{
    const char *text = term.value ? term.value : "1";
    char *end;
    errno = 0;
    *number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (errno || *end || !isdigit((unsigned char)*text))
        return error_new("the term \"%s\" needs a number, in decimal or after 0x, and not \"%s\"", term.key, text);
    return NULL;
}

bool raw_code_parse(const char *name, uint64_t *code)
{
    if (*name != 'r')
        return false;
    const char *digits = name + (text_starts_with(name, "r0x") ? 3 : 1);
    size_t length = strspn(digits, "0123456789abcdefABCDEF");
    *code = strtoull(digits, NULL, 16);
    return length && length <= 16 && !digits[length];
}

/* Reads "3" or "0-7" from a list of them. */
static bool take_range(const char **list, long *first, long *last)
{
    char *end;
    *first = *last = strtol(*list, &end, 10);
    if (end == *list)
        return false;
    if (*end == '-')
        *last = strtol(end + 1, &end, 10);
    *list = end + (*end == ',');
    return true;
}

bool cpu_list_has(const char *list, int cpu)
{
    for (long first, last; take_range(&list, &first, &last);)
        if (cpu >= first && cpu <= last)
            return true;
    return false;
}

bool encoding_next_cpu(const struct event_encoding *encoding, int *cpu)
{
    if (!encoding->needs_cpu)
        return ++*cpu == -1;
    const char *list = encoding->cpus;
    for (long first, last; take_range(&list, &first, &last);) {
        if (last > *cpu) {
            *cpu = (int)MAX(first, *cpu + 1);
            return true;
        }
    }
    return false;
}

/* `format` looks like "config:0-7,32-35". The value's bits go to those positions, lowest first. */
static struct error *scatter_bits(const char *format, struct event_term term, struct event_encoding *encoding)
{
    uint64_t value;
    TRY(event_term_number(term, &value));
    static const char *const fields[] = {"config:", "config1:", "config2:"};
    size_t field = 0;
    while (field < COUNT_OF(fields) && !text_starts_with(format, fields[field]))
        field++;
    if (field == COUNT_OF(fields))
        return error_new("the term \"%s\" sets \"%s\", which hotasm does not support", term.key, format);
    const char *ranges = format + strlen(fields[field]);
    int width = 0;
    for (long first, last; take_range(&ranges, &first, &last);) {
        for (long bit = MAX(first, 0); bit <= last && bit < 64; bit++, width++, value >>= 1)
            encoding->config[field] = (encoding->config[field] & ~(UINT64_C(1) << bit)) | (value & 1) << bit;
    }
    return value ? error_new("%s is too large for the term \"%s\", which has %d bit%s", term.value, term.key, width,
                             plural((uint64_t)width))
                 : NULL;
}

static struct error *unknown_term(const struct pmu *pmu, const char *key, struct arena *arena)
{
    AUTO(vector_free) name_list terms = {0};
    AUTO(vector_free) name_list events = {0};
    pmu_names(pmu, "format", arena, &terms);
    pmu_names(pmu, "events", arena, &events);
    struct nearest nearest = {.word = key};
    AUTO(buffer_free) struct buffer all = {0};
    vector_each (term, &terms) {
        nearest_offer(&nearest, *term);
        buffer_printf(&all, "%s, ", *term);
    }
    vector_each (event, &events)
        nearest_offer(&nearest, *event);
    struct error *error = error_new("the PMU \"%s\" has no term or event \"%s\"", pmu->name, key);
    return nearest.best ? error_advice(error, "did you mean \"%s\"?", nearest.best)
                        : error_advice(error, "its terms are %sconfig, period and name", buffer_text(&all));
}

static struct error *apply_field(const struct pmu *pmu, struct event_term term, struct arena *arena,
                                 struct event_encoding *encoding)
{
    if (text_equal(term.key, "config") || text_equal(term.key, "config1") || text_equal(term.key, "config2"))
        return scatter_bits(arena_format(arena, "%s:0-63", term.key), term, encoding);
    AUTO_FREE char *format = file_text("%s/format/%s", pmu->folder, term.key);
    return format ? scatter_bits(format, term, encoding) : unknown_term(pmu, term.key, arena);
}

struct error *pmu_apply_term(const struct pmu *pmu, struct event_term term, struct arena *arena,
                             struct event_encoding *encoding)
{
    uint64_t code;
    const char *named = term.value ? NULL : pmu_find_event(pmu, term.key, arena);
    if (!named && !term.value && raw_code_parse(term.key, &code)) {
        encoding->config[0] = code;
        return NULL;
    }
    if (!named)
        return apply_field(pmu, term, arena, encoding);
    AUTO_FREE char *terms = file_text("%s/events/%s", pmu->folder, named);
    AUTO(vector_free) event_spellings definition = {0};
    TRY(event_list_parse(arena_format(arena, "%s/%s/", pmu->name, terms ? terms : ""), arena, &definition));
    for (size_t i = 0; i < definition.items->term_count; i++) {
        struct event_term part = definition.items->terms[i];
        if (!text_equal(part.value, "?") && !text_equal(part.key, "period")) /* "?" is for the user to fill in. */
            TRY(apply_field(pmu, part, arena, encoding));
    }
    return NULL;
}
