# Builds the programs in core/examples, and runs them on QEMU's Cortex-M4 board.

board_target=thumbv7em-none-eabihf
# Below the workspace's own, so that `cargo clean` and CI caches cover it.
examples_dir=${CARGO_TARGET_DIR:-target}/examples
board_dir=$examples_dir/$board_target/release

add_targets() {
    for target; do
        [[ -d $(rustc --print target-libdir --target "$target") ]] || rustup target add "$target"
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
