#include "capture/elf/likely_files.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/elf/elf_file.h"

#include <glob.h>
#include <unistd.h>

#define MULTIARCH HOTASM_ARCHITECTURE "-linux-gnu"
#define SYSTEM_FOLDERS "/usr/local/lib:/lib/" MULTIARCH ":/usr/lib/" MULTIARCH ":/lib64:/usr/lib64:/lib:/usr/lib"

enum { FILE_LIMIT = 512, SCANNED_SIZE_LIMIT = 1 << 20, SHEBANG_LIMIT = 256 };

static void add_path(struct likely_files *files, const char *path)
{
    AUTO_FREE char *resolved = files->paths.count < FILE_LIMIT ? realpath(path, NULL) : NULL;
    const char *interned = arena_intern(&files->arena, resolved);
    vector_each (known, &files->paths)
        if (*known == interned)
            return;
    if (interned)
        vector_push(&files->paths, interned);
}

static bool add_from(struct likely_files *files, const char *folders, const char *origin, const char *name)
{
    for (const char *at = folders; at && *at; at += *at == ':') {
        size_t skipped = text_starts_with(at, "$ORIGIN") ? 7 : text_starts_with(at, "${ORIGIN}") ? 9 : 0;
        size_t length = strcspn(at, ":");
        AUTO_FREE char *path = string_format("%s%.*s/%s",
                                             skipped  ? origin
                                             : length ? ""
                                                      : ".",
                                             (int)(length - skipped), at + skipped, name);
        if (access(path, F_OK) == 0) {
            add_path(files, path);
            return true;
        }
        at += length;
    }
    return false;
}

static void add_program(struct likely_files *files, const char *name)
{
    if (strchr(name, '/') || !add_from(files, getenv("PATH"), "", name))
        add_path(files, name);
}

struct library_search {
    const char *origin, *run_path;
};

static void add_library(struct likely_files *files, const struct library_search *search, const char *name)
{
    if (strchr(name, '/'))
        add_path(files, name);
    else if (!add_from(files, getenv("LD_LIBRARY_PATH"), search->origin, name) &&
             !add_from(files, search->run_path, search->origin, name))
        add_from(files, SYSTEM_FOLDERS, "", name);
}

static void add_needed(struct likely_files *files, const struct elf_file *file, struct library_search *search)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, ".dynamic", &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
            search->run_path = elf_strptr(file->elf, header.sh_link, entry.d_un.d_val);
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        const char *name = entry.d_tag == DT_NEEDED ? elf_strptr(file->elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (name)
            add_library(files, search, name);
    }
}

/* What a program gives to dlopen is often one of its string constants. */
static void add_mentioned(struct likely_files *files, const struct elf_file *file, const struct library_search *search)
{
    GElf_Shdr header;
    AUTO(buffer_free) struct buffer constants = {0};
    if (!elf_file_section(file, ".rodata", &header) ||
        !elf_file_read(file, header.sh_addr, MIN(header.sh_size, SCANNED_SIZE_LIMIT), &constants))
        return;
    for (const char *text = buffer_text(&constants), *end = text + constants.size; text < end; text += strlen(text) + 1)
        if (text_ends_with(text, ".so") || strstr(text, ".so."))
            add_library(files, search, text);
}

/* A JDK's launchers choose their VM at run time. The later patterns are for JDK 8. */
static void add_jvm(struct likely_files *files, const char *origin)
{
    AUTO_FREE char *pattern = string_format("%s/../{lib,jre/lib/*,lib/a*64}/server/libjvm.so", origin);
    glob_t found = {0};
    if (text_ends_with(origin, "/bin") && glob(pattern, GLOB_BRACE, NULL, &found) == 0)
        add_path(files, found.gl_pathv[0]);
    globfree(&found);
}

static void add_interpreter(struct likely_files *files, const char *script)
{
    AUTO_CLOSE int fd = file_open_regular(script);
    AUTO(buffer_free) struct buffer start = {0};
    if (fd < 0 || file_read_some(fd, SHEBANG_LIMIT, &start) || !text_starts_with(buffer_text(&start), "#!"))
        return;
    char *line = buffer_text(&start) + 2, *rest;
    line[strcspn(line, "\n")] = 0;
    for (const char *word = strtok_r(line, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        add_program(files, word);
}

void likely_files_add(struct likely_files *files, const char *name)
{
    size_t first = files->paths.count;
    add_program(files, name);
    for (size_t i = first; i < files->paths.count; i++) {
        const char *path = files->paths.items[i];
        AUTO_POINTER(elf_file_free) struct elf_file *file = elf_file_from_fd(file_open_regular(path));
        if (!file) {
            add_interpreter(files, path);
            continue;
        }
        AUTO_FREE char *origin = path_folder(path);
        struct library_search search = {.origin = origin};
        add_needed(files, file, &search);
        add_jvm(files, origin);
        if (i == first)
            add_mentioned(files, file, &search);
    }
}

void likely_files_free(struct likely_files *files)
{
    vector_free(&files->paths);
    arena_free(&files->arena);
}
