#!/bin/sh
# Runs a command with no network but loopback, an empty environment and a scratch home.
set -eu
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
[ "$(id -u)" = 0 ] && as_root= || as_root=--map-root-user
unshare --net $as_root sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' sh \
    env -i PATH="$PATH" HOME="$home" LANG=C.UTF-8 "$@"
