#!/bin/bash
# Makes local stand-ins for the Dockerfile's two base images, for a Debian machine that reaches no
# image registry. They come from its Debian mirror, its Rust toolchain and its cargo cache.
# Needs root, debootstrap and Docker. Images that exist are kept.
set -euo pipefail

readonly RUNTIME_IMAGE=elomill-stand-in:debian RUST_IMAGE=elomill-stand-in:rust

if docker image inspect "$RUNTIME_IMAGE" "$RUST_IMAGE" >/dev/null 2>&1; then
    exit
fi

# shellcheck source=/dev/null
release=$(. /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016 # apt expands it
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' "Codename: $release" | sed -n 1p)
: "${mirror:?apt knows no Debian mirror; run apt-get update}"
toolchain=$(rustc --print sysroot)
registry=${CARGO_HOME:-$HOME/.cargo}/registry

root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

import_root() {
    chroot "$root" apt-get clean
    tar -C "$root" -c . | docker import --change 'ENV PATH=/usr/local/cargo/bin:/usr/local/bin:/usr/sbin:/usr/bin' "$@"
}

debootstrap --variant=minbase "$release" "$root" "$mirror"
import_root - "$RUNTIME_IMAGE"

chroot "$root" apt-get install -y --no-install-recommends gcc libc6-dev make
cargo_home=$root/usr/local/cargo
mkdir -p "$cargo_home/registry"
cp -a "$toolchain"/{bin,lib} "$cargo_home"
cp -a "$registry"/{cache,index} "$cargo_home/registry"
import_root --change 'ENV CARGO_HOME=/usr/local/cargo CARGO_NET_OFFLINE=true' - "$RUST_IMAGE"
