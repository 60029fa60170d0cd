# shellcheck shell=bash
# Paths and helpers that every script shares.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${GAMMA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gamma_ros}

say() { printf 'gamma: %s\n' "$*" >&2; }

refuse() {
  say "$*"
  exit 2
}

digest() { cat "$@" | sha256sum | cut -c1-12; }

prepend() { export "$1=$2${!1:+:${!1}}"; }

# Runs `COMMAND... FOLDER` unless it once ran to its end, so an interrupted step is simply done again.
once() {
  local folder=$1
  shift
  [ -e "$folder/.complete" ] && return
  rm -rf "$folder"
  "$@" "$folder"
  touch "$folder/.complete"
}

require_rust() {
  local oldest=1.88 version
  version=$(cargo --version 2>/dev/null | cut -d' ' -f2) || refuse "cargo is missing. Install Rust from https://rustup.rs"
  printf '%s\n' "$oldest" "$version" | sort -CV ||
    refuse "cargo $version is older than $oldest. Install a newer one from https://rustup.rs"
}

interface_files() { printf '%s\n' "$ROOT"/msg/*.msg "$ROOT"/srv/*.srv "$ROOT"/action/*.action; }

# Comments change no binding, so they cost no rebuild.
interface_digest() { interface_files | xargs -d '\n' grep -Hv '^#' | sed 's|^[^:]*/||' | digest; }

# Points r2r at the interfaces installed under the given prefix.
use_interfaces() {
  prepend AMENT_PREFIX_PATH "$1"
  prepend LD_LIBRARY_PATH "$1/lib"
  unset CMAKE_PREFIX_PATH
  # r2r makes its bindings anew only when this variable changes, hence the digest. It passes over a package that is
  # not installed, as franka_msgs may not be.
  IDL_PACKAGE_FILTER="gamma_ros;control_msgs;diagnostic_msgs;franka_msgs;geometry_msgs;rosgraph_msgs;sensor_msgs;service_msgs;std_msgs;std_srvs;tf2_msgs;trajectory_msgs;vision_msgs;$(interface_digest)"
  export IDL_PACKAGE_FILTER
}

# shellcheck disable=SC2034  # read by the scripts that source this one
LIBTORCH_CACHE=$CACHE/libtorch-$(digest "$ROOT/scripts/requirements/libtorch.txt")

# Debian's and Ubuntu's small OpenCV packages come without a pkg-config file.
use_opencv() {
  if [ -z "${OPENCV_LINK_LIBS:-}" ] && [ -d /usr/include/opencv4 ]; then
    local arch
    arch=$(gcc -print-multiarch)
    export OPENCV_LINK_LIBS=opencv_imgproc,opencv_core OPENCV_LINK_PATHS=/usr/lib/$arch
    export OPENCV_INCLUDE_PATHS=/usr/include/opencv4,/usr/include/$arch/opencv4
  fi
}

keep_dds_on_loopback() {
  if [[ ${RMW_IMPLEMENTATION:-fastrtps} == *fastrtps* ]]; then
    export FASTRTPS_DEFAULT_PROFILES_FILE=${FASTRTPS_DEFAULT_PROFILES_FILE:-$ROOT/config/dds_loopback.xml}
    # Any other range would bind every interface, whatever the profile says.
    export ROS_AUTOMATIC_DISCOVERY_RANGE=SYSTEM_DEFAULT
  else
    export ROS_LOCALHOST_ONLY=1
  fi
}
