#!/bin/sh
output=$(quantlens-cli "$@" 2>&1)
status=$?
printf '%s\n' "$output"
[ "$status" -eq 2 ] && [ "$(printf '%s\n' "$output" | wc -l)" -eq 1 ]
