#include "capture/os/mapped_file_bsd.h"

struct error *mapped_file_open(const struct mapping_event *mapping, const char *path, struct native_file **file)
{
    return mapped_file_open_by_path(mapping, path, file);
}
