#include "capture/elf/debug_file.h"

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/elf/debug_sections.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <lzma.h>
#include <zlib.h>

enum { CHUNK_SIZE = 1 << 20, EMBEDDED_SIZE_LIMIT = 64 << 20 };

struct wanted_file {
    const struct elf_file *binary;
    const char *link; /* This is the name in .gnu_debuglink, or NULL. */
    GElf_Word checksum;
    bool with_dwarf;
};

static bool has_checksum(const struct elf_file *file, uint32_t expected)
{
    AUTO(buffer_free) struct buffer chunk = {0};
    uLong checksum = 0;
    do {
        chunk.size = 0;
        if (file_read_some(file->fd, CHUNK_SIZE, &chunk))
            return false;
        checksum = crc32_z(checksum, chunk.data, chunk.size);
    } while (chunk.size);
    return checksum == expected;
}

/* Some builds give every binary the same build id. A binary may lack the headers of its sections. */
static bool has_same_extent(const struct elf_file *binary, const struct elf_file *file)
{
    struct address_range own = debug_sections_code_range(binary), other = debug_sections_code_range(file);
    return !own.end || (own.start == other.start && own.end == other.end);
}

static const char *judge_debug_file(const struct elf_file *file, const void *context)
{
    const struct wanted_file *wanted = context;
    const struct elf_file *binary = wanted->binary;
    bool has_dwarf = debug_sections_have(file, SECTION_INFO) || debug_sections_have(file, SECTION_LINE);
    if (wanted->with_dwarf ? !has_dwarf : !elf_file_section(file, ".symtab", NULL))
        return wanted->with_dwarf ? "has no DWARF" : "";
    /* The checksum is the second choice, since dwz and compression change it after the link was added. */
    bool matches = binary->build_id.size && file->build_id.size ? bytes_equal(binary->build_id, file->build_id)
                                                                : wanted->link && has_checksum(file, wanted->checksum);
    return matches && has_same_extent(binary, file) ? NULL : FROM_ANOTHER_BUILD;
}

static void try_usual_places(struct debug_search *search, const struct wanted_file *wanted, const char *path)
{
    debug_search_try_build_id(search, wanted->binary->build_id);
    if (*path != '/' || (!wanted->link && !wanted->binary->build_id.size))
        return;
    AUTO_FREE char *folder = path_folder(path);
    AUTO_FREE char *name =
        wanted->link ? string_copy(path_base(wanted->link)) : string_format("%s.debug", path_base(path));
    if (strcmp(name, path_base(path)) != 0)
        debug_search_try(search, "%s/%s", folder, name);
    debug_search_try(search, "%s/.debug/%s", folder, name);
    debug_search_try(search, DEBUG_FOLDER "%s/%s", folder, name);
    /* Where /lib is a link to /usr/lib, a package may know the binary by the shorter path. */
    if (text_starts_with(folder, "/usr/"))
        debug_search_try(search, DEBUG_FOLDER "%s/%s", folder + strlen("/usr"), name);
}

struct error *debug_file_find(const struct elf_file *binary, const char *path, const char *root,
                              struct debug_file *found)
{
    struct wanted_file wanted = {.binary = binary, .with_dwarf = true};
    wanted.link = dwelf_elf_gnu_debuglink(binary->elf, &wanted.checksum);
    AUTO(debug_search_free) struct debug_search search = {.root = root, .judge = judge_debug_file, .wanted = &wanted};
    try_usual_places(&search, &wanted, path);
    bool has_dwarf = search.found.elf;
    wanted.with_dwarf = false;
    if (search.refusal)
        try_usual_places(&search, &wanted, path);
    *found = debug_search_take(&search);
    if (has_dwarf)
        return NULL;
    if (search.refusal)
        return error_new("its debug file %s; put a readable one of this very build, made with -g, in its place",
                         search.refusal);
    return wanted.link
               ? error_new("its debug data was moved to %s, which was not found; install its debug package, put "
                           "that file beside it, or record with --debuginfod",
                           path_base(wanted.link))
               : NULL;
}

/* The servers' answer is judged like any other file. */
static struct error *fetch(struct debug_search *search, struct debug_servers *servers, struct bytes build_id)
{
    AUTO_FREE char *path = NULL;
    TRY(debug_servers_fetch(servers, build_id, &path));
    free(TAKE(search->refusal));
    debug_search_try(search, "%s", path);
    return search->found.elf ? NULL
                             : error_new("what debuginfod gave as %s; mend the server, and delete that copy",
                                         search->refusal ? search->refusal : path);
}

struct error *debug_file_fetch(const struct elf_file *binary, struct debug_servers *servers, struct debug_file *found)
{
    if (!binary->build_id.size)
        return error_new(
            "it has no build id, by which to ask debuginfod; build it with -g, or link it with --build-id");
    AUTO(debug_search_free)
    struct debug_search search = {.judge = judge_debug_file,
                                  .wanted = &(struct wanted_file){.binary = binary, .with_dwarf = true}};
    struct error *error = fetch(&search, servers, binary->build_id);
    *found = debug_search_take(&search);
    return error && error->number == ENOENT ? error_advice(error, "install its debug package, or build it with -g")
                                            : error;
}

struct supplement_link {
    const char *name;
    struct bytes identity;
};

/* In DWARF 5, both sides have a .debug_sup with the same checksum. A supplement's own has no name. */
static struct supplement_link standard_link(struct debug_sections *storage, const struct elf_file *file)
{
    struct cursor cursor = cursor_over(debug_sections_read_other(storage, file, SUPPLEMENT_LINK));
    cursor_take(&cursor, 3);
    const char *name = cursor_string(&cursor);
    return (struct supplement_link){.name = name, .identity = cursor_blob(&cursor)};
}

static struct supplement_link link_of(struct debug_sections *storage, const struct elf_file *file)
{
    struct cursor cursor = cursor_over(debug_sections_read_other(storage, file, GNU_SUPPLEMENT_LINK));
    const char *name = cursor_string(&cursor);
    return *name ? (struct supplement_link){.name = name, .identity = cursor_rest(&cursor)}
                 : standard_link(storage, file);
}

static const char *judge_supplement(const struct elf_file *file, const void *wanted)
{
    AUTO(debug_sections_free) struct debug_sections storage = {0};
    const struct supplement_link *link = wanted, own = standard_link(&storage, file);
    bool matches =
        bytes_equal(link->identity, file->build_id) || (!*own.name && bytes_equal(link->identity, own.identity));
    return matches && link->identity.size ? NULL : FROM_ANOTHER_BUILD;
}

static void try_beside(struct debug_search *search, const char *path, const char *name)
{
    AUTO_FREE char *folder = path_folder(path);
    if (*name != '/')
        debug_search_try(search, "%s/%s", folder, name);
    debug_search_try(search, "%s/%s", folder, path_base(name));
}

struct error *debug_file_find_supplement(const struct elf_file *dwarf, const char *path, const char *root,
                                         struct debug_servers *servers, struct debug_file *found)
{
    AUTO(debug_sections_free) struct debug_sections storage = {0};
    struct supplement_link link = link_of(&storage, dwarf);
    if (!*link.name)
        return NULL;
    AUTO(debug_search_free) struct debug_search search = {.root = root, .judge = judge_supplement, .wanted = &link};
    debug_search_try(&search, "%s", link.name);
    debug_search_try_build_id(&search, link.identity);
    /* A file that was found by its build id is often a link, and the name is relative to where that leads. */
    AUTO_FREE char *real_path = path ? realpath(path, NULL) : NULL;
    if (path)
        try_beside(&search, path, link.name);
    if (real_path)
        try_beside(&search, real_path, link.name);
    AUTO_FREE char *absence = search.refusal ? TAKE(search.refusal) : string_format("%s was not found", link.name);
    AUTO_POINTER(error_free)
    struct error *unfetched =
        servers && !search.found.elf && link.identity.size ? fetch(&search, servers, link.identity) : NULL;
    *found = debug_search_take(&search);
    if (found->elf)
        return NULL;
    if (unfetched && unfetched->number != ENOENT)
        return error_new("dwz moved its names to another file, but %s, and %s", absence, unfetched->message);
    return error_new("dwz moved its names to another file, but %s; install the one of this build", absence);
}

struct elf_file *debug_file_embedded(const struct elf_file *binary)
{
    Elf_Data *data = elf_getdata(elf_file_section(binary, ".gnu_debugdata", NULL), NULL);
    if (!data || !data->d_buf)
        return NULL;
    AUTO_FREE uint8_t *image = memory_resize(NULL, EMBEDDED_SIZE_LIMIT, 1);
    uint64_t memory_limit = 4 * (uint64_t)EMBEDDED_SIZE_LIMIT;
    size_t read = 0, size = 0;
    lzma_ret result = lzma_stream_buffer_decode(&memory_limit, 0, NULL, data->d_buf, &read, data->d_size, image, &size,
                                                EMBEDDED_SIZE_LIMIT);
    return result == LZMA_OK ? elf_file_from_bytes((struct bytes){.data = image, .size = size}) : NULL;
}
