/* Finds, on this machine, the very files that a perf.data speaks of, and never another that only has the same name. */
#pragma once

#include "capture/elf/native_elf.h"
#include "formats/perf_header.h"
#include "import/common/import_state.h"
#include "import/common/input.h"

struct recorded_run {
    struct import *import;
    const struct input *input;
    const struct perf_header *header;
};

typedef VECTOR(char *) path_list;
void path_list_free(path_list *paths);

/* Adds the places where perf's cache would keep this kind of file: "elf", "vdso" or "kallsyms". */
void recorded_add_cached(const struct recorded_run *run, struct bytes build_id, const char *kind, path_list *paths);

/* The first of `paths`, or of the usual places for build ids, that has this build id and holds code. Or NULL. */
struct native_file *recorded_open_by_build_id(const struct recorded_run *run, struct bytes build_id, path_list *paths);

/* As mapped_file_open does. */
struct error *recorded_open_binary(const struct recorded_run *run, const struct mapping_event *mapping,
                                   const char *path, struct native_file **file);

/* Has the jitdump or perf map that the run knew by this path imported too. False if it is nowhere. */
bool recorded_find_jit_file(const struct recorded_run *run, const char *path, uint32_t pid);

/* True if it ran under this machine's name and kernel release. */
bool recorded_on_this_system(const struct recorded_run *run);
