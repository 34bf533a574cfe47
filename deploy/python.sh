#!/bin/sh
# Prints the path of the Python that .python-version names. If there is none on PATH, uv fetches one into FOLDER.
set -eu

folder=${1:?usage: python.sh FOLDER}
project=${0%/*}/..
read -r version <"$project/.python-version"

# The real path, since an environment made through one of uv's links cannot find its standard library.
locate() { "$1" -c 'import ensurepip, os, sys; print(os.path.realpath(sys.executable))'; }

for python in "python$version" "$folder/bin/python$version"; do
    locate "$python" 2>/dev/null && exit
done

echo "Fetching Python $version into $folder" >&2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python3 -m venv "$scratch"
"$scratch/bin/pip" install --quiet --no-cache-dir --constraint "$project/constraints.txt" uv >&2
UV_PYTHON_INSTALL_DIR=$folder UV_PYTHON_BIN_DIR=$folder/bin \
    "$scratch/bin/uv" python install --quiet --no-cache --system-certs --compile-bytecode "$version" >&2
locate "$folder/bin/python$version"
