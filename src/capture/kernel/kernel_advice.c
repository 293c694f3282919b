#include "capture/kernel/kernel_advice.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

#define OR_DEBUG_PACKAGE ", or install the kernel's debug package"

const char *kernel_advice_on_symbols(const char *root)
{
    AUTO_FREE char *path = string_format("%s/proc/kallsyms", root);
    AUTO_FREE char *restriction = string_format("%s/proc/sys/kernel/kptr_restrict", root);
    AUTO_CLOSE int fd = file_open_regular(path);
    if (fd < 0 && errno == ENOENT)
        return "this kernel offers no /proc/kallsyms; only one that was built with CONFIG_KALLSYMS names its code";
    if (fd < 0 && (errno == EINVAL || geteuid() == 0))
        return "the container or a security policy masks /proc/kallsyms; record on the host, or in a privileged "
               "container";
    if (file_number(restriction, 0) >= 2)
        return "/proc/kallsyms hides the kernel's addresses from everyone; set kernel.kptr_restrict to 1, and run as "
               "root";
    if (geteuid() == 0)
        return "/proc/kallsyms hides the kernel's addresses from a root that lacks CAP_SYSLOG, as in a container; add "
               "that capability (docker run --cap-add SYSLOG), or record on the host";
    return "/proc/kallsyms hides the kernel's addresses from this user; run as root";
}

const char *kernel_advice_on_code(const char *root, int failure)
{
    AUTO_FREE char *lockdown = file_text("%s/sys/kernel/security/lockdown", root);
    if (failure == ENOENT)
        return "this kernel offers no /proc/kcore; install its debug package, for the vmlinux";
    if (lockdown && strstr(lockdown, "[confidentiality]"))
        return "the kernel's lockdown closes /proc/kcore to everyone; install its debug package, for the vmlinux";
    if (failure == EINVAL)
        return "the container masks /proc/kcore; use a privileged one" OR_DEBUG_PACKAGE;
    if (!failure)
        return "/proc/kcore does not have this code; install the kernel's debug package, for the vmlinux";
    if (geteuid() == 0)
        return "/proc/kcore is closed to a root that lacks CAP_SYS_RAWIO, as in a container; add that "
               "capability" OR_DEBUG_PACKAGE;
    return "only root may read /proc/kcore; run as root" OR_DEBUG_PACKAGE;
}
