#include "collect/os/jvm_socket_bsd.h"

#include <fcntl.h>
#include <stdio.h>

int jvm_socket_open_folder(const struct process_status *jvm)
{
    AUTO_FREE char *folder = jvm_socket_folder_path(jvm->user);
    return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int jvm_socket_find(int folder_fd, const char *name, const struct process_status *jvm, struct stat *status,
                    struct sockaddr_un *address)
{
    AUTO_FREE char *folder = jvm_socket_folder_path(jvm->user);
    size_t length = (size_t)snprintf(address->sun_path, sizeof address->sun_path, "%s/%s", folder, name);
    bool is_there = length < sizeof address->sun_path && fstatat(folder_fd, name, status, AT_SYMLINK_NOFOLLOW) == 0;
    return is_there ? fcntl(folder_fd, F_DUPFD_CLOEXEC, 0) : -1;
}
