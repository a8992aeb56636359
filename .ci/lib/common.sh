# Sourced by the scripts in .ci, which then run from the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# Programs and models are kept here between runs.
cache=${TOKENWIRE_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tokenwire}
work=$(mktemp -d)
servers=()
mkdir -p "$cache"

# Building is most of a run, and debug information slows it.
export CARGO_PROFILE_DEV_DEBUG=false
# A warning from rustc, clippy, rustdoc or cargo itself fails the step.
export CARGO_BUILD_WARNINGS=deny

clean_up() {
    for pid in "${servers[@]}"; do
        kill "$pid" 2>/dev/null && wait "$pid" 2>/dev/null || true
    done
    rm -rf "$work"
}
trap clean_up EXIT

fail() {
    echo "error: $*" >&2
    exit 1
}

need() {
    for program; do
        command -v "$program" >/dev/null || fail "$0 needs $program on the PATH"
    done
}

# once NAME COMMAND...: fills $cache/NAME, given as the last argument, unless a run already has.
once() {
    local dir=$cache/$1
    shift
    [[ -e $dir/.complete ]] && return
    rm -rf "$dir"
    "$@" "$dir"
    touch "$dir/.complete"
}

# conda_forge PACKAGE PREFIX
conda_forge() {
    need micromamba
    micromamba create --quiet --yes --root-prefix "$cache/mamba" --override-channels \
        --channel conda-forge --prefix "$2" "$1"
}

apt_install() {
    command -v apt-get >/dev/null || fail "please install $*"
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get -qq update
    "${sudo[@]}" apt-get -qq install --no-install-recommends "$@"
}

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# serve NAME URL COMMAND...: starts a server, which runs until the script ends, and waits for URL.
serve() {
    local log=$work/$1.log url=$2
    shift 2
    "$@" >"$log" 2>&1 &
    servers+=($!)
    for _ in {1..600}; do
        curl -sf --noproxy '*' -o /dev/null "$url" && return
        kill -0 $! 2>/dev/null || break
        sleep 0.1
    done
    cat "$log" >&2
    fail "nothing answers at $url"
}

# run_steps NAME...: calls the function step_NAME for each.
run_steps() {
    for step; do
        declare -F "step_$step" >/dev/null || fail "there is no step called $step"
        echo "== $step"
        "step_$step"
    done
}
