/* What macOS and FreeBSD share. They have no namespaces, and hotasm does not look into jails. */
#include "collect/os/process_bsd.h"

#include "collect/os/jvm_socket.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

bool process_sees_file(pid_t pid, const char *path)
{
    return true;
}

int process_open_temporary_folder(pid_t pid)
{
    return open("/tmp", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

struct error *process_check_access(pid_t pid, const struct process_status *status)
{
    if (geteuid() == 0 || geteuid() == status->user)
        return NULL;
    return error_new("cannot look into process %d, which is another user's; run hotasm as its user or as root", pid);
}

int64_t process_clock_offset(pid_t pid)
{
    return 0;
}

int jvm_socket_open_folder(const struct process_status *jvm)
{
    AUTO_FREE char *folder = process_jvm_folder(jvm->user);
    return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int jvm_socket_find(int folder_fd, const char *name, const struct process_status *jvm, struct stat *status,
                    struct sockaddr_un *address)
{
    AUTO_FREE char *folder = process_jvm_folder(jvm->user);
    size_t length = (size_t)snprintf(address->sun_path, sizeof address->sun_path, "%s/%s", folder, name);
    bool is_there = length < sizeof address->sun_path && fstatat(folder_fd, name, status, AT_SYMLINK_NOFOLLOW) == 0;
    return is_there ? fcntl(folder_fd, F_DUPFD_CLOEXEC, 0) : -1;
}
