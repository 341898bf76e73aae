# Ways to get a program. Sourced by scripts/setup. Each returns 1 where it cannot be used.

# install_package DEBIAN_PACKAGE [HOMEBREW_FORMULA]
install_package() {
    local sudo=
    if ! have apt-get; then
        [[ -n ${2:-} ]] && have brew || return 1
        say "installing the system package $2 with Homebrew"
        brew install "$2"
        return
    fi
    if ((EUID != 0)); then
        have sudo || return 1
        sudo=sudo
        [[ -t 0 ]] || sudo="sudo -n" # nobody is there to type a password
    fi
    say "installing the system package $1 with ${sudo:+sudo }apt-get"
    $sudo apt-get update -qq &&
        $sudo env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq --yes --no-install-recommends "$1" >/dev/null
}

# unpack_package "DEBIAN_PACKAGE..." PROGRAM...
# Needs no root: the package, and whatever it needs that the system lacks, goes into the cache.
unpack_package() {
    have apt-get || return 1
    local packages=($1) root=$CACHE/debian/${1%% *} apt=$CACHE/apt archive program
    local options=(-qq -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)"
        -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt")
    shift
    say "unpacking the package ${packages[0]} into .cache; the system is not changed"
    rm -rf "$root" "$apt/archives"
    mkdir -p "$root" "$apt/lists/partial" "$apt/archives/partial"
    apt-get "${options[@]}" update || return 1
    apt-get "${options[@]}" install --download-only --reinstall --yes --no-install-recommends \
        "${packages[@]}" >/dev/null || return 1
    for archive in "$apt"/archives/*.deb; do
        dpkg --extract "$archive" "$root" || return 1
    done
    for program in "$@"; do
        wrap_unpacked "$root" "$program" || return 1
    done
}

# Puts a program on our PATH, with the libraries that were unpacked beside it.
wrap_unpacked() {
    local root=$1 program=$2 path libraries
    libraries=$root/usr/lib/$(uname -m)-linux-gnu:$root/lib/$(uname -m)-linux-gnu
    for path in {"$root",}/usr/lib/postgresql/*/bin/"$program" "$root"/usr/{s,}bin/"$program"; do
        [[ -x $path ]] || continue
        mkdir -p "$CACHE/bin"
        printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$libraries" "$path" \
            >"$CACHE/bin/$program"
        chmod +x "$CACHE/bin/$program"
        return
    done
    return 1
}

# from_conda_forge PACKAGE PROGRAM...
from_conda_forge() {
    local prefix=$CACHE/conda/$1 program
    if ! have micromamba; then
        optional "$2" "Put it on PATH, or install micromamba so that it can come from conda-forge."
        return
    fi
    say "installing $1 from conda-forge into .cache"
    rm -rf "$prefix"
    if micromamba create --yes --quiet --prefix "$prefix" --override-channels \
        --channel conda-forge "$1" >/dev/null; then
        mkdir -p "$CACHE/bin"
        for program in "${@:2}"; do
            ln -sf "../conda/$1/bin/$program" "$CACHE/bin/$program"
        done
    else
        optional "$2" "micromamba could not install $1 on this machine."
    fi
}
