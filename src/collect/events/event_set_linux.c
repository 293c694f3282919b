#include "collect/events/event_set.h"

#include "base/file.h"
#include "base/text.h"
#include "collect/events/generic_events.h"
#include "collect/events/pmu.h"
#include "collect/events/vendor_events.h"

#include <linux/perf_event.h>

struct resolver {
    const char *sysfs;
    struct arena *arena;
    pmu_list pmus;
    size_t core_count; /* A hybrid CPU has more than one kind of core. */
    bool has_ibs;
};

static bool is_core(const struct pmu *pmu)
{
    return pmu->cpus || pmu->type == PERF_TYPE_RAW;
}

static void add_encoding(struct event *event, struct event_encoding encoding)
{
    if (event->encoding_count < ENCODING_LIMIT)
        event->encodings[event->encoding_count++] = encoding;
}

static struct event_encoding on_pmu(const struct resolver *resolver, const struct pmu *pmu,
                                    struct event_encoding encoding)
{
    bool is_generic = encoding.type == PERF_TYPE_HARDWARE || encoding.type == PERF_TYPE_HW_CACHE;
    if (!is_generic)
        encoding.type = pmu->type;
    encoding.driver = pmu->name;
    encoding.most_precise = pmu->most_precise;
    encoding.is_beside_cores = !is_core(pmu);
    encoding.is_precise_by_ibs = resolver->has_ibs && is_core(pmu);
    if (pmu->cpus && resolver->core_count > 1) {
        encoding.pmu = pmu->name;
        encoding.cpus = pmu->cpus;
        encoding.config[0] |= is_generic ? (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT : 0;
    }
    return encoding;
}

static void add_on_every_core(const struct resolver *resolver, struct event *event, struct event_encoding encoding)
{
    vector_each (pmu, &resolver->pmus)
        if (encoding.type != PERF_TYPE_SOFTWARE && (resolver->core_count ? pmu->cpus != NULL : is_core(pmu)))
            add_encoding(event, on_pmu(resolver, pmu, encoding));
    if (!event->encoding_count)
        add_encoding(event, encoding);
}

/* Takes the terms that mean the same on every PMU. */
static struct error *apply_common_term(struct event_term term, struct event *event, bool *applied)
{
    *applied = true;
    if (text_equal(term.key, "period"))
        return event_term_number(term, &event->period);
    if (text_equal(term.key, "freq"))
        return event_term_number(term, &event->frequency);
    *applied = text_equal(term.key, "name") && term.value;
    if (*applied)
        event->name = term.value;
    return NULL;
}

/* With no `pmu`, only the common terms are applied. */
static struct error *apply_terms(const struct resolver *resolver, const struct event_spelling *spelling,
                                 const struct pmu *pmu, struct event *event)
{
    struct event_encoding encoding = {.type = pmu ? pmu->type : 0};
    for (size_t i = 0; i < spelling->term_count; i++) {
        struct event_term term = spelling->terms[i];
        bool applied;
        TRY(apply_common_term(term, event, &applied));
        if (applied || (!pmu && !event->encoding_count))
            continue;
        if (!pmu)
            return error_new("\"%s\" takes only the terms period, freq and name", spelling->name);
        if (!is_core(pmu) || term.value || pmu_find_event(pmu, term.key, resolver->arena) ||
            !generic_event_find(term.key, &encoding))
            TRY(pmu_apply_term(pmu, term, resolver->arena, &encoding));
    }
    if (pmu)
        add_encoding(event, on_pmu(resolver, pmu, encoding));
    return NULL;
}

static struct error *add_named_in_sysfs(const struct resolver *resolver, const char *name, struct event *event)
{
    vector_each (pmu, &resolver->pmus) {
        if (!pmu_find_event(pmu, name, resolver->arena) ||
            (event->encoding_count && !(pmu->cpus && event->encodings->cpus)))
            continue;
        struct event_encoding encoding = {.type = pmu->type};
        TRY(pmu_apply_term(pmu, (struct event_term){.key = name}, resolver->arena, &encoding));
        add_encoding(event, on_pmu(resolver, pmu, encoding));
    }
    return NULL;
}

/*
 * Events are inherited by every new thread, and an inherited uprobe makes the program's fork and pthread_create
 * fail. So no spelling may reach one.
 */
static struct error *refuse_probe(void)
{
    return error_new("uprobes and kprobes cannot be counted or sampled, since following them into new threads would "
                     "break the program");
}

static struct error *add_tracepoint(const struct resolver *resolver, const char *name, struct event *event)
{
    const char *colon = strchr(name, ':');
    if (!colon || strchr(name, '.'))
        return NULL;
    const char *path = arena_format(resolver->arena, "%.*s/%s", (int)(colon - name), name, colon + 1);
    long long id =
        file_number(arena_format(resolver->arena, "%s/kernel/tracing/events/%s/id", resolver->sysfs, path), -1);
    AUTO_FREE char *uprobes = file_text("%s/kernel/tracing/uprobe_events", resolver->sysfs);
    if (id >= 0 && uprobes && strstr(uprobes, arena_format(resolver->arena, ":%s ", path)))
        return refuse_probe();
    if (id >= 0)
        add_encoding(event, (struct event_encoding){.type = PERF_TYPE_TRACEPOINT, .config = {(uint64_t)id}});
    return NULL;
}

struct suggestion {
    struct nearest nearest;
    struct arena *arena;
};

static void offer_name(void *context, const char *name, const char *alias, enum event_kind kind)
{
    struct suggestion *suggestion = context;
    nearest_offer(&suggestion->nearest, arena_intern(suggestion->arena, name));
    if (alias)
        nearest_offer(&suggestion->nearest, arena_intern(suggestion->arena, alias));
}

static struct error *no_such_event(const struct resolver *resolver, const struct event_spelling *spelling,
                                   enum vendor_lookup vendor)
{
    struct suggestion suggestion = {.nearest = {.word = spelling->name}, .arena = resolver->arena};
    event_names_visit(resolver->sysfs, true, offer_name, &suggestion);
    if (spelling->terms)
        vector_each (pmu, &resolver->pmus)
            nearest_offer(&suggestion.nearest, pmu->name);
    struct error *error =
        error_new("there is no %s called \"%s\"", spelling->terms ? "PMU or event" : "event", spelling->name);
    const char *colon = strchr(spelling->name, ':');
    struct event_encoding unused;
    if (colon && generic_event_find(
                     arena_format(resolver->arena, "%.*s", (int)(colon - spelling->name), spelling->name), &unused))
        return error_advice(error, "the modifiers are u, k, h, p to ppp, and P");
    if (suggestion.nearest.best)
        return error_advice(error, "did you mean \"%s\"?", suggestion.nearest.best);
    if (colon)
        error = error_advice(error, "a tracepoint needs root, and tracefs mounted on /sys/kernel/tracing");
    if (vendor == VENDOR_NO_LIBRARY)
        error = error_advice(error, "the names in processor manuals need the package libpfm4");
    return error_advice(error, "\"hotasm stat --list\" shows what this machine has");
}

static struct error *resolve_name(const struct resolver *resolver, const struct event_spelling *spelling,
                                  struct event *event)
{
    struct event_encoding encoding = {.type = PERF_TYPE_RAW};
    if (generic_event_find(spelling->name, &encoding) || raw_code_parse(spelling->name, &encoding.config[0])) {
        add_on_every_core(resolver, event, encoding);
        return NULL;
    }
    TRY(add_named_in_sysfs(resolver, spelling->name, event));
    TRY(add_tracepoint(resolver, spelling->name, event));
    bool is_absent_core =
        spelling->terms && (text_equal(spelling->name, "cpu") || text_equal(spelling->name, "cpu_core") ||
                            text_equal(spelling->name, "cpu_atom") || text_starts_with(spelling->name, "armv"));
    if (event->encoding_count || is_absent_core)
        return NULL;
    enum vendor_lookup vendor = vendor_event_find(spelling->name, &encoding);
    if (vendor != VENDOR_FOUND)
        return vendor == VENDOR_OTHER_CPU ? NULL : no_such_event(resolver, spelling, vendor);
    /* A vendor's code means something else on the other kind of core. */
    vector_each (pmu, &resolver->pmus)
        if (pmu->type == encoding.type)
            encoding = on_pmu(resolver, pmu, encoding);
    add_encoding(event, encoding);
    return NULL;
}

static void classify(struct event *event)
{
    const struct event_encoding *first = event->encodings;
    bool software = event->encoding_count && first->type == PERF_TYPE_SOFTWARE;
    bool tracepoint = event->encoding_count && first->type == PERF_TYPE_TRACEPOINT;
    uint64_t config = first->config[0];
    event->is_hardware = !software && !tracepoint;
    event->is_time = software && (config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK);
    event->has_no_skid = !event->is_hardware && !event->is_time;
    event->happens_in_kernel =
        tracepoint || (software && (config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                    config == PERF_COUNT_SW_CPU_MIGRATIONS || config == PERF_COUNT_SW_CGROUP_SWITCHES));
}

static struct error *resolve(const struct resolver *resolver, const struct event_spelling *spelling,
                             struct event *event)
{
    const struct pmu *named = NULL;
    vector_each (pmu, &resolver->pmus)
        if (spelling->terms && text_equal(pmu->name, spelling->name))
            named = pmu;
    if (text_equal(spelling->name, "uprobe") || text_equal(spelling->name, "kprobe") ||
        (named && named->type == PERF_TYPE_TRACEPOINT))
        return refuse_probe();
    if (!named)
        TRY(resolve_name(resolver, spelling, event));
    TRY(error_context(apply_terms(resolver, spelling, named, event), "cannot use \"%s\"", spelling->text));
    classify(event);
    event->is_on_some_cores = event->encodings->cpus && event->encoding_count < resolver->core_count;
    return NULL;
}

struct error *event_set_add(struct event_set *set, const char *list, const char *sysfs)
{
    AUTO(vector_free) event_spellings spellings = {0};
    AUTO(vector_free) pmu_list pmus = {0};
    TRY(event_list_parse(list, &set->arena, &spellings));
    pmu_list_read(sysfs, &set->arena, &pmus);
    struct resolver resolver = {.sysfs = sysfs, .arena = &set->arena, .pmus = pmus};
    vector_each (pmu, &pmus) {
        resolver.core_count += pmu->cpus != NULL;
        resolver.has_ibs |= text_equal(pmu->name, "ibs_op");
    }
    size_t first = set->all.count;
    vector_each (spelling, &spellings) {
        struct event event = {
            .name = spelling->text, .modifiers = spelling->modifiers, .leader = first + spelling->leader};
        TRY(resolve(&resolver, spelling, &event));
        if (event.leader < set->all.count)
            event.is_in_group = set->all.items[event.leader].is_in_group = true;
        vector_push(&set->all, event);
    }
    return NULL;
}

void event_names_visit(const char *sysfs, bool vendor, event_name_visitor *visit, void *context)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(vector_free) pmu_list pmus = {0};
    generic_events_visit(visit, context);
    pmu_list_read(sysfs, &arena, &pmus);
    vector_each (pmu, &pmus) {
        AUTO(vector_free) name_list names = {0};
        pmu_names(pmu, "events", &arena, &names);
        vector_each (name, &names)
            visit(context, arena_format(&arena, "%s/%s/", pmu->name, *name), *name, EVENT_KIND_PMU);
    }
    if (vendor)
        vendor_events_visit(visit, context);
}

void event_set_free(struct event_set *set)
{
    vector_free(&set->all);
    arena_free(&set->arena);
}
