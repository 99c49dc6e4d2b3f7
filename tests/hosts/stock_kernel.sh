#!/bin/bash
# Boots Debian's own kernel in QEMU, with no network, and runs tests/hosts/guest.sh there. Run it as root on Debian 12:
#
#   apt-get install mmdebstrap qemu-system-x86 busybox-static cpio e2fsprogs
#   tests/hosts/stock_kernel.sh WORK [STEP...]
#
# The steps are `sandbox` and `container`. WORK keeps the downloads for the next time. The processor is emulated, so each takes half an hour.
set -euo pipefail
work=$(realpath -m "${1:?Name a folder to work in}")
steps=${*:2}
project=$(realpath "$(dirname "$0")/../..")
root=$work/root
mkdir -p "$work"
cd "$work"

debian() { # FOLDER PACKAGES
    [[ -e $1.done ]] && return
    rm -rf "$1"
    mmdebstrap --quiet --variant=apt --include="$2" bookworm "$1"
    touch "$1.done"
}

make_wheels() {
    cmp -s "$project/pyproject.toml" wheels.done && return
    rm -rf wheels "$root/opt/tests" "$root/srv/wheels" base/wheels
    /usr/bin/python3 -m venv pip
    pip/bin/pip wheel --quiet --wheel-dir wheels "$project[server]" hatchling pytest pytest-timeout hypothesis
    rm wheels/uno_arena-*
    cp "$project/pyproject.toml" wheels.done
}

# No registry can be reached from the guest, so the recipe's base images are made here. They have its packages already.
make_base_images() {
    debian base ca-certificates,libseccomp2,python3-venv,tini,passwd
    rm -f base/etc/apt/sources.list base/etc/apt/sources.list.d/*
    cp -a wheels base/
    printf '[global]\nno-index = true\nfind-links = /wheels\n' > base/etc/pip.conf
    tar -C base -cf "$root/srv/debian.tar" .
    { echo usr/bin/caddy; chroot "$root" ldd /usr/bin/caddy | grep -o 'lib[0-9]*/[^ ]*'; } |
        tar -C "$root" -cf "$root/srv/caddy.tar" --dereference --hard-dereference -T -
}

make_guest() {
    local containers=podman,crun,netavark,aardvark-dns,iptables,docker-compose,caddy
    debian root "linux-image-amd64,$containers,python3-venv,libseccomp2,gcc,libc6-dev,mount,procps,iproute2,kmod,passwd,curl"
    make_wheels
    make_base_images
    [[ -e $root/home/ada ]] || chroot "$root" useradd --create-home ada
    if [[ ! -e $root/opt/tests ]]; then
        cp -a wheels "$root/srv/"
        chroot "$root" python3 -m venv /opt/tests
        chroot "$root" sh -c '/opt/tests/bin/pip install --quiet --no-index --no-deps /srv/wheels/*.whl'
        chroot "$root" /opt/tests/bin/python -m compileall -q /usr/lib/python3.11 > /dev/null
    fi
    rm -rf "$root/srv/arena"
    mkdir "$root/srv/arena"
    git -C "$project" ls-files -z --cached --others --exclude-standard | tar -C "$project" --null -T - -c | tar -C "$root/srv/arena" -x
    chroot "$root" /opt/tests/bin/python -m compileall -q /srv/arena/arena
    echo /srv/arena > "$root/opt/tests/lib/python3.11/site-packages/arena.pth"
    chroot "$root" chown -R ada: /srv/arena
    rm -f disk
    mke2fs -q -t ext4 -d "$root" disk 12G
}

make_guest
qemu-system-x86_64 -accel tcg -cpu Nehalem -smp 2 -m 6G -nic none -nographic -no-reboot \
    -kernel "$root"/boot/vmlinuz-* -initrd "$root"/boot/initrd.img-* -drive file=disk,format=raw,if=virtio,cache=unsafe \
    -append "console=ttyS0 quiet panic=-1 root=/dev/vda rw init=/srv/arena/tests/hosts/guest.sh -- ${steps:-sandbox container}" \
    < /dev/null | tee log
grep -q "^Every step passed" log
