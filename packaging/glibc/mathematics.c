/* These have had new versions since glibc 2.28. The first ones compute the same, and differ in how they report errors.
 */
#include "old_version.h"

#define USE_FIRST_VERSION(name, parameters, ...)                                                                       \
    DECLARE_FIRST_VERSION(double, name, parameters);                                                                   \
    REPLACE(double, name, parameters)                                                                                  \
    {                                                                                                                  \
        return first_##name(__VA_ARGS__);                                                                              \
    }

USE_FIRST_VERSION(exp, (double x), x)
USE_FIRST_VERSION(exp2, (double x), x)
USE_FIRST_VERSION(log, (double x), x)
USE_FIRST_VERSION(log2, (double x), x)
USE_FIRST_VERSION(pow, (double x, double y), x, y)
USE_FIRST_VERSION(hypot, (double x, double y), x, y)
USE_FIRST_VERSION(fmod, (double x, double y), x, y)
