#include "collect/trace/trace_selection.h"

#include "base/text.h"
#include "formats/probe_providers.h"

enum { NAMED_LIMIT = 16 };

/* Returns the pattern that matches a probe, or NULL. Of several, the first that gives types wins. */
static const struct probe_pattern *pattern_for(const probe_patterns *patterns, const char *probe)
{
    const struct probe_pattern *best = NULL;
    vector_each (pattern, patterns)
        if (text_matches(pattern->glob, probe) && (!best || (!best->types.count && pattern->types.count)))
            best = pattern;
    return best;
}

static void tell_of_unreadable_arguments(struct trace_messages *messages, const struct probe_site *site)
{
    for (size_t i = 0; i < site->arguments.count; i++)
        if (site->arguments.items[i].location == USDT_UNREADABLE)
            trace_messages_add(messages,
                               "argument %zu of %s is in a form that cannot be read (%s), so it is null; have the "
                               "program pass an integer or a pointer in a local variable",
                               i + 1, site->probe, site->arguments.items[i].text);
}

static void select_site(struct trace_selection *selection, struct trace_file *file, const struct probe_site *site)
{
    const struct probe_pattern *pattern = pattern_for(selection->patterns, site->probe);
    if (!pattern)
        return;
    struct arena *arena = &selection->files.arena;
    size_t count = site->arguments.count;
    struct probe_types types = pattern->types.count ? pattern->types : probe_known_types(site->probe, count, arena);
    struct trace_decoder *decoder = arena_zeroed(arena, 1, sizeof *decoder);
    struct trace_site instructions;
    if (trace_decoder_init(decoder, site, &types, &instructions) && !strpbrk(pattern->glob, "*?"))
        trace_messages_add(selection->messages, "%s has %zu argument%s, so the types after that are ignored",
                           site->probe, count, plural(count));
    if (trace_kernel_define(selection->kernel, selection->site_count, &instructions)) {
        trace_messages_add(selection->messages,
                           "more than %d places match, so some in %s are left out; name fewer probes", TRACE_SITE_LIMIT,
                           file->path);
        return;
    }
    tell_of_unreadable_arguments(selection->messages, site);
    selection->decoders[selection->site_count] = decoder;
    vector_push(&file->uprobes,
                {.offset = site->offset, .semaphore_offset = site->semaphore_offset, .site = selection->site_count++});
}

void trace_selection_update(struct trace_selection *selection)
{
    while (selection->examined < selection->files.with_probes.count) {
        struct trace_file *file = selection->files.with_probes.items[selection->examined++];
        vector_each (site, &file->sites)
            select_site(selection, file, site);
        if (file->uprobes.count)
            vector_push(&selection->wanted, file);
    }
}

bool trace_selection_has(const struct trace_selection *selection, const char *glob, bool mapped_only)
{
    vector_each (file, &selection->files.with_probes)
        vector_each (site, &(*file)->sites)
            if (((*file)->was_mapped || !mapped_only) && text_matches(glob, site->probe))
                return true;
    return false;
}

/* Lists the probes that match `glob`, or only their providers. */
static void name_existing(const probe_descriptions *probes, const char *glob, bool by_provider, struct buffer *out)
{
    const char *previous = "";
    size_t count = 0;
    vector_each (probe, probes) {
        size_t length = by_provider ? strcspn(probe->probe, ":") : strlen(probe->probe);
        if (!text_matches(glob, probe->probe) || strncmp(previous, probe->probe, length + 1) == 0)
            continue;
        previous = probe->probe;
        if (count++ < NAMED_LIMIT)
            buffer_printf(out, "%s%.*s%s", out->size ? ", " : "", (int)length, probe->probe, by_provider ? ":*" : "");
    }
    if (count > NAMED_LIMIT)
        buffer_printf(out, " and %zu more", count - NAMED_LIMIT);
}

struct error *trace_selection_explain(struct trace_selection *selection, const struct probe_pattern *pattern)
{
    AUTO(vector_free) probe_descriptions probes = {0};
    trace_files_describe(&selection->files, &probes);
    struct error *error = error_new("no probe matches \"%s\"", pattern->glob);
    struct nearest nearest = {.word = pattern->glob};
    vector_each (probe, &probes)
        nearest_offer(&nearest, probe->probe);
    if (nearest.best)
        error = error_advice(error, "the nearest is %s", nearest.best);
    AUTO_FREE char *siblings = string_format("%s:*", pattern->provider);
    bool has_provider = trace_selection_has(selection, siblings, false);
    const struct probe_provider *provider = probe_provider_find(pattern->provider);
    if (provider && !has_provider)
        error = error_advice(error, "%s", provider->advice);
    if (!probes.count)
        return error_advice(error, "the program and its libraries have no USDT probes");
    AUTO(buffer_free) struct buffer names = {0};
    name_existing(&probes, has_provider ? siblings : "*", !has_provider && probes.count > NAMED_LIMIT, &names);
    return error_advice(error, "there are %s; \"hotasm trace --list\" describes them", buffer_text(&names));
}

void trace_selection_free(struct trace_selection *selection)
{
    vector_free(&selection->wanted);
    trace_files_free(&selection->files);
}
