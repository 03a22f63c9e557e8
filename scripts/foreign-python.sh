# The scripts for other platforms source this. It moves to a scratch copy of the project, with its C files made.
# They need micromamba for conda-forge's Pythons, and here a Python with Cython, NumPy and setuptools.
version=${PONNUKI_FOREIGN_PYTHON:-3.13}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$(dirname "$0")/.."
mkdir "$scratch/project"
tar -c --exclude='*.so' src tests docs examples scripts setup.py pyproject.toml README.md LICENSE |
    tar -x -C "$scratch/project"
cd "$scratch/project"
python setup.py --quiet --version > /dev/null

# Usage: fetch_python CONDA_PLATFORM WHEEL_PLATFORM [PACKAGE...]. It sets $home, $packages and $headers.
fetch_python() {
    home="$scratch/$1"
    packages="$home/lib/python$version/site-packages"
    [[ $1 != win-* ]] || packages="$home/Lib/site-packages"
    CONDA_OVERRIDE_GLIBC=2.28 CONDA_OVERRIDE_OSX=14 micromamba create --quiet --yes --prefix "$home" --platform "$1" \
        --channel conda-forge "python=$version" > /dev/null
    python -m pip install --quiet --no-compile --target "$packages" --upgrade --only-binary :all: \
        --platform "$2" --python-version "$version" numpy "${@:3}"
    headers="-I $home/include -I $home/include/python$version -I $packages/numpy/_core/include"
}
