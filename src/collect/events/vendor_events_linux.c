#include "collect/events/vendor_events.h"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <strings.h>

struct library {
    __typeof__(pfm_initialize) *initialize;
    __typeof__(pfm_get_os_event_encoding) *encode;
    __typeof__(pfm_get_pmu_info) *pmu_info;
    __typeof__(pfm_get_event_next) *next_event;
    __typeof__(pfm_get_event_info) *event_info;
    __typeof__(pfm_get_event_attr_info) *attribute_info;
};

/* libpfm4's tables are megabytes of relocations, so it is loaded only when a name needs it. */
static bool library_open(struct library *library)
{
    void *handle = dlopen("libpfm.so.4", RTLD_NOW);
    if (!handle)
        return false;
    *library = (struct library){.initialize = dlsym(handle, "pfm_initialize"),
                                .encode = dlsym(handle, "pfm_get_os_event_encoding"),
                                .pmu_info = dlsym(handle, "pfm_get_pmu_info"),
                                .next_event = dlsym(handle, "pfm_get_event_next"),
                                .event_info = dlsym(handle, "pfm_get_event_info"),
                                .attribute_info = dlsym(handle, "pfm_get_event_attr_info")};
    return library->initialize && library->encode && library->pmu_info && library->next_event && library->event_info &&
           library->attribute_info && library->initialize() == PFM_SUCCESS;
}

static void visit_event(const struct library *library, int event, event_name_visitor *visit, void *context)
{
    pfm_event_info_t info = {.size = sizeof info};
    if (library->event_info(event, PFM_OS_NONE, &info) != PFM_SUCCESS)
        return;
    bool has_masks = false;
    for (int i = 0; i < info.nattrs; i++) {
        pfm_event_attr_info_t attribute = {.size = sizeof attribute};
        if (library->attribute_info(event, i, PFM_OS_NONE, &attribute) != PFM_SUCCESS ||
            attribute.type != PFM_ATTR_UMASK)
            continue;
        AUTO_FREE char *name = string_format("%s.%s", info.name, attribute.name);
        visit(context, name, NULL, EVENT_KIND_VENDOR);
        has_masks = true;
    }
    if (!has_masks)
        visit(context, info.name, NULL, EVENT_KIND_VENDOR);
}

static void visit_processors(const struct library *library, bool present, event_name_visitor *visit, void *context)
{
    for (int pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++) {
        pfm_pmu_info_t info = {.size = sizeof info};
        if (library->pmu_info((pfm_pmu_t)pmu, &info) != PFM_SUCCESS || info.type != PFM_PMU_TYPE_CORE ||
            info.is_present != present)
            continue;
        for (int event = info.first_event; event >= 0; event = library->next_event(event))
            visit_event(library, event, visit, context);
    }
}

struct search {
    const char *name;
    bool found;
};

static void match_name(void *context, const char *name, const char *alias, enum event_kind kind)
{
    struct search *search = context;
    search->found |= strcasecmp(name, search->name) == 0;
}

enum vendor_lookup vendor_event_find(const char *name, struct event_encoding *encoding)
{
    struct library library;
    if (!library_open(&library))
        return VENDOR_NO_LIBRARY;
    struct perf_event_attr attributes = {0};
    pfm_perf_encode_arg_t request = {.attr = &attributes, .size = sizeof request};
    pfm_event_info_t info = {.size = sizeof info};
    /* libpfm4 also has names of its own for the generic events and for tracepoints. Those are not perf's spellings. */
    if (library.encode(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request) == PFM_SUCCESS &&
        library.event_info(request.idx, PFM_OS_NONE, &info) == PFM_SUCCESS && info.pmu != PFM_PMU_PERF_EVENT) {
        *encoding = (struct event_encoding){.type = attributes.type,
                                            .config = {attributes.config, attributes.config1, attributes.config2}};
        return VENDOR_FOUND;
    }
    AUTO_FREE char *dotted = string_copy(strstr(name, "::") ? strstr(name, "::") + 2 : name);
    for (char *colon = dotted; (colon = strchr(colon, ':'));)
        *colon = '.';
    struct search search = {.name = dotted};
    visit_processors(&library, false, match_name, &search);
    return search.found ? VENDOR_OTHER_CPU : VENDOR_UNKNOWN;
}

void vendor_events_visit(event_name_visitor *visit, void *context)
{
    struct library library;
    if (library_open(&library))
        visit_processors(&library, true, visit, context);
}
