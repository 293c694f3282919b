#include "collect/setup/check_list.h"

#include "collect/os/host.h"
#include "collect/setup/installation.h"

#include <unistd.h>

void check_list_add_working(struct check_list *checks, const char *name, const char *detail)
{
    vector_push(&checks->results, {.name = name, .detail = arena_intern(&checks->arena, detail), .works = true});
}

void check_list_add_lacking(struct check_list *checks, const char *name, const char *detail, const char *fix)
{
    vector_push(&checks->results,
                {.name = name, .detail = arena_intern(&checks->arena, detail), .works = false, .fix = fix});
}

void check_list_add_file(struct check_list *checks, const char *name, const char *folder, const char *file)
{
    AUTO_FREE char *path = host_installed_path(folder, file);
    if (access(path, R_OK) == 0)
        check_list_add_working(checks, name, path);
    else
        check_list_add_lacking(checks, name, arena_format(&checks->arena, "%s is missing", path),
                               installation_repair_advice());
}

void check_list_free(struct check_list *checks)
{
    vector_free(&checks->results);
    arena_free(&checks->arena);
}
