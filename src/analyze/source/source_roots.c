#include "analyze/source/source_roots.h"

#include "base/archive.h"
#include "base/file.h"
#include "base/text.h"

#include <glob.h>
#include <sys/stat.h>

/* PROJECT_DEPTH folders lead from build/classes/java/main up to its project. */
enum { PROJECT_DEPTH = 4, ROOT_LIMIT = 2000, PROPERTIES_SIZE_LIMIT = 4096 };

struct root_search {
    root_vector *roots;
    struct arena *arena;
    const char *folder; /* The recording's relative paths start here. */
    struct map seen;
};

/* A folder may be tried both as a root and as a project. */
enum visit { AS_ROOT, AS_PROJECT };

static bool is_first_visit(struct root_search *search, const char *path, enum visit visit)
{
    uintptr_t key = (uintptr_t)arena_intern(search->arena, path);
    bool was_new = key && !map_get(&search->seen, key, visit);
    map_set(&search->seen, key, visit, 1);
    return was_new;
}

static void add_root(struct root_search *search, const char *path, struct source_root root)
{
    struct stat status;
    if (search->roots->count >= ROOT_LIMIT || !is_first_visit(search, path, AS_ROOT) || stat(path, &status) ||
        !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
        return;
    root.path = arena_intern(search->arena, path);
    root.is_archive = S_ISREG(status.st_mode);
    root.changed = status.st_mtime;
    vector_push(search->roots, root);
}

/* Adds each root in `folder` that matches `pattern`. Wildcards in `folder` stand for themselves. */
static void add_matching(struct root_search *search, const char *folder, const char *pattern, struct source_root root)
{
    AUTO(buffer_free) struct buffer whole = {0};
    for (; *folder; folder++)
        buffer_printf(&whole, "%s%c", strchr("*?[\\", *folder) ? "\\" : "", *folder);
    buffer_printf(&whole, "/%s", pattern);
    glob_t found = {0};
    if (glob(buffer_text(&whole), 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_root(search, found.gl_pathv[i], root);
    globfree(&found);
}

/* Adds the source folders of Maven's and Gradle's layouts, and those of the code that JMH generates. */
static void add_project(struct root_search *search, const char *folder)
{
    static const char *const layouts[] = {"src/*/java",
                                          "src/*/kotlin",
                                          "src/*/scala",
                                          "src/*/groovy",
                                          "src",
                                          "target/generated-*sources/*",
                                          "build/generated/sources/*/java/*",
                                          "build/jmh-generated-sources"};
    if (!is_first_visit(search, folder, AS_PROJECT))
        return;
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        add_matching(search, folder, layouts[i], (struct source_root){0});
}

static char *property_of(const char *properties, const char *key)
{
    const char *found = strstr(properties, key);
    found = found ? found + strlen(key) : "";
    return string_format("%.*s", (int)strcspn(found, "\r\n"), found);
}

/* A jar that Maven shaded, as JMH's benchmarks.jar is, says which libraries went into it. */
static void add_shaded_library(void *context, struct archive *archive, const char *name)
{
    AUTO(buffer_free) struct buffer text = {0};
    const char *home = getenv("HOME");
    if (!home || !archive_read(archive, name, PROPERTIES_SIZE_LIMIT, &text))
        return;
    AUTO_FREE char *group = property_of(buffer_text(&text), "groupId="),
                   *artifact = property_of(buffer_text(&text), "artifactId="),
                   *version = property_of(buffer_text(&text), "version=");
    for (char *dot = group; (dot = strchr(dot, '.'));)
        *dot = '/';
    AUTO_FREE char *path = string_format("%s/.m2/repository/%s/%s/%s/%s-%s-sources.jar", home, group, artifact, version,
                                         artifact, version);
    add_root(context, path, (struct source_root){0});
}

static void add_jar(struct root_search *search, const char *jar)
{
    AUTO_FREE char *folder = path_folder(jar);
    AUTO_FREE char *name =
        string_format("%.*s-sources.jar", (int)(strlen(path_base(jar)) - strlen(".jar")), path_base(jar));
    AUTO_FREE char *beside = string_format("%s/%s", folder, name), *in_gradle_cache = string_format("../*/%s", name);
    add_root(search, beside, (struct source_root){0});
    if (strstr(folder, "/files-2.1/"))
        add_matching(search, folder, in_gradle_cache, (struct source_root){0});
    AUTO_CLOSE int fd = text_ends_with(folder, "/target") ? file_open_regular(jar) : -1;
    if (fd >= 0) {
        struct archive *archive = archive_open(jar);
        archive_visit(archive, "META-INF/maven/*/pom.properties", add_shaded_library, search);
        archive_close(archive);
    }
}

/* Returns the path as the recorded program meant it. The caller frees it. */
static char *recorded_path(const struct root_search *search, const char *path)
{
    return *path == '/' ? string_copy(path) : string_format("%s/%s", search->folder, path);
}

static void add_class_path_entry(struct root_search *search, const char *entry)
{
    AUTO_FREE char *path = recorded_path(search, entry);
    if (text_ends_with(path, ".jar"))
        add_jar(search, path);
    else
        add_root(search, path, (struct source_root){0});
    for (int depth = 0;
         depth < PROJECT_DEPTH && strrchr(path, '/') > path && !strstr(path, "/.m2/") && !strstr(path, "/files-2.1/");
         depth++) {
        *strrchr(path, '/') = 0;
        add_project(search, path);
    }
}

static void each_part(struct root_search *search, const char *list, const char *separators,
                      void (*add)(struct root_search *search, const char *part))
{
    while (list && *list) {
        size_t length = strcspn(list, separators);
        AUTO_FREE char *part = string_format("%.*s", (int)length, list);
        if (length)
            add(search, part);
        list += length + (list[length] != 0);
    }
}

static void add_user_root(struct root_search *search, const char *path)
{
    add_root(search, path, (struct source_root){.is_from_user = true});
    add_project(search, path);
}

/* Adds the folder of a source file that the command runs, as in "java examples/Foo.java". */
static void add_launched_file(struct root_search *search, const char *word)
{
    AUTO_FREE char *path = recorded_path(search, word), *folder = path_folder(path);
    if (text_ends_with(word, ".java"))
        add_root(search, folder, (struct source_root){0});
}

static void add_java_roots(struct root_search *search, const struct profile *profile, const struct runtime *runtime)
{
    const struct runtime_fact_record *home = runtime_fact(runtime, "java.home"),
                                     *classes = runtime_fact(runtime, "java.class.path");
    each_part(search, profile->properties.command, " ", add_launched_file);
    each_part(search, classes ? classes->text : NULL, ":", add_class_path_entry);
    add_project(search, search->folder);
    add_project(search, ".");
    /* Another JDK's source would have other lines. JDK 8's home is its jre folder. */
    if (home && home->text) {
        add_matching(search, home->text, "lib/src.zip", (struct source_root){0});
        add_matching(search, home->text, text_ends_with(home->text, "/jre") ? "../src.zip" : "src.zip",
                     (struct source_root){0});
    }
}

void source_roots_find(root_vector *roots, struct arena *arena, const struct profile *profile,
                       const struct runtime *runtime, const char *search_path)
{
    struct root_search search = {
        .roots = roots, .arena = arena, .folder = profile->properties.folder ? profile->properties.folder : "."};
    each_part(&search, search_path, ":,", add_user_root);
    add_root(&search, search.folder, (struct source_root){0});
    add_java_roots(&search, profile, runtime);
    add_root(&search, ".", (struct source_root){0});
    map_free(&search.seen);
}
