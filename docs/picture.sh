#!/usr/bin/env bash
# Makes the README's picture from the real explorer. Needs xvfb, xterm, xdotool, imagemagick and DejaVu.
set -euo pipefail
cd "$(dirname "$0")/.."
LANG=C.UTF-8 xvfb-run --auto-servernum --server-args='-screen 0 1600x1000x24' bash -c '
  xterm -tn xterm-256color -fa "DejaVu Sans Mono" -fs 11 -b 0 -bw 0 -geometry 132x46+0+0 \
    -e .venv/bin/groupup blobs --blobs 5 --data-seed 2 --init random --restarts 1 &
  sleep 12
  xdotool mousemove 600 300 key f Home Right Right Right
  sleep 3
  import -window root -trim +repage -strip docs/explorer.png
  kill $!'
