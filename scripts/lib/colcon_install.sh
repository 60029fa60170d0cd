#!/usr/bin/env bash
# CMake's last install step: builds the programs against the interfaces just installed in PREFIX.
# Usage: colcon_install.sh PREFIX BUILD_FOLDER
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/common.sh"

prefix=$1
installed=$prefix/lib/gamma_ros
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$2/cargo}
command -v cargo >/dev/null || prepend PATH "${CARGO_HOME:-$HOME/.cargo}/bin"
require_rust
use_opencv
use_interfaces "$prefix"

if [ -z "${LIBTORCH:-}" ] && [ -e "$LIBTORCH_CACHE/.complete" ]; then
  export LIBTORCH=$LIBTORCH_CACHE/torch
fi
programs=(gamma gamma-demo gamma-node gamma-operator)
if [ -n "${LIBTORCH:-}" ]; then
  programs+=(gamma-teach gamma-torch gamma-node-torch)
else
  say "there is no libtorch, so this build can neither teach, train a detector, nor run SAM 3 or Qwen3.5."
  say "To have them, run $ROOT/scripts/libtorch and build again."
fi

# colcon shows standard error as a warning, and cargo reports its progress there.
cargo build --manifest-path "$ROOT/Cargo.toml" --release --workspace --locked "${programs[@]/#/--bin=}" 2>&1 ||
  refuse "cargo failed; its messages are in colcon's log/latest_build/gamma_ros/stdout.log"

mkdir -p "$installed" "$prefix/bin"
rm -f "$installed"/gamma{,-node}-torch "$installed/gamma-teach"
for program in "${programs[@]}"; do
  install "$CARGO_TARGET_DIR/release/$program" "$installed/$program"
  [ -z "${LIBTORCH:-}" ] || patchelf --force-rpath --set-rpath "$LIBTORCH/lib" "$installed/$program"
done
ln -sf ../lib/gamma_ros/gamma "$prefix/bin/gamma"
for node in grounding writer harness bank reasoner conductor baton executor recorder monitor; do
  ln -sf gamma-node "$installed/$node"
done
