#include "collect/setup/installation.h"

#include "base/text.h"
#include "collect/os/host.h"

#include <unistd.h>

static bool has_file(const char *folder, const char *name)
{
    AUTO_FREE char *path = host_installed_path(folder, name);
    return access(path, F_OK) == 0;
}

bool installation_is_from_jar(void)
{
    return has_file("share/hotasm", "unpacked");
}

const char *installation_repair_advice(void)
{
    if (has_file(".", "CMakeCache.txt"))
        return "./dev build";
    if (installation_is_from_jar())
        return "run the jar again; if the file is still missing, use a jar that was built with it";
    return "install hotasm again, from a build that has this file, and keep lib and share beside bin";
}

void installation_add_command(struct buffer *out)
{
    AUTO_FREE char *path = host_installed_path("bin", "hotasm");
    text_add_shell_word(out, installation_is_from_jar() ? path : "hotasm");
}
