#!/usr/bin/env bash
# usage: make_pictures.sh BIN_DIR [FOLDER]
# Takes the manual's pictures of the window again, by default into docs/images.
set -euo pipefail

root=$(dirname "$(realpath "$0")")/..
PATH=$(realpath "$1"):$PATH
images=$(realpath "${2:-$root/docs/images}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$root"/resources/samples/digits* "$scratch"
cd "$scratch"

# picture NAME MODEL OPTION...
picture() {
  QT_QPA_PLATFORM=offscreen quantlens "${@:2}" --data digits.npz --size 1440x900 \
    --screenshot "$images/$1.png"
}

picture workbench digits_cnn.tflite --steps 2 --find CONV_2D
picture propagation digits_cnn.tflite --steps 2 --small-steps 14 --find FULLY
picture side-by-side digits_cnn.tflite --steps 4 --beside reference --find CONV_2D
picture groups digits_detector.tflite --steps 4 --fold 1 --find name:box/fully

quantlens-cli quantize digits_detector.tflite --data digits.npz -o int8.tflite >/dev/null
quantlens-cli check int8.tflite --fix --choose concat-range-mismatch -o fixed.tflite >/dev/null
picture opened digits_detector.tflite
picture findings digits_detector.tflite --steps 4 --find CONCAT
picture fixed fixed.tflite --compare digits_detector.tflite --beside int8.tflite --find CONCAT
