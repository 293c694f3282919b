#include "profile/model/library_role.h"

#include "base/text.h"

enum library_role library_role_of(const struct code *code)
{
    /* The first glob that matches decides. */
    static const struct {
        const char *glob;
        enum library_role role;
    } libraries[] = {
        {.glob = "libjvm.*", .role = LIBRARY_RUNTIME},
        {.glob = "libcoreclr.*", .role = LIBRARY_RUNTIME},
        {.glob = "libclrjit.*", .role = LIBRARY_RUNTIME},
        {.glob = "libclrgc*", .role = LIBRARY_RUNTIME},
        {.glob = "mono-sgen", .role = LIBRARY_RUNTIME},
        {.glob = "libmonosgen*", .role = LIBRARY_RUNTIME},
        {.glob = "libhotasm-*", .role = LIBRARY_RUNTIME},
        {.glob = "libc.*", .role = LIBRARY_STANDARD},
        {.glob = "libc-*", .role = LIBRARY_STANDARD},
        {.glob = "libm.*", .role = LIBRARY_STANDARD},
        {.glob = "libpthread*", .role = LIBRARY_STANDARD},
        {.glob = "libstdc++*", .role = LIBRARY_STANDARD},
        {.glob = "libc++*", .role = LIBRARY_STANDARD},
        {.glob = "libgcc*", .role = LIBRARY_STANDARD},
        {.glob = "ld-*", .role = LIBRARY_STANDARD},
        {.glob = "*vdso*", .role = LIBRARY_STANDARD},
        {.glob = "libsystem_*", .role = LIBRARY_STANDARD},
        {.glob = "libjava.*", .role = LIBRARY_STANDARD},
        {.glob = "libjli.*", .role = LIBRARY_STANDARD},
        {.glob = "libnio.*", .role = LIBRARY_STANDARD},
        {.glob = "libnet.*", .role = LIBRARY_STANDARD},
        {.glob = "libnode*", .role = LIBRARY_STANDARD},
        {.glob = "libmono*", .role = LIBRARY_STANDARD},
        {.glob = "libcoreclrtraceptprovider.*", .role = LIBRARY_STANDARD},
    };
    for (size_t i = 0; code->kind == KIND_NATIVE && i < COUNT_OF(libraries); i++)
        if (text_matches(libraries[i].glob, code->origin))
            return libraries[i].role;
    return code->kind == KIND_NATIVE && code->path && text_ends_with(code->path, "/bin/node") ? LIBRARY_STANDARD
                                                                                              : LIBRARY_OF_PROGRAM;
}

/* A module may be named like one of these folders, so the first two parts of a package must be listed. */
static bool is_of_gos_library(const char *method)
{
    static const char packages[] =
        " archive/tar archive/zip bufio bytes cmp compress/bzip2 compress/flate compress/gzip compress/lzw "
        "compress/zlib container/heap container/list container/ring context crypto crypto/aes crypto/cipher crypto/des "
        "crypto/dsa crypto/ecdh crypto/ecdsa crypto/ed25519 crypto/elliptic crypto/fips140 crypto/hkdf crypto/hmac "
        "crypto/hpke crypto/internal crypto/md5 crypto/mlkem crypto/pbkdf2 crypto/rand crypto/rc4 crypto/rsa "
        "crypto/sha1 crypto/sha256 crypto/sha3 crypto/sha512 crypto/subtle crypto/tls crypto/x509 database/sql "
        "debug/buildinfo debug/dwarf debug/elf debug/gosym debug/macho debug/pe debug/plan9obj embed encoding "
        "encoding/ascii85 encoding/asn1 encoding/base32 encoding/base64 encoding/binary encoding/csv encoding/gob "
        "encoding/hex encoding/json encoding/pem encoding/xml errors expvar flag fmt go/ast go/build go/constant "
        "go/doc go/format go/importer go/internal go/parser go/printer go/scanner go/token go/types go/version hash "
        "hash/adler32 hash/crc32 hash/crc64 hash/fnv hash/maphash html html/template image image/color image/draw "
        "image/gif image/internal image/jpeg image/png index/suffixarray io io/fs io/ioutil iter log log/internal "
        "log/slog log/syslog maps math math/big math/bits math/cmplx math/rand mime mime/multipart "
        "mime/quotedprintable net net/http net/internal net/mail net/netip net/rpc net/smtp net/textproto net/url os "
        "os/exec os/signal os/user path path/filepath plugin reflect regexp regexp/syntax runtime runtime/cgo "
        "runtime/coverage runtime/debug runtime/internal runtime/metrics runtime/pprof runtime/race runtime/trace "
        "slices sort strconv "
        "strings sync sync/atomic syscall testing text/scanner text/tabwriter text/template time unicode unicode/utf16 "
        "unicode/utf8 unique weak vendor/golang ";
    size_t length = strcspn(method, "./");
    length += method[length] == '/' ? 1 + strcspn(method + length + 1, "./") : 0;
    AUTO_FREE char *package = string_format(" %.*s ", (int)length, method);
    return strstr(packages, package);
}

/* These are the headers of C and C++, and Rust's library with the crates that it is built from. */
static bool is_of_a_toolchain(const char *file)
{
    return text_matches_any(TEXT_LIST("/usr/include/*", "*/include/c++/*", "*/lib/gcc/*/include/*",
                                      "*/lib/clang/*/include/*", "*library/core/src/*.rs", "*library/alloc/src/*.rs",
                                      "*library/std/src/*.rs", "*library/stdarch/*.rs", "/rustc/*.rs",
                                      "/rust/deps/*.rs", "/usr/src/rustc-*.rs", "*/rustlib/src/*.rs"),
                            file);
}

bool method_is_programs_own(const struct code *code, const char *method, const char *file)
{
    static const char *const packages[] = {"java.*",
                                           "javax.*",
                                           "jdk.*",
                                           "sun.*",
                                           "System.*",
                                           "*] System.*",
                                           "std::*",
                                           "core::*",
                                           "alloc::*",
                                           "hashbrown::*",
                                           "__gnu_cxx::*",
                                           "runtime.*",
                                           "syscall.*",
                                           "internal/*",
                                           "v8::*",
                                           "node::*",
                                           "Builtins_*",
                                           "Builtin:*",
                                           "JS:* node:*",
                                           "LazyCompile:* node:*",
                                           "Function:* node:*",
                                           "kotlin.*",
                                           "scala.*",
                                           "*_jmhTest::*",
                                           "org.openjdk.jmh.infra.*",
                                           "org.openjdk.jmh.runner.*"};
    if (code->flags & CODE_FROM_GO && is_of_gos_library(method))
        return false;
    /* An interpreted method that has no name may be the program's. */
    if (code->producer == PRODUCER_INTERPRETER && !(code->flags & CODE_BYTECODES))
        return true;
    bool is_method = code->kind == KIND_JIT || code->flags & (CODE_BYTECODES | CODE_NATIVE_WRAPPER);
    if (!is_method && (code->kind != KIND_NATIVE || library_role_of(code) != LIBRARY_OF_PROGRAM))
        return false;
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (text_matches(packages[i], method))
            return false;
    return !file || !is_of_a_toolchain(file);
}
