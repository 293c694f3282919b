#include "analyze/source/source_finder.h"

#include "analyze/source/source_roots.h"
#include "base/archive.h"
#include "base/file.h"
#include "base/text.h"

#include <sys/stat.h>

enum { FILE_SIZE_LIMIT = 16 << 20 };

struct source_finder {
    const struct profile *profile;
    struct source_options options;
    struct arena arena;
    struct map files_by_name_and_package, roots_by_runtime, archives_by_path;
    name_vector newer;
};

static const struct source_file not_found;

struct source_finder *source_finder_new(const struct profile *profile, const struct source_options *options)
{
    return memory_copy(&(struct source_finder){.profile = profile, .options = *options}, sizeof(struct source_finder));
}

/* A recording from elsewhere may name any file, such as a key, and a report that showed it might get sent on. */
static bool looks_like_source(const char *path)
{
    static const char extensions[] =
        " c h cc cpp cxx c++ hh hpp hxx h++ tcc inl ipp inc def s S asm m mm cu rs go zig d swift f f90 "
        "java kt scala groovy clj cs fs vb js mjs cjs ts py erl hrl ex ml hs nim jl ";
    const char *dot = strrchr(path_base(path), '.');
    if (!dot)
        return strstr(path, "/include/c++/") && !strstr(path, "/include/c++/..");
    AUTO_FREE char *word = string_format(" %s ", dot + 1);
    return !strchr(dot, ' ') && strstr(extensions, word);
}

static const struct source_file *file_from(struct source_finder *finder, const char *path, struct buffer *contents,
                                           time_t changed)
{
    if (!contents->size || memchr(contents->data, 0, contents->size))
        return NULL;
    size_t skipped = text_starts_with(buffer_text(contents), "\xef\xbb\xbf") ? 3 : 0;
    char *text = arena_copy(&finder->arena, buffer_text(contents) + skipped, contents->size - skipped + 1);
    AUTO(vector_free) name_vector lines = {0};
    do {
        vector_push(&lines, text);
        char *end = text + strcspn(text, "\r\n");
        text = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
        *end = 0;
    } while (*text);
    struct source_file file = {.path = arena_intern(&finder->arena, path),
                               .lines = arena_copy(&finder->arena, lines.items, lines.count * sizeof *lines.items),
                               .line_count = lines.count,
                               .is_newer = finder->profile->properties.date && changed > 0 &&
                                           (uint64_t)changed > finder->profile->properties.date};
    if (file.is_newer)
        vector_push(&finder->newer, file.path);
    return arena_copy(&finder->arena, &file, sizeof file);
}

static const struct source_file *read_plain(struct source_finder *finder, const char *path)
{
    AUTO_CLOSE int fd = file_open_regular(path);
    AUTO(buffer_free) struct buffer contents = {0};
    struct stat status;
    if (fd < 0 || fstat(fd, &status) || status.st_size > FILE_SIZE_LIMIT ||
        file_read_some(fd, FILE_SIZE_LIMIT, &contents))
        return NULL;
    return file_from(finder, path, &contents, status.st_mtime);
}

static const struct source_file *read_under(struct source_finder *finder, const struct source_root *root,
                                            const char *relative)
{
    AUTO_FREE char *path = string_format("%s%s/%s", root->path, root->is_archive ? "!" : "", relative);
    if (!root->is_archive)
        return read_plain(finder, path);
    struct archive *archive = map_get_pointer(&finder->archives_by_path, (uintptr_t)root->path, 0);
    if (!archive)
        map_set_pointer(&finder->archives_by_path, (uintptr_t)root->path, 0, archive = archive_open(root->path));
    AUTO(buffer_free) struct buffer contents = {0};
    /* The source of a library is fetched at any time, and does not change. */
    return archive_read(archive, relative, FILE_SIZE_LIMIT, &contents)
               ? file_from(finder, path, &contents, root->is_from_user ? root->changed : 0)
               : NULL;
}

static const root_vector *roots_for(struct source_finder *finder, const struct runtime *runtime)
{
    root_vector *roots = map_get_pointer(&finder->roots_by_runtime, (uintptr_t)runtime, 0);
    if (!roots) {
        map_set_pointer(&finder->roots_by_runtime, (uintptr_t)runtime, 0, roots = memory_zeroed(1, sizeof *roots));
        source_roots_find(roots, &finder->arena, finder->profile, runtime, finder->options.search_path);
    }
    return roots;
}

/* Finds a path that a compiler gave. The user's folders are tried with each tail of it, the longest first. */
static const struct source_file *find_by_path(struct source_finder *finder, const char *path)
{
    const root_vector *roots = roots_for(finder, NULL);
    const struct source_file *file = NULL;
    for (const char *tail = path; tail && !file; tail = strchr(tail + 1, '/'))
        vector_each (root, roots)
            if (!file && root->is_from_user)
                file = read_under(finder, root, tail + (*tail == '/'));
    if (!file && *path == '/')
        return read_plain(finder, path);
    vector_each (root, roots)
        if (!file && !root->is_from_user)
            file = read_under(finder, root, path);
    return file;
}

/* A JVM gives only a file's name, which lies in its package's folder. */
static const struct source_file *find_by_package(struct source_finder *finder, const struct runtime *runtime,
                                                 const char *package, const char *name)
{
    AUTO_FREE char *relative = string_format("%s%s%s", package ? package : "", package ? "/" : "", name);
    for (char *at = relative; package && at < relative + strlen(package); at++)
        *at = *at == '.' ? '/' : *at;
    const struct source_file *file = NULL;
    vector_each (root, roots_for(finder, runtime))
        if (!file)
            file = read_under(finder, root, relative);
    vector_each (root, roots_for(finder, runtime))
        if (!file && root->is_from_user)
            file = read_under(finder, root, name);
    return file;
}

static const char *package_of(struct arena *arena, const char *method)
{
    size_t length = strcspn(method, ":/");
    while (length && method[length] != '.')
        length--;
    AUTO_FREE char *package = string_format("%.*s", (int)length, method);
    return arena_intern(arena, package);
}

static const struct source_file *find_file(struct source_finder *finder, const struct code *code,
                                           const struct frame *frame)
{
    bool is_java = (code->runtime || code_is_hotspots(code)) && !strchr(frame->file, '/');
    const char *package = is_java ? package_of(&finder->arena, frame->method) : NULL;
    const struct source_file *file =
        map_get_pointer(&finder->files_by_name_and_package, (uintptr_t)frame->file, (uintptr_t)package);
    if (!file) {
        if (looks_like_source(frame->file))
            file = is_java ? find_by_package(finder, code->runtime, package, frame->file)
                           : find_by_path(finder, frame->file);
        map_set_pointer(&finder->files_by_name_and_package, (uintptr_t)frame->file, (uintptr_t)package,
                        file ? file : &not_found);
    }
    return file == &not_found ? NULL : file;
}

void source_finder_attach(struct source_finder *finder, const struct code *code, struct frame *frame)
{
    if (!frame->source_was_sought && !finder->options.skip && frame->file && frame->line)
        frame->source = find_file(finder, code, frame);
    frame->source_was_sought = true;
}

const name_vector *source_finder_newer_files(const struct source_finder *finder)
{
    return &finder->newer;
}

void source_finder_free(struct source_finder *finder)
{
    if (!finder)
        return;
    void *each;
    for (size_t at = 0; (each = map_next_pointer(&finder->archives_by_path, &at));)
        archive_close(each);
    for (size_t at = 0; (each = map_next_pointer(&finder->roots_by_runtime, &at));) {
        vector_free(each);
        free(each);
    }
    map_free(&finder->archives_by_path);
    map_free(&finder->roots_by_runtime);
    map_free(&finder->files_by_name_and_package);
    vector_free(&finder->newer);
    arena_free(&finder->arena);
    free(finder);
}
