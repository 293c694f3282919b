#include "collect/os/jvm_socket_bsd.h"

#include <glob.h>
#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

/* Each user has a temporary folder, and the system tells only one's own. */
char *jvm_socket_folder_path(uid_t user)
{
    char own[PATH_MAX];
    if (user == geteuid() && confstr(_CS_DARWIN_USER_TEMP_DIR, own, sizeof own))
        return string_copy(own);
    AUTO(globfree) glob_t all = {0};
    struct stat status;
    glob("/var/folders/*/*/T", 0, NULL, &all);
    for (size_t i = 0; i < all.gl_pathc; i++)
        if (lstat(all.gl_pathv[i], &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == user)
            return string_copy(all.gl_pathv[i]);
    return string_copy("/tmp");
}

pid_t jvm_socket_peer(int socket_fd)
{
    pid_t peer;
    return getsockopt(socket_fd, SOL_LOCAL, LOCAL_PEERPID, &peer, &(socklen_t){sizeof peer}) ? 0 : peer;
}
