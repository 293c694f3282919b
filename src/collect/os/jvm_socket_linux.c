#include "collect/os/jvm_socket.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>

int jvm_socket_open_folder(const struct process_status *jvm)
{
    return process_open_temporary_folder(jvm->pid);
}

int jvm_socket_find(int folder_fd, const char *name, const struct process_status *jvm, struct stat *status,
                    struct sockaddr_un *address)
{
    AUTO_CLOSE int file = openat(folder_fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    snprintf(address->sun_path, sizeof address->sun_path, "/proc/self/fd/%d", file);
    return file < 0 || fstat(file, status) ? -1 : file_take(&file);
}

pid_t jvm_socket_peer(int socket_fd)
{
    struct ucred peer;
    return getsockopt(socket_fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) ? 0 : peer.pid;
}
