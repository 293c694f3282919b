#include "analyze/diagnostics/vendors_code.h"

#include "base/text.h"
#include "profile/model/library_role.h"

bool code_is_a_vendors(const struct code *code)
{
    static const char *const paths[] = {
        "/usr/bin/*",   "/usr/sbin/*", "/usr/lib*",         "/bin/*",         "/sbin/*",           "/lib*",
        "/nix/store/*", "/snap/*",     "*/site-packages/*", "*/bin/node",     "*/bin/python*",     "*/libpython*",
        "*/beam.smp",   "*/libzip.so", "*/libnet.so",       "*/libjimage.so", "*/librustc_driver*"};
    for (size_t i = 0; code->path && i < COUNT_OF(paths); i++)
        if (text_matches(paths[i], code->path))
            return true;
    return library_role_of(code) != LIBRARY_OF_PROGRAM;
}
