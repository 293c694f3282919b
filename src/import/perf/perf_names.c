#include "import/perf/perf_names.h"

#include "base/text.h"

struct event_record perf_event_named(struct arena *arena, const char *name)
{
    const char *open = strchr(name, '/'), *close = strrchr(name, '/');
    if (!text_starts_with(name, "cpu_") || !open || close <= open + 1)
        return (struct event_record){.name = arena_intern(arena, name)};
    const char *modifiers = close + 1 + (close[1] == ':');
    AUTO_FREE char *pmu = string_format("%.*s", (int)(open - name), name);
    AUTO_FREE char *bare =
        string_format("%.*s%s%s", (int)(close - open - 1), open + 1, *modifiers ? ":" : "", modifiers);
    return (struct event_record){.name = arena_intern(arena, bare), .pmu = arena_intern(arena, pmu)};
}
