#!/bin/sh
# Cross-compiles for aarch64, against Debian's arm64 packages.
. scripts/package/common.sh

work=${BUILD:-build}/aarch64
sysroot=$work/sysroot
cross="aarch64-linux-gnu-gcc --sysroot=$sysroot"

# unpack FOLDER PACKAGE...: the packages and all they depend on, without running their scripts.
unpack() {
    folder=$1
    shift
    [ "$(cat "$folder/packages" 2>/dev/null)" != "$*" ] || return 0
    need apt-get "it fetches the arm64 libraries, so this works on Debian only"
    rm -rf "$folder" "$work/apt"
    mkdir -p "$folder"
    apt_open "$work/apt" deb arm64
    apt_get install --download-only --no-install-recommends -y "$@" >/dev/null ||
        fail "cannot get Debian's arm64 packages"
    for package in "$work"/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$folder"
    done
    rm -r "$work/apt"
    # Absolute links would lead to this machine's files.
    find "$folder" -type l -lname '/*' | while read -r link; do
        ln -sfnr "$folder$(readlink "$link")" "$link"
    done
    echo "$*" >"$folder/packages"
}

cross_compile() {
    need aarch64-linux-gnu-gcc "install gcc-aarch64-linux-gnu"
    unpack "$sysroot" libc6-dev libjansson-dev zlib1g-dev libcunit1-dev libdw-dev libiberty-dev \
        libbabeltrace2-dev
    make -s -j"$(nproc)" BUILD="$work/build" CC="$cross" AR=aarch64-linux-gnu-ar WERROR=-Werror \
        all "$work/build/tests/unit"
}
