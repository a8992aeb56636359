# Builds the programs in core/examples, and runs them on QEMU's Cortex-M4 board.

board_target=thumbv7em-none-eabihf
# Below the workspace's own, so that `cargo clean` and CI caches cover it.
examples_dir=${CARGO_TARGET_DIR:-target}/examples
board_dir=$examples_dir/$board_target/release

# build_core TARGET SYSROOT: builds `core` and `alloc` from the compiler's own sources.
build_core() {
    rustup --quiet component add rust-src
    local seed=$work/seed libraries=$2/lib/rustlib/$1/lib
    mkdir -p "$seed/src" "$libraries"
    printf '%s\n' '[package]' 'name = "seed"' 'edition = "2024"' >"$seed/Cargo.toml"
    echo '#![no_std]' >"$seed/src/lib.rs"
    # With bitcode, as rustup's copies have, so that LTO reaches into them.
    RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Cembed-bitcode=yes cargo build --quiet --release \
        --manifest-path "$seed/Cargo.toml" --target-dir "$seed/target" --target "$1" \
        -Zbuild-std=core,alloc --message-format json-render-diagnostics |
        jq --raw-output 'select(.target.name != "seed").filenames[]? | select(test("\\.r(lib|meta)$"))' |
        xargs --delimiter '\n' cp --target-directory "$libraries"
}

# Some mirrors of rustup carry no bare-metal targets. Such a target gets a sysroot of its own, so
# that our code is still built by plain stable cargo.
add_targets() {
    local target name flags
    for target; do
        [[ -d $(rustc --print target-libdir --target "$target") ]] && continue
        name=sysroot-$(rustc --version | cut --delimiter ' ' --fields 2)-$target
        [[ ! -d $cache/$name ]] && rustup --quiet target add "$target" 2>/dev/null && continue
        echo "rustup has no $target, so its libraries are built from source."
        once "$name" build_core "$target"
        flags=CARGO_TARGET_${target//-/_}_RUSTFLAGS
        export "${flags^^}=--sysroot=$cache/$name"
    done
}

# examples SUBCOMMAND TARGET ARGUMENTS...
examples() {
    cargo "$1" --quiet --release --manifest-path core/examples/Cargo.toml \
        --target-dir "$examples_dir" --target "${@:2}"
}

# Unpacked, since installing Debian's QEMU can remove a newer qemu-utils.
unpack_qemu() {
    need apt-get dpkg
    local packages
    apt-get -qq update || true
    mapfile -t packages < <(apt-get --simulate --no-install-recommends install qemu-system-arm |
        awk '/^Inst/ { print $2 }')
    (cd "$work" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "${packages[@]}")
    for package in "$work"/*.deb; do dpkg --extract "$package" "$1"; done
}

install_qemu() {
    qemu=(qemu-system-arm)
    command -v qemu-system-arm >/dev/null && return
    once qemu unpack_qemu
    local libraries=lib/$(uname -m)-linux-gnu
    qemu=(env LD_LIBRARY_PATH="$cache/qemu/usr/$libraries:$cache/qemu/$libraries"
        "$cache/qemu/usr/bin/qemu-system-arm")
}

# run_on_board PROGRAM QEMU-OPTIONS...: prints what the program prints, and has its status.
run_on_board() {
    timeout 180 "${qemu[@]}" -machine mps2-an386 -display none -monitor none -nic none \
        -semihosting-config enable=on,target=native -kernel "$board_dir/$1" "${@:2}" \
        </dev/null 2> >(grep -v 'has no peer' >&2)
}

# run_firmware URL ANSWER: joins the firmware's UART to that server, and expects a call, then ANSWER.
run_firmware() {
    examples build $board_target --package firmware
    local port
    port=$(free_port)
    serve modem "http://127.0.0.1:$port/health" python3 .ci/lib/modem.py "$port" "${1##*:}"
    run_on_board firmware -serial "tcp:127.0.0.1:$port,nodelay=on" | tee "$work/firmware.out"
    grep -q '^tool: get_weather {.*"Paris".*} -> 21 degrees' "$work/firmware.out" ||
        fail "the firmware ran no tool"
    grep -q "^answer: .*$2" "$work/firmware.out" || fail "the firmware got no answer"
}
