# The .venv of this checkout. Sourced by scripts/setup.

find_python() {
    local python probe='import sys; assert sys.version_info >= (3, 11); print(sys.executable)'
    for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11}; do
        # From /, because pyenv would take our .python-version, which is for buildpacks, as an order.
        (cd / && "$python" -c "$probe" 2>/dev/null) && return
    done
    return 1
}

pip_install() {
    .venv/bin/python -m pip install --quiet --disable-pip-version-check "$@"
}

# A copy of the file inside .venv records what was installed from it.
install_requirements() {
    cmp -s "$1" ".venv/$1" && return
    say "installing $1 into .venv"
    pip_install -r "$1"
    cp "$1" ".venv/$1"
}

create_venv() {
    local python
    python=$(find_python) || { install_package python3 python && python=$(find_python); } ||
        fail "Python 3.11 or later is missing: install it, or name it in PYTHON."
    "$python" -c 'import ensurepip' 2>/dev/null || install_package python3-venv ||
        fail "$python cannot make virtual environments: install python3-venv."
    say "creating .venv"
    "$python" -m venv --clear .venv
    pwd -P >.venv/checkout
}

make_venv() {
    # An environment holds absolute paths, so it survives neither a move nor its Python's removal.
    [[ -x .venv/bin/python && $(cat .venv/checkout 2>/dev/null) == "$(pwd -P)" ]] || create_venv
    install_requirements requirements.txt
    cmp -s setup.cfg .venv/setup.cfg && return
    pip_install --no-deps --editable .
    cp setup.cfg .venv/setup.cfg
}
