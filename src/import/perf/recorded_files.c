#include "import/perf/recorded_files.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/os/mapped_file.h"

#include <errno.h>
#include <sys/utsname.h>

/* perf's own clock starts a little apart from CLOCK_MONOTONIC, and is not steered by NTP. */
#define CLOCK_OFFSET_SECONDS 0.25
#define CLOCK_DRIFT 1e-4

void path_list_free(path_list *paths)
{
    vector_each (path, paths)
        free(*path);
    vector_free(paths);
}

static const char *root_of(const struct recorded_run *run)
{
    return run->import->options->symfs ? run->import->options->symfs : "";
}

bool recorded_on_this_system(const struct recorded_run *run)
{
    struct utsname here;
    return !uname(&here) && text_equal(run->header->host, here.nodename) &&
           text_equal(run->header->release, here.release);
}

static bool may_be_this_host(const struct recorded_run *run)
{
    struct utsname here;
    return !run->header->host || (!uname(&here) && text_equal(run->header->host, here.nodename));
}

static char *hexadecimal(struct bytes bytes)
{
    struct buffer text = {0};
    for (size_t i = 0; i < bytes.size; i++)
        buffer_printf(&text, "%02x", bytes.data[i]);
    return buffer_text(&text);
}

static void add_by_build_id(path_list *paths, const char *root, const char *folder, struct bytes id, const char *end)
{
    AUTO_FREE char *digits = hexadecimal(id);
    if (root && id.size > 1)
        vector_push(paths, string_format("%s%s/.build-id/%.2s/%s%s", root, folder, digits, digits + 2, end));
}

void recorded_add_cached(const struct recorded_run *run, struct bytes build_id, const char *kind, path_list *paths)
{
    AUTO_FREE char *end = string_format("/%s", kind);
    const char *const caches[][2] = {{getenv("PERF_BUILDID_DIR"), ""},
                                     {getenv("HOME"), "/.debug"},
                                     {run->import->options->symfs, "/.debug"},
                                     {run->import->options->symfs, ""}};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        add_by_build_id(paths, caches[i][0], caches[i][1], build_id, end);
        /* This is the layout from before Linux 4.8. */
        add_by_build_id(paths, caches[i][0], caches[i][1], build_id, "");
    }
}

/* A debug file has its binary's build id, and mostly none of its code. */
static bool holds_code(struct native_file *file)
{
    AUTO(vector_free) symbol_table functions = {0};
    file->format->add_symbols(file, NULL, NULL, &functions);
    size_t held = 0;
    vector_each (function, &functions)
        held += native_file_segment_at_address(file, function->start) != NULL;
    return held > functions.count / 2;
}

struct native_file *recorded_open_by_build_id(const struct recorded_run *run, struct bytes build_id, path_list *paths)
{
    recorded_add_cached(run, build_id, "elf", paths);
    const char *const roots[] = {run->import->options->symfs, ""};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        add_by_build_id(paths, roots[i], "/usr/lib", build_id, "");
        add_by_build_id(paths, roots[i], "/usr/lib/debug", build_id, "");
        add_by_build_id(paths, roots[i], "/usr/lib/debug", build_id, ".debug");
    }
    vector_each (path, paths) {
        AUTO_POINTER(native_file_free) struct native_file *file = native_elf_from_fd(file_open_regular(*path));
        if (file && perf_build_id_matches(build_id, file->build_id) &&
            (!text_ends_with(*path, ".debug") || holds_code(file)))
            return TAKE(file);
    }
    return NULL;
}

/* Adds the paths under --symfs, first the whole path and then the name alone, and then the one beside the perf.data. */
static void add_copies(const struct recorded_run *run, const char *path, path_list *paths)
{
    if (*root_of(run)) {
        vector_push(paths, string_format("%s%s", root_of(run), path));
        vector_push(paths, string_format("%s/%s", root_of(run), path_base(path)));
    }
    AUTO_FREE char *folder = run->input->path ? path_folder(run->input->path) : NULL;
    if (folder)
        vector_push(paths, string_format("%s/%s", folder, path_base(path)));
}

static struct error *open_vdso(const struct recorded_run *run, const struct mapping_event *mapping,
                               struct native_file **file)
{
    AUTO(path_list_free) path_list paths = {0};
    recorded_add_cached(run, mapping->build_id, "vdso", &paths);
    if ((*file = recorded_open_by_build_id(run, mapping->build_id, &paths)))
        return NULL;
    AUTO_POINTER(native_file_free) struct native_file *own = NULL;
    error_free(mapped_file_open(mapping, mapping->path, &own));
    if (own && (mapping->build_id.size ? perf_build_id_matches(mapping->build_id, own->build_id)
                                       : recorded_on_this_system(run)))
        *file = TAKE(own);
    return *file
               ? NULL
               : error_new(
                     "it belongs to the recorded kernel; bring it along with perf archive, or import on that machine");
}

/*
 * An inode's number is soon used again, as when a program is rebuilt, so the file must also be older than its use. perf
 * links files into its cache, which changes their ctime.
 */
static bool is_unchanged(const struct recorded_run *run, const struct mapping_event *mapping, const struct stat *status)
{
    double changed = date_of(status->st_nlink > 1 ? status->st_mtim : status->st_ctim);
    double since_use = time_in_seconds(saturating_subtract(clock_now(), mapping->time));
    double slack =
        run->import->clock_is_monotonic ? 0 : CLOCK_OFFSET_SECONDS + CLOCK_DRIFT * time_in_seconds(mapping->time);
    return may_be_this_host(run) && mapping->inode && status->st_ino == mapping->inode && changed <= run->input->date &&
           (!mapping->time || changed <= date_now() - since_use + slack);
}

static struct error *open_without_build_id(const struct recorded_run *run, const struct mapping_event *mapping,
                                           const char *path, struct native_file **file)
{
    AUTO_FREE char *copy = string_format("%s%s", root_of(run), path);
    if (*root_of(run) && (*file = native_elf_from_fd(file_open_regular(copy))))
        return NULL;
    AUTO_POINTER(native_file_free) struct native_file *local = native_elf_from_fd(file_open_regular(path));
    if (local && is_unchanged(run, mapping, &local->status))
        *file = TAKE(local);
    return *file ? NULL
                 : error_new("the perf.data has no build id for it, and %s; name a root with the right file with "
                             "--symfs, or record with --buildid-mmap",
                             local ? "the file of that name here may be another" : "it is not on this machine");
}

/* A runtime maps these for its own code, which it describes itself. */
static bool is_runtimes_file(const char *path)
{
    return text_starts_with(path, "/dev/") || text_starts_with(path, "/memfd:") || text_ends_with(path, ".dll") ||
           text_ends_with(path, ".dump");
}

struct error *recorded_open_binary(const struct recorded_run *run, const struct mapping_event *mapping,
                                   const char *path, struct native_file **file)
{
    if (text_equal(path, "[vdso]"))
        return open_vdso(run, mapping, file);
    if (!mapping->build_id.size) {
        struct error *error = open_without_build_id(run, mapping, path, file);
        if (!error || !is_runtimes_file(path))
            return error;
        error_free(error);
        return NULL;
    }
    AUTO(path_list_free) path_list paths = {0};
    vector_push(&paths, string_format("%s%s", root_of(run), path));
    add_copies(run, path, &paths);
    vector_push(&paths, string_copy(path));
    if ((*file = recorded_open_by_build_id(run, mapping->build_id, &paths)))
        return NULL;
    AUTO_CLOSE int fd = file_open_regular(*paths.items);
    if (fd < 0 && errno != ENOENT)
        return error_system(errno, "cannot open \"%s\"", *paths.items);
    AUTO_FREE char *id = hexadecimal(mapping->build_id);
    return error_new(
        "%s build id %s; name the recorded machine's root with --symfs, or unpack its perf archive in ~/.debug",
        fd < 0 ? "no file here has its" : "the file of that name here is another build, without its", id);
}

bool recorded_find_jit_file(const struct recorded_run *run, const char *path, uint32_t pid)
{
    AUTO(path_list_free) path_list paths = {0};
    if (!*root_of(run) && may_be_this_host(run))
        vector_push(&paths, string_copy(path));
    add_copies(run, path, &paths);
    if (*root_of(run) && may_be_this_host(run))
        vector_push(&paths, string_copy(path));
    vector_each (candidate, &paths) {
        struct stat status;
        if (!stat(*candidate, &status) && S_ISREG(status.st_mode) && status.st_size) {
            vector_push(&run->import->found_files, {.path = arena_intern(&run->import->arena, *candidate), .pid = pid});
            return true;
        }
    }
    return false;
}
