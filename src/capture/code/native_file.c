#include "capture/code/native_file.h"

const struct segment *native_file_segment_at_offset(const struct native_file *file, uint64_t file_offset)
{
    vector_each (segment, &file->segments)
        if (file_offset - segment->file_offset < segment->size)
            return segment;
    return NULL;
}

const struct segment *native_file_segment_at_address(const struct native_file *file, uint64_t address)
{
    vector_each (segment, &file->segments)
        if (address - segment->address < segment->size)
            return segment;
    return NULL;
}

bool native_file_has_changed(const struct native_file *file)
{
    struct stat now;
    return file->fd >= 0 && (fstat(file->fd, &now) || now.st_size != file->status.st_size ||
                             memcmp(&now.st_mtim, &file->status.st_mtim, sizeof now.st_mtim) != 0);
}

void native_file_free(struct native_file *file)
{
    if (!file)
        return;
    vector_free(&file->segments);
    file->format->free(file);
}
