#!/usr/bin/env bash
# Writes the notices that the portable hotasm owes for the libraries in it, and lists where each comes from, as
# "SOURCE_PACKAGE VERSION LICENCE". If that is unknown for any, the notice says so, and there is no list.
# Usage: scripts/licences.sh HOTASM_VERSION SYSROOT DOCUMENTS_FOLDER LIST LIBRARY...
set -euo pipefail
version=$1 sysroot=${2%/} documents=$3 list=$4
shift 4

# By library: its Debian package, and the licence under which we pass it on, where it offers several.
declare -A KNOWN=([Zydis]="libzydis-dev MIT" [bpf]="libbpf-dev BSD-2-Clause" [bz2]="libbz2-dev bzip2-1.0.6"
    [dw]="libdw-dev LGPL-3.0-or-later"
    [elf]="libelf-dev LGPL-3.0-or-later" [expat]="libexpat1-dev MIT" [iberty]="libiberty-dev LGPL-2.1-or-later"
    [lzma]="liblzma-dev public-domain" [minizip]="libminizip-dev Zlib" [z]="zlib1g-dev Zlib"
    [zstd]="libzstd-dev BSD-3-Clause")

# origin PACKAGE LIBRARY: prints "SOURCE_PACKAGE VERSION". A sysroot has its packages' files, and no record of dpkg's.
origin() {
    if [[ $sysroot ]]; then
        [[ $2 == "$sysroot"/* ]] && gzip -dc "$sysroot/usr/share/doc/$1/changelog.Debian.gz" | sed -En '1s/ \((.*)\).*/ \1/p'
    else
        dpkg-query -S "$2" | grep -q "^$1[:,]" &&
            dpkg-query -W -f '${source:Package} ${source:Version}' "$1:$(dpkg --print-architecture)"
    fi
}

rm -rf "$documents/licences" "$list"
mkdir -p "$documents/licences/common"
rows='' origins='' unknown=''
for library in "$@"; do
    name=${library##*/lib}
    read -r package licence <<<"${KNOWN[${name%%.*}]:-}"
    if [[ $package ]] && source=$(origin "$package" "$library" 2>/dev/null) &&
        cp "$sysroot/usr/share/doc/$package/copyright" "$documents/licences/$package.txt"; then
        origins+="$source $licence"$'\n'
    else
        unknown+=" ${library##*/}" source="of unknown origin"
    fi
    rows+=$(printf '\n  %-14s %-36s %s' "${library##*/}" "$source" "$licence")
done
cp /usr/share/common-licenses/{Apache-2.0,BSD,*GPL-[23]*} "$documents/licences/common" 2>/dev/null ||
    unknown+=" (the licences' texts)"

notice=$(<"$(dirname "$0")/../packaging/copyright")
notice=${notice//@VERSION@/"$version"}
notice=${notice//@YEAR@/"$(date -ud "@${SOURCE_DATE_EPOCH:-$(date +%s)}" +%Y)"}
if [[ $unknown ]]; then
    printf 'Do not pass this build on. Debian'\''s packages have no notices here for:%s\n\n' "$unknown"
else
    printf %s "$origins" >"$list"
fi >"$documents/copyright"
echo "${notice//@LIBRARIES@/"${rows#$'\n'}"}" >>"$documents/copyright"
