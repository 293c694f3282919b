/*
 * HotSpot takes the first of these that loads: VM/libhsdis-ARCH.so, VM/hsdis-ARCH.so, VM/../hsdis-ARCH.so, and then
 * the loader's search path; VM is the folder of libjvm. Ours goes in the second place, since Debian's packages own a
 * link in the third.
 */
#include "collect/setup/hsdis_install.h"

#include "base/file.h"
#include "base/output_file.h"
#include "collect/os/host.h"
#include "collect/setup/hsdis_mark.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PLUGIN HOTASM_HSDIS HOTASM_LIBRARY_SUFFIX
#define LIBRARIES "hsdis-libraries"
#define JVM_LIBRARY "libjvm" HOTASM_LIBRARY_SUFFIX

enum { HEADER_SIZE = 20, PLUGIN_SIZE_LIMIT = 16 << 20 };

typedef VECTOR(const char *) path_list;

struct error *hsdis_find(char **path)
{
    *path = host_installed_path("lib/hotasm", PLUGIN);
    if (access(*path, R_OK))
        return error_advice(error_system(errno, "cannot read %s", *path), "keep lib/hotasm beside hotasm's bin folder");
    return NULL;
}

static int read_front(const char *path, size_t limit, struct buffer *contents)
{
    AUTO_CLOSE int fd = file_open_regular(path);
    return fd < 0 ? errno : file_read_some(fd, limit, contents);
}

static void find_vms(struct arena *arena, const char *home, path_list *vms)
{
    static const char *const roots[] = {"", "/jre", "/Contents/Home", "/Contents/Home/jre"};
    static const char *const libraries[] = {"lib", "lib/amd64", "lib/aarch64"};
    static const char *const names[] = {"server", "client"};
    for (size_t i = 0; i < COUNT_OF(roots) && !vms->count; i++) {
        for (size_t j = 0; j < COUNT_OF(libraries) * COUNT_OF(names); j++) {
            const char *folder = arena_format(arena, "%s%s/%s/%s", home, roots[i], libraries[j / COUNT_OF(names)],
                                              names[j % COUNT_OF(names)]);
            if (access(arena_format(arena, "%s/" JVM_LIBRARY, folder), F_OK) == 0)
                vector_push(vms, folder);
        }
    }
}

static struct error *find_vms_of(struct arena *arena, const char *jdk, path_list *vms)
{
    AUTO_FREE char *program = access(jdk, F_OK) && !strchr(jdk, '/') ? path_find_program(jdk) : NULL;
    AUTO_FREE char *real = realpath(program ? program : jdk, NULL);
    struct stat status;
    if (!real || stat(real, &status))
        return error_advice(error_system(errno, "cannot find the JDK \"%s\"", jdk),
                            "give its home, such as $JAVA_HOME");
    AUTO_FREE char *bin = path_folder(real);
    AUTO_FREE char *around = path_folder(bin);
    find_vms(arena, S_ISDIR(status.st_mode) ? real : around, vms);
    if (!vms->count)
        return error_new("\"%s\" is no JDK with HotSpot, since it has no lib/server/" JVM_LIBRARY
                         "; give the java.home that \"java -XshowSettings:properties -version\" prints",
                         jdk);
    return NULL;
}

/* ELF and Mach-O both name the processor at a fixed place. A fat file is given the benefit of the doubt. */
static bool may_load(const char *vm, struct bytes plugin)
{
    AUTO_FREE char *path = string_format("%s/" JVM_LIBRARY, vm);
    AUTO(buffer_free) struct buffer jvm = {0};
    if (read_front(path, HEADER_SIZE, &jvm) || MIN(jvm.size, plugin.size) < HEADER_SIZE ||
        memcmp(jvm.data, plugin.data, 4) != 0)
        return true;
    bool is_elf = memcmp(jvm.data, "\177ELF", 4) == 0;
    return is_elf ? memcmp(jvm.data + 18, plugin.data + 18, 2) == 0 : memcmp(jvm.data + 4, plugin.data + 4, 4) == 0;
}

/* A link that leads nowhere is no plug-in. */
static bool is_another_plugin(const char *path)
{
    AUTO(buffer_free) struct buffer contents = {0};
    return access(path, F_OK) == 0 && (read_front(path, PLUGIN_SIZE_LIMIT, &contents) || !contents.size ||
                                       !memmem(contents.data, contents.size, HSDIS_MARK, strlen(HSDIS_MARK)));
}

static struct error *check_vm(struct arena *arena, const char *vm, struct bytes plugin, bool force)
{
    if (!may_load(vm, plugin))
        return error_new("the JVM in %s is for another processor than " PLUGIN "; use a hotasm built for that one", vm);
    AUTO_FREE char *above = path_folder(vm);
    const char *const candidates[] = {arena_format(arena, "%s/lib" PLUGIN, vm), arena_format(arena, "%s/" PLUGIN, vm),
                                      arena_format(arena, "%s/" PLUGIN, above)};
    for (size_t i = 0; i < COUNT_OF(candidates) && !force; i++)
        if (is_another_plugin(candidates[i]))
            return error_new(
                "this JDK already has another plug-in, %s; with --force hotasm's is used instead, and that one is kept",
                candidates[i]);
    if (access(vm, W_OK))
        return error_advice(error_system(errno, "cannot write to %s", vm),
                            "use sudo, or leave the JDK alone and add the folder that \"hotasm hsdis --dir\" prints "
                            "to " HOTASM_LIBRARY_PATH);
    return NULL;
}

static struct error *set_aside(struct hsdis_installation *installation, const char *path)
{
    struct stat status;
    if (!is_another_plugin(path)) {
        /* A link would be written through, and an older copy of ours under the name that is tried first would win. */
        if (lstat(path, &status) == 0 && unlink(path))
            return error_system(errno, "cannot replace %s", path);
        return NULL;
    }
    const char *old = arena_format(&installation->arena, "%s.old", path);
    for (int number = 2; lstat(old, &status) == 0; number++)
        old = arena_format(&installation->arena, "%s.old%d", path, number);
    if (rename(path, old))
        return error_system(errno, "cannot rename %s", path);
    vector_push(&installation->steps, arena_format(&installation->arena, "Kept the other plug-in as %s", old));
    return NULL;
}

static struct error *install_file(struct hsdis_installation *installation, const char *path, struct bytes contents)
{
    AUTO(output_file_close) struct output_file file = {0};
    TRY(output_file_create(&file, path, 0755, false));
    /* Whoever may run the JDK must be able to load it, whatever our umask. */
    int failure = fchmod(file.fd, 0755) ? errno : file_write_all(file.fd, contents.data, contents.size);
    if (failure)
        return error_system(failure, "cannot write %s", path);
    TRY(output_file_commit(&file));
    vector_push(&installation->steps, arena_format(&installation->arena, "Installed %s", path));
    return NULL;
}

static void folder_close(DIR **folder)
{
    if (*folder)
        closedir(*folder);
}

/* The tarball's plug-in finds its libraries in a folder beside itself, so that has to come along. */
static struct error *install_libraries(struct hsdis_installation *installation, const char *vm)
{
    AUTO_FREE char *from = host_installed_path("lib/hotasm", LIBRARIES);
    AUTO(folder_close) DIR *folder = opendir(from);
    if (!folder)
        return errno == ENOENT ? NULL : error_system(errno, "cannot read %s", from);
    struct arena *arena = &installation->arena;
    const char *to = arena_format(arena, "%s/" LIBRARIES, vm);
    if ((mkdir(to, 0755) && errno != EEXIST) || chmod(to, 0755))
        return error_system(errno, "cannot make %s", to);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        AUTO(buffer_free) struct buffer library = {0};
        int failure = read_front(arena_format(arena, "%s/%s", from, entry->d_name), SIZE_MAX, &library);
        if (failure)
            return error_system(failure, "cannot read %s/%s", from, entry->d_name);
        TRY(install_file(installation, arena_format(arena, "%s/%s", to, entry->d_name), buffer_bytes(&library)));
    }
    return NULL;
}

static struct error *install_in(struct hsdis_installation *installation, const char *vm, struct bytes plugin)
{
    const char *path = arena_format(&installation->arena, "%s/" PLUGIN, vm);
    TRY(install_libraries(installation, vm));
    TRY(set_aside(installation, arena_format(&installation->arena, "%s/lib" PLUGIN, vm)));
    TRY(set_aside(installation, path));
    return install_file(installation, path, plugin);
}

struct error *hsdis_install(const char *jdk, bool force, struct hsdis_installation *installation)
{
    AUTO_FREE char *path = NULL;
    TRY(hsdis_find(&path));
    AUTO(buffer_free) struct buffer plugin = {0};
    int failure = read_front(path, SIZE_MAX, &plugin);
    if (failure)
        return error_system(failure, "cannot read %s", path);
    AUTO(vector_free) path_list vms = {0};
    TRY(find_vms_of(&installation->arena, jdk, &vms));
    vector_each (vm, &vms)
        TRY(check_vm(&installation->arena, *vm, buffer_bytes(&plugin), force));
    vector_each (vm, &vms)
        TRY(install_in(installation, *vm, buffer_bytes(&plugin)));
    return NULL;
}

void hsdis_installation_free(struct hsdis_installation *installation)
{
    vector_free(&installation->steps);
    arena_free(&installation->arena);
}
