#!/bin/bash
# The first process of the machine that stock_kernel.sh boots. Its arguments are the steps to run.
export PATH=/usr/sbin:/usr/bin HOME=/root LANG=C.UTF-8

boot() {
    mkdir -p /dev/shm /dev/pts
    mount -t tmpfs shm /dev/shm
    mount -t devpts pts /dev/pts
    mount -t cgroup2 cgroup /sys/fs/cgroup
    ln -sfn /proc/self/fd /dev/fd
    ip link set lo up
    printf '127.0.0.1 localhost\n' > /etc/hosts
    uname -sr
}

sandbox() {
    local as_ada=(runuser -u ada -- env HOME=/home/ada /opt/tests/bin/python)
    "${as_ada[@]}" -m arena doctor
    "${as_ada[@]}" -m pytest tests/sandbox -q --timeout 1200 --tb=short
}

container() {
    export ARENA_HOST=localhost DOCKER_HOST=unix:///run/podman.sock COMPOSE_HTTP_TIMEOUT=600
    printf '[engine]\ncgroup_manager = "cgroupfs"\nevents_logger = "file"\n[network]\nnetwork_backend = "netavark"\n' \
        > /etc/containers/containers.conf
    modprobe overlay
    podman import --quiet /srv/debian.tar docker.io/library/debian:12-slim
    podman import --quiet --change ENV=XDG_DATA_HOME=/data /srv/caddy.tar docker.io/library/caddy:2
    podman build --pull-never --build-arg TOOLCHAINS= --tag localhost/uno-arena .
    podman system service --time 0 "$DOCKER_HOST" &
    until [[ -S /run/podman.sock ]]; do sleep 1; done
    /opt/tests/bin/python tests/hosts/through_the_container.py
}

boot
cd /srv/arena || exit
failed=0
for step in "$@"; do
    echo "== $step, after $SECONDS s"
    (
        set -e
        "$step"
    )
    failed=$((failed + $?))
done
((failed)) || echo "Every step passed, after $SECONDS s."
sync
echo b > /proc/sysrq-trigger
sleep 60
