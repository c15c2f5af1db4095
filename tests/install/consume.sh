#!/usr/bin/env bash
# Builds and runs consumer/ outside the checkout, having got fusecv in one of the documented ways.
# Usage: consume.sh install|archive|fetch|bare CXX|CUDA COMPILER, with CUDAHOSTCXX set for CUDA
set -euo pipefail

way=$1 language=$2 compiler=$3
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# A copy, so that it can be deleted before the consumer is built.
mkdir fusecv
cp -r "$here"/../../{CMakeLists.txt,LICENSE,cmake,include} fusecv
cp -r "$here/consumer" .

without_warnings() {
  "$@" 2>&1 | tee log
  if grep -qi warning log; then exit 1; fi
}

configure_fusecv() {
  without_warnings cmake -S fusecv -B fusecv/build -G Ninja -DFUSECV_BUILD_EXAMPLES=OFF
}

build_consumer() {
  without_warnings cmake -S consumer -B build -G Ninja -DLANGUAGE="$language" \
    -DCMAKE_"$language"_COMPILER="$compiler" "$@"
  without_warnings cmake --build build
}

case $way in
  install)
    configure_fusecv
    cmake --install fusecv/build --prefix "$work/my prefix" >/dev/null
    rm -r fusecv
    build_consumer -DCMAKE_PREFIX_PATH="$work/my prefix"
    ;;
  archive)
    configure_fusecv
    cpack --config fusecv/build/CPackConfig.cmake -B packages
    tar xf packages/fusecv-*.tar.gz
    rm -r fusecv packages
    build_consumer -DCMAKE_PREFIX_PATH="$(echo "$work"/fusecv-*)"
    ;;
  fetch)
    export GIT_CONFIG_GLOBAL=/dev/null
    git init -q fusecv
    git -C fusecv checkout -q -b main
    git -C fusecv add .
    git -C fusecv -c user.name=test -c user.email=test@example.com commit -q -m Snapshot
    build_consumer -DFUSECV_URL="file://$work/fusecv"
    ;;
  bare)
    mkdir build
    [[ $language == CUDA ]] && as_language=(-ccbin "$CUDAHOSTCXX") || as_language=(-x c++)
    without_warnings "$compiler" -std=c++17 -I fusecv/include "${as_language[@]}" consumer/puck.cu -o build/puck
    ;;
esac

# The disc's centre, (300,200), from the corner of the region, (40,20).
diff <(build/puck) <(echo '(260,180)')
