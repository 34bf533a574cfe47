#!/bin/sh
# Prints the path of the Python that .python-version names. If there is none on PATH, uv fetches one into FOLDER.
set -eu

folder=${1:?usage: python.sh FOLDER}
project=${0%/*}/..
read -r version <"$project/.python-version"

for python in "python$version" "$folder/bin/python$version"; do
    "$python" -c 'import ensurepip, sys; print(sys.executable)' 2>/dev/null && exit
done

echo "Fetching Python $version into $folder" >&2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python3 -m venv "$scratch"
"$scratch/bin/pip" install --quiet --no-cache-dir --constraint "$project/constraints.txt" uv >&2
UV_PYTHON_INSTALL_DIR=$folder UV_PYTHON_BIN_DIR=$folder/bin \
    "$scratch/bin/uv" python install --quiet --no-cache --system-certs --compile-bytecode "$version" >&2
"$folder/bin/python$version" -c 'import sys; print(sys.executable)'
