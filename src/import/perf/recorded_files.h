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

/* Adds the paths at which perf's cache would keep this kind of file, which is "elf", "vdso" or "kallsyms". */
void recorded_add_cached(const struct recorded_run *run, struct bytes build_id, const char *kind, path_list *paths);

/*
 * Opens the first of `paths`, or of the usual paths for build ids, that has this build id and holds code. Returns a
 * file that the caller frees, or NULL.
 */
struct native_file *recorded_open_by_build_id(const struct recorded_run *run, struct bytes build_id, path_list *paths);

/* Does what mapped_file_open does, for a mapping of the recorded run. */
struct error *recorded_open_binary(const struct recorded_run *run, const struct mapping_event *mapping,
                                   const char *path, struct native_file **file);

/*
 * Finds the jitdump or perf map that the run knew by this path, and adds it to the import. Returns false if it is
 * nowhere.
 */
bool recorded_find_jit_file(const struct recorded_run *run, const char *path, uint32_t pid);

/* Tells whether the run was recorded under this machine's name and kernel release. */
bool recorded_on_this_system(const struct recorded_run *run);
