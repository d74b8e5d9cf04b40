#!/bin/sh
# Functions for the scripts that install, package and cross-compile. They run in the top folder.

fail() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# need PROGRAM WHERE-TO-GET-IT
need() {
    command -v "$1" >/dev/null || fail "needs $1: $2"
}

version() {
    sed -n 's/^#define PROCTRACE_VERSION "\(.*\)"$/\1/p' shared/base/common.h
}

# The time that a package's files get, so that a commit always gives the same bytes.
source_date() {
    if [ -n "${SOURCE_DATE_EPOCH:-}" ]; then
        echo "$SOURCE_DATE_EPOCH"
    else
        git log -1 --format=%ct 2>/dev/null || date +%s
    fi
}

# build_and_stage BUILD STAGE [VARIABLE=VALUE...]: a complete, stripped install in an empty folder.
build_and_stage() {
    objects=$1 staged=$2
    shift 2
    rm -rf "$staged"
    make --no-print-directory BUILD="$objects" DESTDIR="$staged" "$@" install
    for plugin in symbols ctf; do
        [ -f "$objects/lib/proctrace/$plugin.so" ] ||
            fail "a package must have $plugin.so, whose libraries are missing: run scripts/setup"
    done
    binaries "$staged" | xargs strip --strip-unneeded -R .comment
}

binaries() {
    find "$1" -type f \( -name '*.so' -o -path '*/bin/proctrace' \) | sort
}

# apt_open FOLDER deb|deb-src [ARCHITECTURE]: gives `apt_get` the system's mirrors, and lists of
# its own in the folder. It needs no root, and the system's apt and dpkg stay as they are.
apt_open() {
    mkdir -p "$1/lists/partial" "$1/archives/partial" "$1/empty"
    apt_folder=$(cd "$1" && pwd)
    # shellcheck disable=SC2016 # apt fills these in
    for origin in Debian Ubuntu; do
        apt-get indextargets --format "$2"' $(REPO_URI) $(RELEASE) main' "Origin: $origin"
    done | sort -u >"$1/sources.list"
    [ -s "$1/sources.list" ] || fail "apt knows no mirror of Debian or Ubuntu: run apt-get update"
    : >"$1/status"
    # This file is read after the system's settings, whose hooks would touch the system's cache.
    cat >"$1/apt.conf" <<END
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Architectures;
APT::Architecture "${3:-$(dpkg --print-architecture)}";
APT::Architectures { "${3:-$(dpkg --print-architecture)}"; };
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Dir::Cache "$apt_folder";
Dir::Etc::SourceList "$apt_folder/sources.list";
Dir::Etc::SourceParts "$apt_folder/empty";
Dir::State "$apt_folder";
Dir::State::status "$apt_folder/status";
END
    apt_get update || fail "cannot get the lists of packages"
}

apt_get() {
    apt-get -qq -c "$apt_folder/apt.conf" "$@"
}
