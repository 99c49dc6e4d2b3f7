#!/bin/bash
# Puts Windows' own Python in a folder, with this project's packages and a Wine prefix, for tests/hosts/test_windows.py.
# It needs wine, micromamba and binutils-mingw-w64-x86-64.
set -euo pipefail
folder=$(realpath -m "${1:?Name a folder}")
project=$(realpath "$(dirname "$0")/../..")
cmp -s "$project/pyproject.toml" "$folder/installed" && exit
rm -rf "$folder"
mkdir -p "$folder"
cd "$folder"
# Later versions of Python call functions that Wine 8 lacks.
micromamba create --yes --quiet --prefix ./python --channel conda-forge --platform win-64 python=3.11

# pip reads each marker as it holds on this machine, so the packages that only Windows needs are named here.
python3 -m venv pip
pip/bin/pip wheel --quiet --no-deps --wheel-dir wheels "$project" trueskill
pip/bin/pip install --quiet --target python/Lib/site-packages --platform win_amd64 --python-version 3.11 \
    --only-binary :all: --find-links wheels "$(echo wheels/uno_arena-*)[server,training]" "numpy<2" colorama pywin32 tzdata
rm -r python/Lib/site-packages/arena
pip/bin/python -m compileall -q python/Lib > /dev/null || true # its test data has files that do not compile

export WINEPREFIX=$folder/wine WINEDEBUG=-all
wine winecfg -v win10
wine reg add 'HKLM\Software\Microsoft\Windows NT\CurrentVersion\AeDebug' /v Debugger /d '' /f # a crash must not wait for a debugger
# Extensions in Rust call ProcessPrng, which Wine 8 lacks.
printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > random.def
x86_64-w64-mingw32-ld --shared --entry 0 -o wine/drive_c/windows/system32/bcryptprimitives.dll random.def
wineserver --wait
cp "$project/pyproject.toml" installed
