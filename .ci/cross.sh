# shellcheck shell=bash
# What the checks for other systems share. Source it from the repository's root.

TARGET="${CARGO_TARGET_DIR:-$PWD/target}"

install_debian() {
    local apt=(apt-get -qq -o Acquire::Retries=3 -o DPkg::Lock::Timeout=120)
    "${apt[@]}" update
    DEBIAN_FRONTEND=noninteractive "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# install_conda NAME ARGUMENT...: puts conda-forge's packages into $TARGET/NAME, once.
install_conda() {
    [ -d "$TARGET/$1" ] || micromamba create -q -y -p "$TARGET/$1" -c conda-forge "${@:2}"
}

# cross TRIPLE COMMAND ARGUMENT...: runs cargo for another system. The standard library is built from
# its source, so that rustup need not have the target.
cross() {
    local version
    version=$(rustc --version | cut -d' ' -f2)
    install_conda "rust-src-$version" --no-deps "rust-src=$version"
    # Build scripts watch RUSTC_BOOTSTRAP, so a shared build folder would be rebuilt at each switch.
    CARGO_BUILD_BUILD_DIR="$TARGET/cross" RUSTC_BOOTSTRAP=1 \
        __CARGO_TESTS_ONLY_SRC_ROOT="$TARGET/rust-src-$version/lib/rustlib/src/rust/library" \
        cargo "$2" --locked -Zbuild-std=std,panic_unwind --target "$1" "${@:3}"
}

# type_check TRIPLE ARGUMENT...: runs clippy for a system whose C compiler is not here. Nothing is
# linked, so the dependencies' C files need not be compiled.
type_check() {
    (
        export "CC_${1//-/_}=true" "AR_${1//-/_}=true" SDKROOT=/
        cross "$1" clippy "${@:2}" -- -D warnings
    )
}
