#!/busybox sh
# The guest's first process. It takes Debian's files and one writable folder from the host. Then it reads the names of
# folders from the console, runs the script in each, and answers with its exit status.
# shellcheck shell=dash
set -e
/busybox mkdir -p /tools /proc /sys /dev /debian /bin /lib /usr /etc /tmp
/busybox --install -s /tools
export PATH=/hotasm/bin:/usr/bin:/bin:/tools LANG=C.UTF-8
ln -s /busybox /bin/sh
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t tracefs tracefs /sys/kernel/tracing
mount -t tmpfs tmpfs /tmp
for module in /modules/*; do insmod "$module"; done

mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,ro,cache=loose debian /debian
for folder in lib usr etc; do mount -o bind "/debian/$folder" "/$folder"; done
mkdir -p "${SHARED:?}"
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,cache=mmap shared "$SHARED"
cp -a "$SHARED/hotasm" /
# Emulated interrupts are slow, and the kernel would lower its limit on sampling rates for that.
sysctl -q kernel.perf_cpu_time_max_percent=0

stty -echo
status=0
while echo "guest status $status" && read -r folder; do
    status=0
    (cd "$folder" && sh .script >.output 2>.errors </dev/null) || status=$?
done
