#include "collect/os/jvm_socket_bsd.h"

#include <sys/param.h>
#include <sys/socket.h>
#include <sys/ucred.h>

char *jvm_socket_folder_path(uid_t user)
{
    return string_copy("/tmp");
}

pid_t jvm_socket_peer(int socket_fd)
{
    struct xucred peer;
    return getsockopt(socket_fd, SOL_LOCAL, LOCAL_PEERCRED, &peer, &(socklen_t){sizeof peer}) ? 0 : peer.cr_pid;
}
