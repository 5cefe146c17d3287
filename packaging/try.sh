#!/usr/bin/env bash
# usage: try.sh PREFIX
# Does with an installed QuantLens what a newcomer does: opens the sample, and exports it as int8.
set -euo pipefail

prefix=$1
samples=$prefix/share/quantlens/samples
model=$samples/digits_cnn.tflite
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# quietly PROGRAM ARGUMENT...: Qt only warns of a missing font or plugin, so a warning is a failure.
quietly() {
  if ! env -i HOME="$work" "$prefix/bin/$1" "${@:2}" 2>errors || [[ -s errors ]]; then
    echo "failed: $*" | cat - errors >&2
    exit 1
  fi
}

quietly quantlens "$model" --data "$samples/digits.npz" --steps 4 --screenshot window.png
[[ $(head -c 4 window.png) == *PNG ]]

quietly quantlens-cli quantize "$model" --data "$samples/digits.npz" --io int8 -o int8.tflite
quietly quantlens-cli check int8.tflite --target accelerator >/dev/null
quietly quantlens-cli convert int8.tflite -o int8.mlir >/dev/null
quietly quantlens-opt int8.mlir -o again.mlir
grep -q '!quant.uniform<i8' again.mlir

# Qt knows an image by its contents, and needs a plugin for the icon's format.
cp "$prefix/share/icons/hicolor/scalable/apps/quantlens.svg" image.png
quietly quantlens-cli run int8.tflite --data image.png --normalize 0..1 -o out.npz >/dev/null
