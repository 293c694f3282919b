#include "base/working_folder.h"

#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

char *working_folder_path(void)
{
    AUTO_FREE char *path = getcwd(NULL, 0);
    struct stat here, there;
    bool is_reachable = path && stat(".", &here) == 0 && stat(path, &there) == 0 && here.st_dev == there.st_dev &&
                        here.st_ino == there.st_ino;
    return is_reachable ? TAKE(path) : NULL;
}

char *working_folder_anchor(const char *path)
{
    AUTO_FREE char *folder = *path && *path != '/' ? working_folder_path() : NULL;
    return folder ? string_format("%s/%s", folder[1] ? folder : "", path) : string_copy(path);
}
