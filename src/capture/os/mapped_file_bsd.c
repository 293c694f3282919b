#include "capture/os/mapped_file_bsd.h"

#include "base/file.h"
#include "capture/os/native_open.h"

#include <errno.h>

struct error *mapped_file_open_by_path(const struct mapping_event *mapping, const char *path, struct native_file **file)
{
    AUTO_CLOSE int fd = file_open_regular(path);
    struct stat status;
    bool is_open = fd >= 0 && fstat(fd, &status) == 0;
    if (!is_open && errno != ENOENT)
        return error_system(errno, "cannot open the file");
    if (!is_open || (mapping->inode && status.st_ino != mapping->inode))
        return error_new("the file was %s before hotasm could open it; keep it in place for a second longer",
                         is_open ? "replaced" : "deleted");
    *file = native_file_from_fd(file_take(&fd), isa_find(isa_host_name()));
    return NULL;
}
